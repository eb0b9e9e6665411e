// `rocm_agent_enumerator`, `amdgpu-arch` and `offload-arch`: name the GPU that build scripts should compile for.
#include <cstdio>
#include <span>

#include "runtime/seen_gpu.hpp"

int main(int count, char** words) {
  const std::string_view asked = rukh::asked_gpu();
  if (!asked.empty() && !rukh::amd::is_target_id(asked)) {
    std::fprintf(stderr, "RUKH_ARCH is \"%s\", which is no AMD GPU that Rukh knows\n", std::string(asked).c_str());
    return 2;
  }
  std::string id = rukh::seen_gpu();
  std::string_view type = std::string_view(words[0]).ends_with("-arch") ? "GPU" : "ALL";
  bool whole_id = false;
  for (std::span rest(words + 1, words + count); !rest.empty(); rest = rest.subspan(1)) {
    if (const std::string_view word = rest.front(); word == "-name") {
      whole_id = true;
    } else if ((word == "-t" || word == "--type") && rest.size() > 1) {
      rest = rest.subspan(1);
      type = rest.front();
    } else {
      type = "";
      break;
    }
  }
  if (type != "ALL" && type != "CPU" && type != "GPU") {
    std::fputs("usage: rocm_agent_enumerator [-t ALL|CPU|GPU] [-name]\n", stderr);
    return 2;
  }
  if (!whole_id) id = id.substr(0, id.find(':'));
  if (type != "GPU" && !whole_id) std::puts("gfx000");  // the host, as in ROCm
  if (type != "CPU") std::puts(id.c_str());
}

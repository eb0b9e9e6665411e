// hipRTC's cache. Without a temporary folder nothing can be compiled, so a result then must have come from the cache.
#include <filesystem>
#include <fstream>
#include <optional>
#include <thread>

#include "runtime/modules/rtc_program.hpp"

namespace {

namespace fs = std::filesystem;

class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

class RtcCache : public testing::Test {
 protected:
  ~RtcCache() override { fs::remove_all(folder_); }

  void write(const fs::path& name, const std::string& text) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
  }

  [[nodiscard]] bool is_kept(const Program& program, const Strings& options = {}) const {
    const Setting nowhere("TMPDIR", folder_ / "nowhere");
    return program.compile(options) == HIPRTC_SUCCESS;
  }

  [[nodiscard]] std::vector<fs::path> entries() const {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::directory_iterator(cache_)) {
      if (file.extension() == ".rukh") files.push_back(file);
    }
    return files;
  }

  static int value_of(const Program& program, const Strings& options = {}) {
    EXPECT_RTC(program.compile(options), SUCCESS);
    return program.value();
  }

  static std::string kernel(const std::string& value, const std::string& before = "") {
    return before + "\nextern \"C\" __global__ void f(int* x) { *x = " + value + "; }";
  }

  const fs::path folder_ = fs::temp_directory_path() / ("rukh cache #$ " + std::to_string(getpid()));
  const fs::path cache_ = folder_ / "cache";
  const Setting setting_{"RUKH_CACHE", cache_};
};

TEST_F(RtcCache, GivesTheSameCodeLogAndNames) {
  const char* source = "#warning mind\ntemplate <int N> __global__ void g(int* x) { *x = N; }";
  const Program first(source);
  const Program second(source);
  EXPECT_RTC(hiprtcAddNameExpression(first, "g<7>"), SUCCESS);
  EXPECT_RTC(first.compile(), SUCCESS);
  EXPECT_FALSE(is_kept(second));
  EXPECT_RTC(hiprtcAddNameExpression(second, "g<7>"), SUCCESS);
  ASSERT_TRUE(is_kept(second));
  EXPECT_NE(second.log().find("warning: mind"), std::string::npos);
  EXPECT_EQ(second.log(), first.log());
  EXPECT_EQ(second.code(), first.code());
  EXPECT_EQ(Module(second.code().data()).run(second.lowered("g<7>"), {0}), Ints{7});
}

TEST_F(RtcCache, AnyChangeToTheRequestCounts) {
  const std::string source = kernel("A + B", "#include \"a.h\"");
  const Program program(source.c_str(), "p", {"#define A 1"}, {"a.h"});
  EXPECT_EQ(value_of(program, {"-DB=2"}), 3);
  EXPECT_TRUE(is_kept(program, {"-DB=2"}));
  EXPECT_FALSE(is_kept(program, {"-DB=3"}));
  EXPECT_FALSE(is_kept(program, {"-DB=2", "--gpu-architecture=gfx90a"}));
  EXPECT_FALSE(is_kept(Program((source + ' ').c_str(), "p", {"#define A 1"}, {"a.h"}), {"-DB=2"}));
  EXPECT_FALSE(is_kept(Program(source.c_str(), "q", {"#define A 1"}, {"a.h"}), {"-DB=2"}));
  EXPECT_FALSE(is_kept(Program(source.c_str(), "p", {"#define A 2"}, {"a.h"}), {"-DB=2"}));
  EXPECT_FALSE(is_kept(Program(source.c_str(), "p", {"#define A 1"}, {"b.h"}), {"-DB=2"}));
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"HIPRTC_COMPILE_OPTIONS_APPEND", "-O1"}, {"CPATH", "/elsewhere"}, {"RUKH_CACHE", "off"}}) {
    const Setting setting(name, value);
    EXPECT_FALSE(is_kept(program, {"-DB=2"})) << name;
  }
}

TEST_F(RtcCache, FollowsHeadersOnDisk) {
  const std::string near = "-I" + (folder_ / "near").string();
  const std::string far = folder_ / "far";
  const Strings options{near.c_str(), "-I", far.c_str()};
  const Program program(kernel("A + B", "#include <sub/a.h>").c_str());
  write("far/sub/a.h", "#include \"b.h\"\n#if __has_include(<c.h>)\n#define A 2\n#else\n#define A 1\n#endif");
  write("far/b.h", "#define B 10");
  EXPECT_EQ(value_of(program, options), 11);
  EXPECT_TRUE(is_kept(program, options));

  const fs::file_time_type time = fs::last_write_time(folder_ / "far/b.h");
  write("far/b.h", "#define B 20");
  fs::last_write_time(folder_ / "far/b.h", time);
  EXPECT_EQ(value_of(program, options), 21);
  write("far/b.h", "#define B 10");
  ASSERT_TRUE(is_kept(program, options));
  EXPECT_EQ(program.value(), 11);

  for (const char* newcomer : {"near/b.h", "near/sub/a.h", "far/sub/b.h", "far/c.h"}) {
    write(newcomer, "");
    EXPECT_FALSE(is_kept(program, options)) << newcomer;
    fs::remove(folder_ / newcomer);
    fs::remove_all(folder_ / "near");
    EXPECT_TRUE(is_kept(program, options)) << newcomer;
  }
  fs::remove(folder_ / "far/b.h");
  EXPECT_FALSE(is_kept(program, options));
}

TEST_F(RtcCache, KeepsNothingThatCannotBeRepeated) {
  EXPECT_EQ(value_of(Program(kernel("sizeof __TIME__").c_str())), 9);
  write("flags", "-DA=4");
  const std::string flags = '@' + (folder_ / "flags").string();
  EXPECT_EQ(value_of(Program(kernel("A").c_str()), {flags.c_str()}), 4);
  EXPECT_FALSE(fs::exists(cache_));
}

TEST_F(RtcCache, ADamagedEntryIsMadeAgain) {
  const Program program(kernel("5").c_str());
  EXPECT_EQ(value_of(program), 5);
  const std::vector<fs::path> files = entries();
  ASSERT_EQ(files.size(), 2);
  const fs::path copy = folder_ / "copy";
  for (const fs::path& file : files) {
    fs::copy_file(file, copy, fs::copy_options::overwrite_existing);
    const std::uintmax_t size = fs::file_size(file);
    std::fstream(file).seekp(size / 2) << "damage";
    EXPECT_FALSE(is_kept(program));
    for (const std::uintmax_t length : {size + 1, size - 1, std::uintmax_t{5}, std::uintmax_t{0}}) {
      fs::copy_file(copy, file, fs::copy_options::overwrite_existing);
      fs::resize_file(file, length);
      EXPECT_FALSE(is_kept(program)) << length;
    }
    EXPECT_EQ(value_of(program), 5);
    EXPECT_TRUE(is_kept(program));
  }
}

TEST_F(RtcCache, StaysWithinItsLimitAndKeepsWhatIsInUse) {
  write("cache/notes.txt", "not an entry");
  const Program favourite(kernel("0").c_str());
  EXPECT_RTC(favourite.compile(), SUCCESS);
  const auto size = [&] {
    std::uintmax_t bytes = 0;
    for (const fs::path& file : entries()) bytes += (fs::file_size(file) + 4095) / 4096 * 4096;
    return bytes;
  };
  const std::uintmax_t limit = 3 * size();
  const Setting setting("RUKH_CACHE_SIZE", std::to_string(limit));
  for (const char* value : {"1", "2", "3", "4"}) {
    const Program program(kernel(value).c_str());
    EXPECT_RTC(program.compile(), SUCCESS);
    EXPECT_TRUE(is_kept(program));
    EXPECT_TRUE(is_kept(favourite));
    EXPECT_LE(size(), limit);
  }
  EXPECT_FALSE(is_kept(Program(kernel("1").c_str())));
  EXPECT_TRUE(fs::exists(cache_ / "notes.txt"));

  const Setting bad("RUKH_CACHE_SIZE", "much");
  EXPECT_RTC(favourite.compile(), ERROR_INTERNAL_ERROR);
  EXPECT_NE(favourite.log().find("RUKH_CACHE_SIZE is \"much\""), std::string::npos);
}

TEST_F(RtcCache, TakesSeveralWritersAtOnce) {
  const std::string source = kernel("8");
  {
    std::jthread writers[3];
    for (std::jthread& writer : writers)
      writer = std::jthread([&] { EXPECT_EQ(value_of(Program(source.c_str())), 8); });
  }
  EXPECT_EQ(entries().size(), 2);
  EXPECT_TRUE(is_kept(Program(source.c_str())));
}

TEST_F(RtcCache, IsTheXdgCacheByDefaultAndNeedNotBeWritable) {
  const Program program(kernel("9").c_str());
  const Setting none("RUKH_CACHE", "");
  const Setting xdg("XDG_CACHE_HOME", folder_);
  write("rukh", "a file in its place");
  EXPECT_EQ(value_of(program), 9);
  fs::remove(folder_ / "rukh");
  EXPECT_EQ(value_of(program), 9);
  const Setting named("RUKH_CACHE", folder_ / "rukh");
  EXPECT_TRUE(is_kept(program));
}

}  // namespace

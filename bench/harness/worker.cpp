// A worker's standard input is a socket, on which each request and each answer is one packet of text. An answer that
// starts with '!' is an error message.
#include "harness/worker.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <optional>
#include <system_error>
#include <utility>

#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

void send_text(int socket, const std::string& text) { send(socket, text.data(), text.size(), MSG_NOSIGNAL); }

/// Empty once the other side has gone.
std::string receive_text(int socket) {
  std::array<char, 8192> packet;
  const ssize_t size = recv(socket, packet.data(), packet.size(), 0);
  return {packet.data(), size > 0 ? std::size_t(size) : 0};
}

}  // namespace

Worker::Worker(std::string name, const std::string& program, const Options& options, const Environment& settings)
    : name_(std::move(name)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  std::vector<std::string> command{program, "--serve"};
  if (options.quick) command.emplace_back("--quick");
  socket_ = ends[0];
  process_ = start_process(command, settings, ends[1]);
  close(ends[1]);
}

Worker::~Worker() {
  if (process_ != 0) finish();
}

Exit Worker::finish() {
  close(socket_);
  return wait_for_process(std::exchange(process_, 0));
}

std::string Worker::ask(const std::string& request) const {
  send_text(socket_, request);
  std::string answer = receive_text(socket_);
  if (answer.empty()) throw std::runtime_error(name_ + ": the process has ended");
  if (answer[0] == '!') throw std::runtime_error(name_ + ": " + answer.substr(1));
  return answer;
}

Race Worker::race(const std::string& case_name, const std::vector<const Worker*>& workers) {
  Race race{{.runs = 1}, {}};  // one run here is a whole turn there
  for (const Worker* worker : workers) {
    race.method.rounds = std::stoi(worker->ask("case " + case_name));
    race.contenders.push_back({worker->name_, [worker] { return std::stod(worker->ask("turn")); },
                               [worker] { return worker->ask("check") == "right"; },
                               [worker] { return std::stoul(worker->ask("digest")); }});
  }
  return race;
}

std::string device_name() {
  hipDeviceProp_t properties{};
  require(hipGetDeviceProperties(&properties, 0));
  return properties.name;
}

void serve(const std::function<Race(const std::string&)>& prepare) {
  std::optional<Race> race;
  const auto answer = [&](const std::string& request) -> std::string {
    if (request == "device") return device_name();
    if (request == "prefix") return loaded_prefix();
    if (constexpr std::string_view kCase = "case "; request.starts_with(kCase)) {
      race.reset();  // frees its memory first
      race = prepare(request.substr(kCase.size()));
      return fmt::to_string(race->method.rounds);
    }
    const Contender& contender = race.value().contenders[0];
    if (request == "check") return warm_up(contender) ? "right" : "wrong";
    if (request == "digest") return fmt::to_string(digest_of(contender));
    return fmt::to_string(take_turn(contender, race->method));
  };
  for (std::string request; !(request = receive_text(STDIN_FILENO)).empty();) {
    try {
      send_text(STDIN_FILENO, answer(request));
    } catch (const std::exception& error) {
      send_text(STDIN_FILENO, std::string("!") + error.what());
    }
  }
}

}  // namespace rukh::bench

// The `rukh` command: reads the command line and calls a subcommand.
#include <CLI/CLI.hpp>

#include "tools/commands.hpp"

int main(int argc, char** argv) {
  CLI::App app("Rukh: ROCm for CPUs and NVIDIA GPUs", "rukh");
  app.set_version_flag("--version", "rukh " RUKH_VERSION);
  app.require_subcommand(1);
  int status = 0;

  app.add_subcommand("info", "List the devices and the settings")->callback([&] { status = rukh::tools::info(); });

  std::string filter;
  bool json = false;
  CLI::App* bench = app.add_subcommand("bench", "Measure the speed of rocBLAS and rocSOLVER on this machine");
  bench->add_option("filter", filter, "Run only the cases whose names contain this");
  bench->add_flag("--json", json, "Print JSON in place of a table");
  bench->callback([&] { status = rukh::tools::bench(filter, json); });

  CLI11_PARSE(app, argc, argv);
  return status;
}

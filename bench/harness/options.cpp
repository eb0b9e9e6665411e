#include "harness/options.hpp"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <random>

namespace rukh::bench {

Options parse_options(int argc, char** argv, const char* description, Rivals rivals, bool sweeps) {
  Options o;
  CLI::App app(description);
  app.add_option("cases", o.cases, "Cases, groups of cases, or parts of their names (default: all)");
  app.add_flag("--list", o.list, "Only name the groups and cases");
  app.add_flag("--quick", o.quick, "Run smaller problems");
  app.add_option("--rounds", o.rounds, "How many turns each contender gets")->check(CLI::PositiveNumber);
  if (rivals == Rivals::chosen) {
    CLI::Option* const alone = app.add_flag("--alone", o.alone, "Leave the peers out, as for a profile");
    CLI::Option* const peer = app.add_option("--peer", o.peers, "Run beside this peer only; may be repeated")
                                  ->allow_extra_args(false)
                                  ->excludes(alone);
    CLI::Option* const baseline =
        app.add_option("--baseline", o.baseline, "Run beside another prefix of Rukh, in place of the peers")
            ->check(CLI::ExistingDirectory)
            ->excludes(alone, peer);
    app.add_option("--baseline-program", o.baseline_program, "This program, as the baseline's hipcc built it")
        ->check(CLI::ExistingFile)
        ->needs(baseline);
    app.add_option("--json", o.json, "Write every contender's time to this file");
    app.add_option("--chart", o.chart, "Draw the ratios in this SVG file");
    app.add_flag("--serve", o.serve)->group("");  // hidden
  }
  if (sweeps) {
    Sweep& s = o.sweep;
    s.seed = std::random_device()();
    CLI::App* const group = app.add_option_group("The group sweep");
    group->add_option("--seed", s.seed, "Draw the cases of an earlier run again (default: a new one)");
    group->add_option("--only", s.only, "Routines, as in gemv,zgemm, or one of blas, lapack, real and complex")
        ->delimiter(',')
        ->allow_extra_args(false);
    const auto add_limit = [&](const char* name, auto& value, const char* meaning) {
      group->add_option(name, value, meaning)->check(CLI::PositiveNumber)->capture_default_str();
    };
    add_limit("--draws", s.draws, "How many cases");
    add_limit("--longest", s.longest, "Roughly how many seconds the longest call may take");
    add_limit("--megabytes", s.megabytes, "Roughly how large a case's main operands may be");
    add_limit("--budget", s.budget, "Start no more cases after this many seconds");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error));
  }
  o.alone |= o.serve;
  setenv("RUKH_DEVICE", "cpu", 0);
  o.gpu = std::getenv("RUKH_DEVICE") == std::string_view("nvidia");
  return o;
}

}  // namespace rukh::bench

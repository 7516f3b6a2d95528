#include "engine/init/initial_config.hpp"

#include "engine/init/suites.hpp"

namespace holdfast::gate {

InitialConfig initial_config_for(const Files& files, const TrySuite& try_suite) {
  const init::Sources sources(files);
  InitialConfig initial{
      .yaml =
          "# What this project promises. `holdfast check` runs the checks below.\n"
          "version: 1\ndefaults:\n  timeout: 10m                  # for one run\nchecks:\n"};
  init::add_test_checks(sources, try_suite, initial);
  init::add_bench_checks(sources, initial);
  // It fails until it is edited, because a gate that cannot fail is worse than none.
  if (initial.tests.empty() && initial.benchmarks.empty())
    initial.yaml +=
        "  tests:\n    kind: test\n    run: echo 'put your test command in holdfast.yml' >&2; exit 1\n\n";
  if (initial.benchmarks.empty()) {
    initial.yaml +=
        "  # speed:\n"
        "  #   kind: bench               # `holdfast repeat --verbose -- COMMAND` lists the numbers\n"
        "  #   run: [./bench]\n"
        "  #   hold:\n"
        "  #     \"*\": { regress: 5% }    # against the base commit\n\n";
  }
  initial.yaml +=
      "  # results:\n"
      "  #   kind: record              # `holdfast update` records the output, which must then reproduce\n"
      "  #   run: [./report, data.csv]\n";
  return initial;
}

}  // namespace holdfast::gate

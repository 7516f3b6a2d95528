#include "engine/testing/run/condition.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/cpus.hpp"

namespace holdfast::checks::flake {
namespace {

void wrap(Words& argv, std::string_view script) {
  argv.insert(argv.begin(), {"sh", "-c", std::string(script), "sh"});
}

}  // namespace

/// The loops share the run's process group, and also end by themselves once it is gone.
void starve(Words& argv, int cpu) {
  wrap(argv,
       R"(for i in 1 2 3 4 5 6 7 8; do (while kill -0 $$; do :; done &) >/dev/null 2>&1; done; exec "$@")");
  const Words pinning = process::pinning_words(cpu);
  argv.insert(argv.begin(), pinning.begin(), pinning.end());
}

void precede(Words& argv) { wrap(argv, R"("$@" >/dev/null 2>&1; exec "$@")"); }

/// Only the last copy is the sample. If any of them could fail it, a coin flip would seem to mind company.
void accompany(Words& argv, const std::string& start_others) {
  wrap(argv, fmt::format(R"({{ {} }} >/dev/null 2>&1; "$@"; s=$?; wait; exit $s)", start_others));
}

std::string assignments(const std::map<std::string, std::string>& env) {
  std::string text;
  for (const auto& [name, value] : env) text += fmt::format("{}={} ", name, shell_quote(value));
  return text;
}

}  // namespace holdfast::checks::flake

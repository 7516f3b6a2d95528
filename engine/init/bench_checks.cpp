#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/init/suites.hpp"

namespace holdfast::gate::init {
namespace {

/// Each has a budget of its own, and a gate must answer in minutes.
constexpr std::size_t most_active_suites = 6;

std::string yaml_check(const std::string& name, const Suite& suite) {
  std::string text = fmt::format("  {}:\n    kind: bench                 # {}, against the base commit\n",
                                 name, suite.harness);
  return text + yaml_command(suite) +
         fmt::format(
             "    paths: [\"!**/README*\", \"!**/*.md\", \"!**/*.rst\"]  # a change to prose runs nothing\n"
             "    hold:                       # fails if 5% worse is shown, or 20% cannot be ruled out\n"
             "      \"*\": {{ regress: 5%{} }}\n{}"
             "    budget: {:<19} # at most; most checks end far sooner\n",
             suite.is_lower_better ? ", better: lower" : "",
             suite.counts_allocations
                 ? "      \"*:allocs\": { regress: 1% }  # allocations, so that 0 to 1 fails\n"
                 : "",
             suite.budget);
}

}  // namespace

void add_bench_checks(const Sources& sources, InitialConfig& initial) {
  Found found{.can_install = initial.can_install};
  for (const auto find : {find_cmake, find_cargo, find_go, find_pytest, find_asv, find_npm})
    find(sources, found);
  // If not all can be active, programs that are mostly tests give way.
  std::stable_partition(found.suites.begin(), found.suites.end(),
                        [](const Suite& suite) { return !contains(lower(suite.label), "test"); });
  initial.notes.insert(initial.notes.end(), found.notes.begin(), found.notes.end());
  std::set<std::string> taken;
  for (const auto& suite : found.suites) {
    const std::string name = found.suites.size() == 1 ? "speed" : unused_name("speed-", suite.label, taken);
    const std::string missing = missing_program(suite);
    if (!missing.empty()) initial.notes.push_back(needs_program(name, missing));
    const bool active = missing.empty() && initial.benchmarks.size() < most_active_suites;
    initial.yaml += (active ? yaml_check(name, suite) : commented_out(yaml_check(name, suite))) + "\n";
    const std::string where = suite.cwd.empty() ? "" : ", in " + suite.cwd;
    if (active) initial.benchmarks.push_back({name, suite.harness, shell_join(suite.run) + where});
  }
  if (initial.benchmarks.size() == most_active_suites && found.suites.size() > most_active_suites) {
    initial.notes.push_back(
        fmt::format("to keep the gate short, {} only written as a comment",
                    plural(found.suites.size() - most_active_suites, "more suite") +
                        (found.suites.size() == most_active_suites + 1 ? " is" : " are")));
  }
}

}  // namespace holdfast::gate::init

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/trial/trial.hpp"

namespace holdfast::trial {
namespace {

/// What one check showed over all commits.
struct Findings {
  int undecided = 0;                    ///< commits
  double widest = 0;                    ///< the most that an undecided number may have been worse
  std::vector<double> slowdowns{};      ///< the worst of each commit that was blocked for one
  std::map<std::string, int> flakes{};  ///< by test, the commits at which it both passed and failed

  void add(const report::CheckResult& check) {
    double worst = 0;
    bool is_open = false;
    for (const auto& number : check.numbers) {
      if (!number.comparison) continue;
      if (number.verdict == report::Verdict::broken) worst = std::max(worst, number.comparison->change);
      if (number.comparison->doubt) widest = std::max(widest, number.comparison->high.value_or(HUGE_VAL));
      is_open |= number.comparison->doubt.has_value();
    }
    undecided += is_open ? 1 : 0;
    if (worst > 0) slowdowns.push_back(worst);
    for (const auto& test : check.tests) {
      if (test.is_flaky()) ++flakes[test.id];
    }
  }
};

/// Past this, a threshold that lets one deliberate slowdown through would gate little.
constexpr double widest_useful_threshold = 0.2;

std::string whole_percent(double fraction) { return fmt::format("{}%", std::ceil(100 * fraction)); }

}  // namespace

std::vector<std::string> advice(const Trial& trial) {
  std::map<std::string, Findings> by_check;
  for (const auto& replay : trial.replays) {
    for (const auto& check : replay.report.checks) by_check[check.name].add(check);
  }
  std::vector<std::string> lines;
  for (const auto& [name, found] : by_check) {
    if (found.undecided > 0) {
      lines.push_back(fmt::format(
          "{} left a number undecided at {}. Raise its `budget`{}.", name, plural(found.undecided, "commit"),
          std::isfinite(found.widest)
              ? fmt::format(", or set `regress: {}`, which all of those intervals are within",
                            whole_percent(found.widest))
              : ""));
    }
    if (!found.slowdowns.empty()) {
      const auto [least, most] = std::ranges::minmax(found.slowdowns);
      lines.push_back(
          fmt::format("{} blocked {} for being {} worse. A deliberate slowdown needs an `accept` entry{}.",
                      name, plural(found.slowdowns.size(), "commit"),
                      least == most ? percent(most) : percent(least) + " to " + percent(most),
                      most < widest_useful_threshold ? ", or `regress` above " + whole_percent(most) : ""));
    }
    for (const auto& [test, commits] : found.flakes)
      lines.push_back(
          fmt::format("{} both passed and failed at {}. Fix it, or put it in the `quarantine` of {}.", test,
                      plural(commits, "commit"), name));
  }
  const auto unable =
      std::ranges::count_if(trial.replays, [](const Replay& each) { return each.unable() != nullptr; });
  if (unable > 0)
    lines.push_back(
        fmt::format("Today's configuration could not judge {}, so the trial says nothing of those.",
                    plural(unable, "commit")));
  if (lines.empty() && trial.complete && std::ranges::none_of(trial.replays, &Replay::blocking))
    lines.emplace_back(
        "No commit would have been blocked, and all was decided: these settings can be a required check.");
  return lines;
}

}  // namespace holdfast::trial

#pragma once
// What one trial means for each kind of check.

#include <functional>
#include <optional>

#include <string>
#include <vector>

#include <holdfast/bisect/request.hpp>
#include <holdfast/checks/check.hpp>

namespace holdfast::bisect {

struct Probe {
  Model model{};
  std::string unit = "run";            ///< what a trial is called
  std::vector<std::string> overlay{};  ///< the check's own, which every commit gets
  /// Tries the context's tree, whose base is the good commit.
  std::function<Trial(checks::Context&, const Evidence&)> attempt{};
  /// Whether the gate excuses this test on that day, so that it is followed only if it is named.
  std::function<bool(const std::string&, Date)> excuses = [](const std::string&, Date) { return false; };
};

/// It refers to both arguments.
Probe probe_for(const checks::Check& check, const Request& request);

/// Each gives none for a check of another kind.
std::optional<Probe> flake_probe(const checks::Check& check, const Request& request);
std::optional<Probe> bench_probe(const checks::Check& check, const Request& request);

/// Why a result that is neither `held` nor `broken` tells nothing; empty for those two.
std::string obstacle_in(const report::Check& result);

}  // namespace holdfast::bisect

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/bisect/bisection.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::bisect {

/// A search that has ended.
struct Outcome {
  const checks::CheckConfig& common;
  const History& history;
  const Request& request;
  const checks::TrialMethod& method;
  const Evidence& evidence;
  Ending ending;
  int trials_resumed = 0;
  std::vector<std::string> passed_over{};  ///< what failed, but was quarantined or not the one named
  bool dirty = false;                      ///< the user's tree
  /// The first line of a commit's message.
  std::function<std::string(const std::string& commit)> title{};
};

/// A probability in words, rounded down so that doubt never reads as 100%.
std::string odds(double probability);

/// Fills `result` in with the culprit, or the range, or what is wrong with the ends. Pure.
void describe(report::CheckResult& result, const Outcome& outcome);

}  // namespace holdfast::bisect

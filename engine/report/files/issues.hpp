#pragma once
// A report's findings as the flat list that annotations, SARIF and Code Quality all show.

#include <string>
#include <vector>

#include <holdfast/report/model.hpp>

namespace holdfast::writers {

struct Issue {
  const report::CheckResult* check = nullptr;
  const report::Finding* finding = nullptr;
  /// What the finding means for the gate: never an error in an optional check, and an error where being
  /// inconclusive fails.
  report::Level level = report::Level::note;
  /// The finding's own place, or else its check's. The file may still be empty.
  Place place{};
  int turn = 0;  ///< how many of its check's issues of this level come before it
  /// No other issue's, and the same while measured values and lines move.
  std::string fingerprint{};
};

/// The gravest first. Within a level the checks take turns, so that a cut list still names them all.
std::vector<Issue> ranked_issues(const report::Report& report);

/// A place inside the repository, for formats that refuse a result without one.
Place anchored(const Issue& issue);

/// The message, the detail and the next step as printable lines, in about `bytes`. The detail is cut first.
std::string explain(const report::Finding& finding, std::size_t bytes);

}  // namespace holdfast::writers

#pragma once
// The order and the phrases that the formats made for people share. The text is not yet escaped.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/scale.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::writers::wording {

template <typename T>
std::span<const T> first_of(const std::vector<T>& items, std::size_t most) {
  return {items.data(), std::min(items.size(), most)};
}

/// Those that fail the gate come first.
std::vector<const report::CheckResult*> gravest_first(const std::vector<report::CheckResult>& checks);
std::vector<const report::Finding*> gravest_first(const std::vector<report::Finding>& findings);
/// By verdict, then by how much worse than the base, then by spread.
std::vector<const report::Number*> gravest_first(const std::vector<report::Number>& numbers);
/// Those that failed unexcused come first, the most failures at the top.
std::vector<const report::Test*> gravest_first(const std::vector<report::Test>& tests);

/// Whether it ever failed.
bool troubled(const report::Test& test);
/// A constant that no rule judges is only counted.
bool worth_listing(const report::Number& number);
/// Whether a finding's detail is a unified diff.
bool is_diff(std::string_view detail);
/// Whether a finding's detail is short enough to show unfolded.
bool is_brief(std::string_view detail);
/// A next step, with what stands in `backticks` passed through `code` and the rest through `prose`.
std::string advice(std::string_view next, std::string (*prose)(std::string_view),
                   std::string (*code)(std::string_view));

/// The verdict as a reader must take it: what is incomplete or undecided never looks like a pass.
struct Outcome {
  report::Verdict looks_like = report::Verdict::held;
  std::string word{};
  std::string sentence{};  ///< "The gate fails: 1 broken, 2 held."
};
Outcome outcome(const report::Report& report);
/// What the change does to its own gate, a line for each.
std::vector<std::string> policy_changes(const report::Report& report);
/// "1 broken, 2 held"
std::string tally(const std::vector<report::CheckResult>& checks);
/// "commit 1a2b3c4d5e on main", "base 9f8e7d6c5b", "linux x86_64, 2 cores", …
std::vector<std::string> provenance(const report::Report& report);
/// "broken", "broken, not required", "inconclusive, strict"
std::string standing(const report::CheckResult& check);

/// "holdfast.yml:12"; empty without a file.
std::string location(const Place& place);

using numbers::scale_for;
using numbers::ShownUnit;
/// "37.21 ms", in the unit that suits it.
std::string quantity(double value, const std::string& unit);
/// "36.9 to 38.2 ms"
std::string range(const report::Number& number);
/// "4.9%"; "n/a" if there is none.
std::string spread(const report::Number& number);
/// "worse" or "better"; for a speed, "slower" or "faster". Words cannot read backwards, as a rate's sign
/// does.
std::string_view direction(double fraction, bool speed);
/// "12% worse", "3% faster", "no change"
std::string change(double fraction, bool speed = false);
/// "2% better to 8% worse"
std::string interval(const report::Comparison& comparison, bool speed = false);
/// A sparkline whose height spans at least a tenth of the level, so that a ripple stays flat.
std::string trend_line(const std::vector<double>& levels);
/// "failed 3 of 20"
std::string failures(const report::Test& test);
/// "quarantined", "known flake", "blame: change"; empty if there is nothing to say.
std::string test_standing(const report::Test& test);
/// Whether `link` is an address that a page may link to.
bool is_web_address(std::string_view link);
/// "3.2% to 38%"
std::string failure_rate(const report::Test& test);

// A suite raises the same finding for a hundred benchmarks. People are shown it once.
struct FoldedFinding {
  report::Finding finding{};
  std::vector<const report::Finding*> members{};  ///< those that it stands for; empty if it is itself
};

/// The gravest first. Findings that the table of changes tells already, and look-alikes, become one each.
std::vector<FoldedFinding> fold_findings(const report::CheckResult& check);
/// The members' messages, a line each.
std::string member_lines(const FoldedFinding& folded);

}  // namespace holdfast::writers::wording

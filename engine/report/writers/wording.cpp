#include "engine/report/writers/wording.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/changes.hpp"
#include "engine/report/rules.hpp"
#include "engine/report/writers/escape.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::writers::wording {
namespace {

using report::Verdict;

template <typename T>
std::vector<const T*> by_falling(const std::vector<T>& items, auto key) {
  std::vector<const T*> sorted;
  sorted.reserve(items.size());
  for (const auto& item : items) sorted.push_back(&item);
  std::ranges::stable_sort(sorted, std::greater{}, [&](const T* item) { return key(*item); });
  return sorted;
}

/// NaN has no place in an order; an unknown change or spread is the worst kind.
double or_worst(std::optional<double> value) {
  return value && std::isfinite(*value) ? *value : std::numeric_limits<double>::max();
}

/// " Left open: 4 of 131 numbers in speed; unit."
std::string left_open(const std::vector<report::CheckResult>& checks) {
  std::vector<std::string> parts;
  for (const auto& check : checks) {
    if (check.verdict != Verdict::inconclusive) continue;
    const auto changes = report::changes_of(check);
    const auto open = std::ranges::count(changes, report::Movement::undecided, &report::Change::movement);
    parts.push_back(open == 0 ? shorten(check.name, 60)
                              : fmt::format("{} of {} in {}", open, plural(changes.size(), "number"),
                                            shorten(check.name, 60)));
  }
  return parts.empty() ? "" : fmt::format(" Left open: {}.", join_some(parts, 4));
}

Outcome gate_outcome(const report::Report& report, const std::string& word) {
  const std::string counts = fmt::format("{}.{}", tally(report.checks), left_open(report.checks));
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(report.checks, verdict, &report::CheckResult::verdict) > 0;
  };
  if (exit_code(report) != 0) return {report.verdict, word, "The gate fails: " + counts};
  if (!policy_changes(report).empty())
    return {report.verdict, word,
            "This change edits what the gate demands, so review that first. As edited: " + counts};
  if (report.verdict == Verdict::skipped) return {report.verdict, word, "Nothing was checked: " + counts};
  // Checks that are not required leave the report `held`, even if not one of them did hold.
  const bool nothing_held = report.verdict == Verdict::held && !any(Verdict::held);
  if (!nothing_held && !any(Verdict::inconclusive) && !any(Verdict::untrusted))
    return {report.verdict, word, "The gate passes: " + counts};
  if (nothing_held) return {Verdict::inconclusive, "nothing held", "No required check ran: " + counts};
  return {report.verdict, word, "The gate does not fail, but not all was decided: " + counts};
}

}  // namespace

std::vector<const report::CheckResult*> gravest_first(const std::vector<report::CheckResult>& checks) {
  return by_falling(
      checks, [](const report::CheckResult& check) { return std::pair(check.fails_gate(), check.verdict); });
}

std::vector<const report::Finding*> gravest_first(const std::vector<report::Finding>& findings) {
  return by_falling(findings, [](const report::Finding& finding) { return finding.level; });
}

std::vector<const report::Number*> gravest_first(const std::vector<report::Number>& numbers) {
  return by_falling(numbers, [](const report::Number& number) {
    return std::tuple(number.verdict, number.comparison ? or_worst(number.comparison->change) : 0.0,
                      or_worst(number.spread));
  });
}

std::vector<const report::Test*> gravest_first(const std::vector<report::Test>& tests) {
  return by_falling(tests, [](const report::Test& test) {
    return std::tuple(troubled(test), !test.excused, test.failed, !test.history.empty());
  });
}

bool troubled(const report::Test& test) { return test.failed > 0; }

bool worth_listing(const report::Number& number) { return number.verdict || !number.is_constant(); }

bool is_diff(std::string_view detail) { return detail.starts_with("@@ ") || contains(detail, "\n@@ "); }

bool is_brief(std::string_view detail) {
  return std::ranges::count(detail, '\n') <= (is_diff(detail) ? 30 : 8);
}

std::string advice(std::string_view next, std::string (*prose)(std::string_view),
                   std::string (*code)(std::string_view)) {
  const std::string line = single_line(next, 2000);
  // Backticks are ours only before any quote. After one they may belong to a name or a command, which must
  // stay fit to paste.
  static const Regex span(R"(^((?:[^`'"]|\w'\w)*)`((?:[^`']|'[^`']*')+)`)");
  std::string text;
  std::string_view rest = line;
  for (auto match = span.find(rest); !match.empty(); match = span.find(rest)) {
    text += prose(match[1]) + code(match[2]);
    rest.remove_prefix(match[0].size());
  }
  return text + prose(rest);
}

std::string tally(const std::vector<report::CheckResult>& checks) {
  std::vector<std::string> parts;
  for (int rank = static_cast<int>(Verdict::broken); rank >= 0; --rank) {
    const auto verdict = static_cast<Verdict>(rank);
    std::size_t count = 0;
    std::size_t optional = 0;
    for (const auto& check : checks) {
      count += check.verdict == verdict ? 1 : 0;
      optional += check.verdict == verdict && verdict > Verdict::held && !check.required ? 1 : 0;
    }
    if (count > optional) parts.push_back(fmt::format("{} {}", count - optional, name_of(verdict)));
    if (optional > 0) parts.push_back(fmt::format("{} {} but not required", optional, name_of(verdict)));
  }
  return parts.empty() ? "no checks" : join(parts, ", ");
}

std::vector<std::string> policy_changes(const report::Report& report) {
  std::vector<std::string> changes;
  for (const auto& check : report.checks) {
    for (const auto& finding : check.findings) {
      if (finding.is(report::rules::policy_changed) || finding.is(report::rules::tests_dropped))
        changes.push_back(check.name + ": " + finding.message);
    }
  }
  return changes;
}

Outcome outcome(const report::Report& report) {
  if (!report.complete) {
    return {std::max(report.verdict, Verdict::untrusted), "incomplete",
            fmt::format("Not everything was run. So far: {}.", tally(report.checks))};
  }
  if (report.checks.size() == 1 && report.checks[0].claim) {
    const auto& check = report.checks[0];
    return {report.verdict, replace_all(lower(check.result), "-", " "), check.summary + "."};
  }
  // A search that names what broke has held nothing.
  const bool answered =
      report.verdict == Verdict::held && (report.command == "bisect" || report.command == "why");
  const std::string word(answered ? "answered" : name_of(report.verdict));
  const bool instrument = report.command != "check" && report.command != "merge" && report.checks.size() == 1;
  if (instrument && !report.checks[0].result.empty()) {
    const std::string open = report.checks[0].numbers.empty() ? "" : left_open(report.checks);
    return {report.verdict, word,
            fmt::format("holdfast {}: {}{}{}", report.command, report.checks[0].result,
                        open.empty() ? "" : ".", open)};
  }
  return gate_outcome(report, word);
}

std::vector<std::string> provenance(const report::Report& report) {
  std::vector<std::string> parts;
  if (!report.checks.empty() && !report.checks.front().label.empty())
    parts.push_back(report.checks.front().label);
  if (report.shard) parts.push_back(fmt::format("shard {} of {}", report.shard->index, report.shard->count));
  if (const auto& git = report.git; git && git->commit) {
    const char* state = !git->dirty   ? ", perhaps with uncommitted changes"
                        : *git->dirty ? ", with uncommitted changes"
                                      : "";
    parts.push_back(fmt::format("commit {}{}{}{}", short_commit(*git->commit), git->branch ? " on " : "",
                                git->branch.value_or(""), state));
  }
  if (report.base) parts.push_back(fmt::format("base {}", short_commit(*report.base)));
  parts.push_back(fmt::format("{} {}, {}", report.machine.platform, report.machine.arch,
                              plural(report.machine.cores, "core")));
  parts.push_back(fmt::format("holdfast {}", report.version));
  return parts;
}

std::string standing(const report::CheckResult& check) {
  const char* proviso = check.verdict > Verdict::held && !check.required         ? ", not required"
                        : check.verdict == Verdict::inconclusive && check.strict ? ", strict"
                                                                                 : "";
  return fmt::format("{}{}", name_of(check.verdict), proviso);
}

std::string location(const Place& place) {
  return place.line > 0 && !place.file.empty() ? fmt::format("{}:{}", place.file, place.line) : place.file;
}

std::string quantity(double value, const std::string& unit) { return scale_for(value, unit).written(value); }

std::string range(const report::Number& number) {
  const ShownUnit scale = scale_for(number.median, number.unit);
  if (number.min == number.max) return scale.written(number.max);
  return fmt::format("{} to {}", quantity(number.min / scale.divisor, ""), scale.written(number.max));
}

std::string spread(const report::Number& number) {
  return number.spread && std::isfinite(*number.spread) ? percent(*number.spread) : "n/a";
}

std::string_view direction(double fraction, bool speed) {
  if (speed) return fraction > 0 ? "slower" : "faster";
  return fraction > 0 ? "worse" : "better";
}

std::string change(double fraction, bool speed) {
  if (!std::isfinite(fraction)) return "n/a";
  if (fraction == 0) return "no change";
  // Two significant digits would print a tiny change with an exponent.
  const double size = std::abs(fraction);
  return fmt::format("{} {}", size < 1e-4 ? "under 0.01%" : percent(size), direction(fraction, speed));
}

std::string interval(const report::Comparison& comparison, bool speed) {
  const auto& [low, high] = std::tie(comparison.low, comparison.high);
  if (!low || !high || !std::isfinite(*low) || !std::isfinite(*high)) return "too few pairs for an interval";
  if (*low == *high) return "exact";
  if (*low > 0) return fmt::format("{} to {}", percent(*low), change(*high, speed));
  if (*high < 0) return fmt::format("{} to {}", percent(-*high), change(*low, speed));
  return fmt::format("{} to {}", change(*low, speed), change(*high, speed));
}

std::string trend_line(const std::vector<double>& levels) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  if (levels.empty()) return "";
  const auto [lowest, highest] = std::ranges::minmax(levels);
  const double span = std::max(highest - lowest, std::abs(highest) / 10);
  std::string line;
  for (const double level : first_of(levels, 32)) {
    const double height = (level - lowest) / span;
    line += bars.at(height >= 0 && height <= 1 ? static_cast<std::size_t>(std::lround(height * 7)) : 0);
  }
  return line;
}

std::string failures(const report::Test& test) {
  return fmt::format("failed {} of {}", test.failed, std::int64_t{test.failed} + test.passed);
}

std::string test_standing(const report::Test& test) {
  if (test.excused) return test.blame == report::Blame::base ? "known flake" : "quarantined";
  return test.blame ? fmt::format("blame: {}", name_of(*test.blame)) : "";
}

bool is_web_address(std::string_view link) {
  static const Regex address(R"(^https?://[\w.~:/?#@!$&'()*+,;=%-]+$)");
  return address.found_in(link);
}

std::string failure_rate(const report::Test& test) {
  return fmt::format("{} to {}", percent(test.rate_low), percent(test.rate_high));
}

}  // namespace holdfast::writers::wording

#include <cmath>

#include <fmt/format.h>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/judging.hpp>
#include <holdfast/checks/flake/rules.hpp>
#include <holdfast/stats/rates.hpp>

namespace holdfast::checks::flake {
namespace {

/// The rate that a clean record must rule out, for an entry that states none.
constexpr double release_rate = 0.05;

std::string refusal_of(const Quarantined& entry, const report::Test& test, const Observations& seen) {
  if (seen.today > entry.until) return "its quarantine ended on " + format_date(entry.until);
  // A shard's few runs may all fail by chance. The merge judges the whole.
  if (seen.shard.count > 1) return "";
  if (test.passed == 0) return "quarantine does not excuse a test that never passes";
  if (entry.max_rate && test.rate_low > *entry.max_rate) {
    return fmt::format("that is above its quarantine's max_rate of {}", percent(*entry.max_rate));
  }
  return "";
}

void review_entry(report::Check& result, const Quarantined& entry, const Observations& seen) {
  const auto warn = [&](const report::Rule& rule, std::string message, std::string next) {
    auto& finding = result.raise(rule, std::move(message));
    finding.place = entry.place;
    finding.subject = entry.test;
    finding.next = std::move(next);
  };
  if (seen.today > entry.until) {
    warn(rules::expired,
         fmt::format("the quarantine of {} ended on {}", entry.test, format_date(entry.until)),
         "fix the test and remove the entry, or give it a later day");
  }
  if (seen.shard.count > 1 || seen.runs == 0) return;
  int matched = 0, failed = 0, fewest_passes = most_runs;
  for (const auto& test : seen.tests) {
    if (!glob_match(entry.test, test.name.id)) continue;
    ++matched;
    failed += test.failed;
    fewest_passes = std::min(fewest_passes, test.passed);
  }
  if (matched == 0) {
    warn(rules::unmatched, fmt::format("the quarantine entry {} matches no test", entry.test),
         seen.tests.empty()
             ? "quarantine needs per-test results: set 'runner', or write a report to $HOLDFAST_REPORT"
             : fmt::format("remove it, or correct it; ids look like \"{}\"", result.tests.front().id));
  } else if (failed == 0 && fewest_passes >= std::max(10, stats::runs_to_bound(std::min(
                                                              entry.max_rate.value_or(release_rate), 0.5)))) {
    warn(rules::releasable,
         fmt::format("{} passed {} times out of {}, so its rate is below {}", entry.test, fewest_passes,
                     fewest_passes, percent(stats::rate_upper_bound(0, fewest_passes))),
         "remove its quarantine entry");
  }
}

}  // namespace

Excuse excuse_for(const report::Test& test, const Spec& spec, const Observations& seen) {
  Excuse excuse;
  for (const auto& entry : spec.quarantine) {
    if (!excuse.holds() && glob_match(entry.test, test.id)) excuse = {&entry, refusal_of(entry, test, seen)};
  }
  return excuse;
}

void review_quarantine(report::Check& result, const Spec& spec, const Observations& seen) {
  for (const auto& entry : spec.quarantine) review_entry(result, entry, seen);
}

std::string entry_to_paste(const report::Test& test, Date today) {
  // A ? matches any one character, so it stands in for a * or a line end in the id, and widens nothing much.
  static const Regex unwritable(R"([*\x00-\x1f])");
  const auto quoted = [](std::string_view text) {
    return "\"" + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + "\"";
  };
  return fmt::format("- {{ test: {}, until: {}, max_rate: {:.0f}%, reason: {} }}",
                     quoted(unwritable.replace_all(test.id, "?")), format_date(today + std::chrono::days(30)),
                     std::ceil(test.rate_high * 20) * 5, quoted(shorten(test.message, 50)));
}

}  // namespace holdfast::checks::flake

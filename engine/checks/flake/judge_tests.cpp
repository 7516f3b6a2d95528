#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/judging.hpp>
#include <holdfast/checks/flake/rules.hpp>
#include <holdfast/stats/rates.hpp>

namespace holdfast::checks::flake {
namespace {

/// Tests with a finding of their own, and rows in a table. The report's `tests` always holds them all.
constexpr std::size_t most_findings = 50;
constexpr std::size_t most_rows = 15;

using Tallies = std::vector<const TestTally*>;

bool varies(const TestTally& test) { return test.failed > 0 && test.passed > 0; }

/// Flaky tests by their rate, then those that always fail, then the rest by id.
Tallies ranked(const std::vector<TestTally>& tests) {
  Tallies order;
  order.reserve(tests.size());
  for (const auto& test : tests) order.push_back(&test);
  const auto gravity = [](const TestTally* test) {
    return test->failed == 0   ? 0
           : test->passed == 0 ? 1
                               : 1 + static_cast<double>(test->failed) / (test->failed + test->passed);
  };
  std::sort(order.begin(), order.end(), [&](const TestTally* a, const TestTally* b) {
    return gravity(a) != gravity(b) ? gravity(a) > gravity(b) : a->name.id < b->name.id;
  });
  return order;
}

const Occurrence& commonest_failure(const TestTally& test) {
  return std::max_element(
             test.failures.begin(), test.failures.end(),
             [](const auto& a, const auto& b) { return a.second.runs.count < b.second.runs.count; })
      ->second;
}

std::string first_lines(std::string_view text, std::size_t count) {
  const auto lines = split_lines(text);
  std::string kept;
  for (std::size_t index = 0; index < std::min(count, lines.size()); ++index)
    kept += shorten(lines[index], 200) + "\n";
  return lines.size() > count ? kept + "…\n" : kept;
}

std::vector<std::string> ids_of(const Tallies& tests) {
  std::vector<std::string> ids;
  for (const auto* test : tests) ids.push_back(test->name.id);
  return ids;
}

class TestJudge {
 public:
  TestJudge(report::Check& result, const Spec& spec, const Observations& seen)
      : result_(result), spec_(spec), seen_(seen), order_(ranked(seen.tests)) {}

  void judge() {
    result_.tests.reserve(order_.size());
    for (const auto* tally : order_) {
      report::Test& test = result_.tests.emplace_back(test_of(*tally));
      if (test.failed > 0) judge_failure(test, *tally);
    }
    if (unlisted_ > 0)
      result_.raise(rules::failing_test,
                    fmt::format("{} more tests failed; the JSON report lists them all", unlisted_));
    judge_presence();
    note_tests_that_fail_together();
    tabulate_messages();
  }

 private:
  report::Test test_of(const TestTally& tally) {
    report::Test test{.id = tally.name.id,
                      .passed = tally.passed,
                      .failed = tally.failed,
                      .skipped = tally.skipped,
                      .place = tally.place};
    test.result = varies(tally)     ? "FLAKY"
                  : test.failed > 0 ? "STABLE-FAIL"
                  : test.passed > 0 ? "STABLE-PASS"
                                    : "SKIPPED";
    // Most tests share their counts, and an interval is slow to work out.
    const auto [interval, is_new] = intervals_.try_emplace({test.failed, test.passed}, stats::Interval{0, 1});
    if (is_new && test.failed + test.passed > 0)
      interval->second = stats::rate_interval(test.failed, test.failed + test.passed);
    test.rate_low = interval->second.low;
    test.rate_high = interval->second.high;
    if (test.failed > 0) test.message = commonest_failure(tally).message;
    const bool uniform =
        !varies(tally) && tally.present == seen_.reported && (test.skipped == 0 || test.result == "SKIPPED");
    if (!uniform) test.history = tally.history;
    return test;
  }

  Excuse excuse_of(const report::Test& test, const TestTally& tally) const {
    Excuse excuse = excuse_for(test, spec_, seen_);
    if (tally.crashed) excuse.refusal = "quarantine does not excuse a crash or a timeout";
    return excuse;
  }

  /// Whether it failed only through tests inside it, all of which are excused.
  bool is_excused_by_subtests(const TestTally& parent) {
    if (parent.through_subtests < parent.failed || spec_.quarantine.empty()) return false;
    const std::string inside = parent.name.id + "/";
    for (const auto* test : order_) {
      if (test->failed == 0) break;
      if (test->name.id.starts_with(inside) && test->through_subtests < test->failed &&
          !excuse_of(test_of(*test), *test).holds())
        return false;
    }
    return true;
  }

  void judge_failure(report::Test& test, const TestTally& tally) {
    const Excuse excuse = excuse_of(test, tally);
    test.excused = excuse.holds() || is_excused_by_subtests(tally);
    if (test.excused && !excuse.holds()) return;
    if (++(test.excused ? excused_ : blamed_) > most_findings) {
      unlisted_ += test.excused ? 0 : 1;
      return;
    }
    const std::string how_often = varies(tally)
                                      ? "failed " + rate_in_words(test.failed, test.failed + test.passed)
                                      : fmt::format("failed {0} of {0}", test.failed);
    const std::string standing = test.excused
                                     ? fmt::format(", and is quarantined until {}: {}",
                                                   format_date(excuse.entry->until), excuse.entry->reason)
                                 : excuse.entry != nullptr ? ", and " + excuse.refusal
                                                           : ": " + test.message;
    const auto& rule = test.excused    ? rules::quarantined
                       : varies(tally) ? rules::flaky_test
                                       : rules::failing_test;
    auto& finding = result_.raise(rule, fmt::format("{} {}{}", test.id, how_often, standing));
    finding.subject = test.id;
    if (!test.place.file.empty()) finding.place = test.place;
    if (test.excused) return;
    finding.detail = detail_of(tally);
    if (!varies(tally)) {
      // Some runners list a file or a hook only when it fails.
      const bool in_every_run = test.failed > 1 && tally.present == seen_.reported;
      if (in_every_run) finding.next = "fix it: it fails every time, so this is a bug and not a race";
      return;
    }
    finding.next = why_command(spec_, test.id);
    if (excuse.entry == nullptr && !tally.crashed) {
      finding.detail += "To keep merging meanwhile, add this to the check's quarantine:\n" +
                        entry_to_paste(test, seen_.today);
    }
    note_dependence(result_, seen_, tally.failing, test.id);
  }

  std::string detail_of(const TestTally& tally) const {
    const Occurrence& failure = commonest_failure(tally);
    const auto seed = seen_.downloaded ? "" : fmt::format(" (seed {})", failure.runs.first_seed);
    return fmt::format("In run {}{}:\n{}", failure.runs.first, seed, first_lines(failure.detail, 12));
  }

  void raise_for_all(const report::Rule& rule, const Tallies& tests, std::string_view what,
                     std::string_view next) {
    if (tests.empty()) return;
    auto& finding = result_.raise(rule, fmt::format("{}: {}", what, join_some(ids_of(tests), 5)));
    finding.subject = tests.front()->name.id;
    if (!tests.front()->place.file.empty()) finding.place = tests.front()->place;
    finding.next = next;
  }

  void judge_presence() {
    Tallies retried, missing, unreached, skipped, seldom;
    for (const auto* test : order_) {
      if (test->passed + test->failed == 0) skipped.push_back(test);
      if (test->passed + test->failed > 0 && test->skipped > 0) seldom.push_back(test);
      if (test->position == 1 && test->repeated.count > 0) retried.push_back(test);
      if (test->present == seen_.reported) continue;
      (test->position > 1                                                                  ? retried
       : test->present_in_green < seen_.green && test->present_in_green + test->passed > 0 ? missing
                                                                                           : unreached)
          .push_back(test);
    }
    raise_for_all(
        rules::missing_test, missing, "missing from some runs that passed",
        "a missing test is not a passing one: give each test a fixed name, and run them all every time");
    raise_for_all(rules::cut_short, unreached, "missing from some runs", "");
    raise_for_all(rules::hidden_retries, retried,
                  "listed more often in some runs, so the runner's retries hide how it failed",
                  "turn the runner's retries off while hunting");
    raise_for_all(rules::always_skipped, skipped, "skipped in every run", "");
    raise_for_all(rules::sometimes_skipped, seldom, "skipped in some runs, so tried less often than the rest",
                  "");
  }

  void note_tests_that_fail_together() {
    std::map<std::uint64_t, Tallies> by_runs;
    for (const auto* test : order_) {
      if (varies(*test) && test->failing.count > 1 && test->failing.count < seen_.runs)
        by_runs[test->failing.fingerprint].push_back(test);
    }
    for (const auto& [fingerprint, tests] : by_runs) {
      if (tests.size() < 2) continue;
      raise_for_all(
          rules::together, tests,
          fmt::format("failed in the same {} runs, so one cause is likely", tests.front()->failing.count),
          "");
    }
  }

  void tabulate_messages() {
    struct Group {
      int failures = 0;
      std::string message{};
      Tallies tests{};
    };
    std::map<std::string_view, Group> groups;
    bool tells_more = false;  // than the findings do, with their one message for each test
    for (const auto* test : order_) {
      for (const auto& [signature, failure] : test->failures) {
        Group& group = groups[signature];
        if (group.tests.empty()) group.message = failure.message;
        group.failures += failure.runs.count;
        group.tests.push_back(test);
        tells_more |= group.tests.size() > 1 || test->failures.size() > 1;
      }
    }
    if (!tells_more) return;
    std::vector<const Group*> largest;
    largest.reserve(groups.size());
    for (const auto& [signature, group] : groups) largest.push_back(&group);
    std::stable_sort(largest.begin(), largest.end(),
                     [](const Group* a, const Group* b) { return a->failures > b->failures; });
    report::Table table{.title = "Failures by message", .columns = {"failures", "message", "tests"}};
    if (largest.size() > most_rows)
      table.title += fmt::format(" (the commonest {} of {})", most_rows, largest.size());
    largest.resize(std::min(largest.size(), most_rows));
    for (const auto* group : largest) {
      table.rows.push_back(
          {std::to_string(group->failures), shorten(group->message, 60), join_some(ids_of(group->tests), 2)});
    }
    result_.tables.push_back(std::move(table));
  }

  report::Check& result_;
  const Spec& spec_;
  const Observations& seen_;
  Tallies order_;
  std::map<std::pair<int, int>, stats::Interval> intervals_;
  std::size_t excused_ = 0;
  std::size_t blamed_ = 0;
  std::size_t unlisted_ = 0;
};

}  // namespace

void judge_tests(report::Check& result, const Spec& spec, const Observations& seen) {
  TestJudge(result, spec, seen).judge();
}

}  // namespace holdfast::checks::flake

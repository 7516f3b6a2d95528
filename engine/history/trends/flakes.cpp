#include "engine/history/trends/flakes.hpp"

#include <algorithm>
#include <tuple>

#include "engine/testing/reports/messages.hpp"

namespace holdfast::history {
namespace {

/// One check's tests. Most only ever pass, so passes are summed for each list, and shared out at the end.
class CheckTests {
 public:
  void add(std::size_t number, const Run& run, const Tests& tests) {
    for (const auto& list : tests.lists) {
      auto& uses = uses_[list];
      uses.push_back({number, run.time, (uses.empty() ? 0 : uses.back().passes_so_far) + tests.passes});
    }
    for (const auto& outcome : tests.others) {
      auto& [record, failed_in] = tests_[outcome.id];
      record.passed += outcome.passed - tests.passes;
      record.passed_since_failure += outcome.passed - tests.passes;
      if (outcome.failed == 0) continue;
      record.failed += outcome.failed;
      record.flaky_runs += outcome.flaky ? 1 : 0;
      record.wasted_ms += outcome.wasted_ms;
      record.passed_since_failure = 0;
      record.last_failure = &run;
      record.message = outcome.message;
      failed_in = number;
    }
  }

  void finish(const std::string& check, const Lists& lists, std::vector<TestRecord>& records) {
    for (const auto& [list, uses] : uses_) {
      for (const auto& id : lists.at(std::string(list))) {
        auto& [record, failed_in] = tests_[id];
        const auto later = std::ranges::upper_bound(uses, failed_in, {}, &Use::run);
        record.passed += uses.back().passes_so_far;
        record.passed_since_failure +=
            uses.back().passes_so_far - (later == uses.begin() ? 0 : later[-1].passes_so_far);
        record.first_seen =
            record.first_seen == 0 ? uses.front().time : std::min(record.first_seen, uses.front().time);
      }
    }
    for (auto& [id, test] : tests_) {
      test.record.check = check;
      test.record.id = id;
      records.push_back(std::move(test.record));
    }
  }

 private:
  struct Use {
    std::size_t run = 0;
    Time time = 0;
    std::int64_t passes_so_far = 0;
  };
  struct Test {
    TestRecord record{};
    std::size_t failed_in = 0;  ///< the number of the last such run, from 1
  };

  std::unordered_map<std::string_view, std::vector<Use>> uses_;
  std::unordered_map<std::string_view, Test> tests_;
};

}  // namespace

std::vector<TestRecord> test_records(std::vector<const Run*> runs, const Lists& lists) {
  std::ranges::stable_sort(runs, {}, &Run::time);
  std::map<std::string, CheckTests> checks;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const auto& check : runs[index]->checks) {
      if (check.tests) checks[shown_name(check)].add(index + 1, *runs[index], *check.tests);
    }
  }
  std::vector<TestRecord> records;
  for (auto& [name, tests] : checks) tests.finish(name, lists, records);
  std::ranges::sort(records, [](const TestRecord& a, const TestRecord& b) {
    return std::tie(b.wasted_ms, b.flaky_runs, b.failed, a.check, a.id) <
           std::tie(a.wasted_ms, a.flaky_runs, a.failed, b.check, b.id);
  });
  return records;
}

std::set<std::string> passed_since(const History& history,
                                   const std::function<bool(const CheckRun&)>& runs_same_suite) {
  std::vector<Time> times;
  std::map<std::string, std::vector<Time>> failures;
  for (const auto& run : history.runs) {
    for (const auto& check : run.checks) {
      if (!run.on_default_branch || !check.tests || !runs_same_suite(check)) continue;
      times.push_back(run.time);
      for (const auto& test : check.tests->others) {
        if (test.failed > 0) failures[test.id].push_back(run.time);
      }
    }
  }
  std::set<std::string> ids;
  for (const auto& [id, failed] : failures) {
    const auto is_since = [last = std::ranges::max(failed)](Time time) { return time >= last; };
    if (std::ranges::count_if(times, is_since) > std::ranges::count_if(failed, is_since)) ids.insert(id);
  }
  return ids;
}

KnownFlakes known_flakes(const History& history, const std::vector<bool>& before_change, Date today,
                         const std::function<bool(const CheckRun&)>& runs_same_suite) {
  KnownFlakes known;
  if (!history.problems.empty()) return known;
  std::vector<std::pair<Time, const TestOutcome*>> failures;
  for (std::size_t index = 0; index < history.runs.size(); ++index) {
    const Run& run = history.runs[index];
    const Date day = day_of(run.time);
    if (!run.on_default_branch || day < today - flake_memory || day > today + std::chrono::days(1)) continue;
    for (const auto& check : run.checks) {
      if (!check.tests || !runs_same_suite(check)) continue;
      for (const auto& test : check.tests->others) {
        if (test.failed > 0 && (before_change[index] || !test.flaky)) failures.emplace_back(run.time, &test);
      }
    }
  }
  // A run in which a test always failed ends what was known of it, also within one second.
  std::ranges::stable_sort(failures, {},
                           [](const auto& each) { return std::pair(each.first, !each.second->flaky); });
  for (const auto& [time, test] : failures) {
    if (test->flaky) {
      known[test->id][testreports::signature(test->message)] = day_of(time);
    } else {
      known.erase(test->id);
    }
  }
  return known;
}

}  // namespace holdfast::history

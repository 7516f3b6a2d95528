#include "engine/history/trends/test_timelines.hpp"

#include <algorithm>
#include <span>

#include "engine/base/text.hpp"
#include "engine/stats/summary.hpp"
#include "engine/testing/reports/messages.hpp"

namespace holdfast::history {
namespace {

constexpr std::size_t most_stretches = 60;

struct SuiteRun {
  const Run* run = nullptr;
  const Tests* tests = nullptr;
};

const std::string* id_at(const Tests& tests, int place, const Lists& lists) {
  auto rest = static_cast<std::size_t>(place);
  for (const auto& name : tests.lists) {
    const auto& list = lists.at(name);
    if (rest < list.size()) return &list[rest];
    rest -= list.size();
  }
  return nullptr;
}

/// Times come from different machines, so a test has slowed only if it takes half as long again, and its
/// latest times are all above its earliest.
void judge_times(TestTimeline& test) {
  constexpr double least_ms = 10;
  auto& levels = test.levels;
  for (const auto& stretch : test.stretches) {
    if (!stretch.ms.empty()) levels.push_back(stats::median(stretch.ms));
  }
  if (test.stretches.back().ms.empty()) return;
  const auto count = std::clamp<std::ptrdiff_t>(std::ssize(levels) / 2, 1, 5);
  const std::vector<double> early(levels.begin(), levels.begin() + count),
      late(levels.end() - count, levels.end());
  test.ms = stats::median(late);
  const double before = stats::median(early);
  if (count >= 3 && before > 0 && test.ms >= std::max(1.5 * before, before + least_ms) &&
      std::ranges::min(late) > std::ranges::max(early))
    test.slowing = test.ms / before - 1;
}

class SuiteTimelines {
 public:
  SuiteTimelines(std::span<const SuiteRun> runs, const Lists& lists)
      : runs_(runs), lists_(lists), blank_(std::min(runs.size(), most_stretches)) {
    for (std::size_t at = 0; at < runs.size(); ++at) {
      blank_[stretch_of(at)].last = runs[at].run;
      ++blank_[stretch_of(at)].runs;
    }
    for (std::size_t at = 0; at < runs.size(); ++at) add_failures(at);
  }

  void follow_all(const std::string& glob) {
    std::vector<std::string_view> ids;
    for (const auto& list : runs_.back().tests->lists)
      ids.insert(ids.end(), lists_.at(list).begin(), lists_.at(list).end());
    std::erase_if(ids, [&](std::string_view id) { return !glob_match(glob, id); });
    std::ranges::sort(ids);
    for (const auto id : std::span(ids).first(std::min(ids.size(), most_timelines))) follow(id);
    for (std::size_t at = 0; at < runs_.size(); ++at) add_times(at);
    for (std::size_t at = 0; at < runs_.size(); ++at) {
      if (runs_[at].run == blank_[stretch_of(at)].last) mark_present(at);
    }
  }

  void finish(const std::string& check, std::vector<TestTimeline>& timelines) {
    for (auto& [id, each] : tests_) {
      TestTimeline& test = each.timeline;
      test.check = check;
      test.id = id;
      if (each.failing_until < runs_.size()) test.failing_since = nullptr;
      for (auto& [signature, failure] : each.failures) test.failures.push_back(std::move(failure));
      std::ranges::stable_sort(test.failures, std::greater{}, &DistinctFailure::runs);
      judge_times(test);
      timelines.push_back(std::move(test));
    }
  }

 private:
  struct Followed {
    TestTimeline timeline{};
    std::map<std::string, DistinctFailure> failures{};  ///< by signature
    std::size_t failing_until = 0;                      ///< one past the last run in which it never passed
  };

  std::size_t stretch_of(std::size_t run) const { return run * blank_.size() / runs_.size(); }

  Followed& follow(std::string_view id) {
    Followed& test = tests_[id];
    if (test.timeline.stretches.empty()) test.timeline.stretches = blank_;
    return test;
  }

  void add_failures(std::size_t at) {
    const auto& [run, tests] = runs_[at];
    for (const auto& outcome : tests->others) {
      if (outcome.failed == 0) continue;
      auto& [timeline, failures, failing_until] = follow(outcome.id);
      Stretch& stretch = timeline.stretches[stretch_of(at)];
      ++(outcome.passed > 0 ? stretch.flaky : stretch.failing);
      if (timeline.began == nullptr) timeline.began = run;
      if (outcome.passed == 0) {
        if (at == 0 || failing_until != at) timeline.failing_since = run;
        failing_until = at + 1;
      }
      const auto [known, is_new] = signatures_.try_emplace(outcome.message);
      if (is_new) known->second = testreports::signature(outcome.message);
      DistinctFailure& failure = failures[known->second];
      failure = {outcome.message, failure.runs + 1, run};
    }
  }

  void add_times(std::size_t at) {
    const Tests* tests = runs_[at].tests;
    for (std::size_t each = 0; each < tests->timed.size(); ++each) {
      if (const std::string* id = id_at(*tests, tests->timed[each], lists_))
        follow(*id).timeline.stretches[stretch_of(at)].ms.push_back(tests->ms[each]);
    }
  }

  void mark_present(std::size_t at) {
    for (const auto& list : runs_[at].tests->lists) {
      for (const auto& id : lists_.at(list)) {
        if (const auto found = tests_.find(id); found != tests_.end())
          found->second.timeline.stretches[stretch_of(at)].ran = true;
      }
    }
  }

  std::span<const SuiteRun> runs_;
  const Lists& lists_;
  std::vector<Stretch> blank_;
  std::unordered_map<std::string_view, Followed> tests_;
  std::unordered_map<std::string_view, std::string> signatures_;
};

}  // namespace

std::vector<TestTimeline> test_timelines(const Timeline& timeline, const Lists& lists,
                                         const std::vector<QuarantineEntry>& quarantine, Following following,
                                         const std::string& glob) {
  std::map<std::string, std::vector<SuiteRun>> suites;
  for (const auto& moment : timeline.moments) {
    for (const auto& check : moment.run->checks) {
      if (check.tests && !moment.superseded) suites[shown_name(check)].push_back({moment.run, &*check.tests});
    }
  }
  std::vector<TestTimeline> timelines;
  for (const auto& [check, own] : suites) {
    SuiteTimelines suite(own, lists);
    if (following == Following::all) suite.follow_all(glob);
    suite.finish(check, timelines);
  }
  for (auto& test : timelines) {
    const auto entry = std::ranges::find_if(quarantine, [&](const QuarantineEntry& each) {
      return each.check == name_in(test.check) && glob_match(each.test, test.id);
    });
    if (entry != quarantine.end()) test.quarantine = *entry;
  }
  std::ranges::sort(timelines, {}, [](const TestTimeline& test) { return std::tie(test.check, test.id); });
  return timelines;
}

}  // namespace holdfast::history

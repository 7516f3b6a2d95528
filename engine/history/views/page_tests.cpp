// The part of the history's page that is about tests.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/history/views/views.hpp"
#include "engine/report/html/parts.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::history::views {
namespace {

using namespace writers::html;
using Timelines = std::vector<TestTimeline>;

constexpr std::size_t most_failing = 300;
constexpr std::size_t most_by_time = 15;
constexpr std::size_t most_messages = 5;

std::string duration_of(double ms) { return format_duration(Seconds(std::clamp(ms, 0.0, 1e12) / 1000)); }

std::string when(const Overview& overview, const Run& run) {
  return fmt::format("{} of {}", commit_anchor(overview, run), format_date(day_of(run.committed)));
}

std::string_view state_of(const Stretch& stretch) {
  return stretch.failing > 0 ? "failed" : stretch.flaky > 0 ? "flaked" : stretch.ran ? "passed" : "absent";
}

/// Failures differ in height too, so that nothing rests on colour. Stretches without any are one bar.
std::string strip(const TestTimeline& test) {
  std::string cells;
  int width = 0, runs = 0;
  for (auto at = test.stretches.begin(); at != test.stretches.end(); ++at) {
    const std::string_view state = state_of(*at);
    const int failed = at->failing + at->flaky;
    ++width;
    runs += at->runs;
    if (failed == 0 && at + 1 != test.stretches.end() && state_of(at[1]) == state) continue;
    const std::string commit = short_commit(at->last->commit);
    cells += fmt::format(R"(<i class="{}" style="--width:{}" title="{}"></i>)", state, width,
                         runs == 1    ? fmt::format("{} at {}", state, commit)
                         : failed > 0 ? fmt::format("failed in {} of {} runs up to {}", failed, runs, commit)
                                      : fmt::format("{} in {} runs up to {}", state, runs, commit));
    width = runs = 0;
  }
  return tag("span", "strip", cells);
}

std::string time_of(const TestTimeline& test) {
  return test.ms <= 0 ? "" : sparkline(test.levels) + " " + duration_of(test.ms);
}

std::string name_of(const TestTimeline& test, const std::string& remarks) {
  return fmt::format(R"(<span>{}<br><span class="muted">{}{}</span></span>)",
                     tag("code", "", text(test.id, 400)), text(test.check, 200), remarks);
}

std::string failing_test(const Overview& overview, const TestTimeline& test, const TestRecord& record) {
  std::string remarks = fmt::format(" · failed {} of {}", record.failed, record.failed + record.passed);
  if (record.wasted_ms > 0) remarks += " · wasted " + duration_of(record.wasted_ms);
  if (test.failing_since != nullptr)
    remarks +=
        " · " + tag("b", "moved worse", "always fails") + " since " + when(overview, *test.failing_since);
  std::string details = test.began == test.failing_since
                            ? ""
                            : tag("p", "", "It first failed at " + when(overview, *test.began) + ".");
  if (const auto& entry = test.quarantine) {
    remarks += " · " + tag("b", "moved other", quarantine_of(test)) +
               (entry->owner.empty() ? "" : " · " + text(entry->owner, 100));
    details += tag("p", "", "Its quarantine says: " + text(entry->reason, 400));
  }
  for (const auto& [message, runs, last] : writers::wording::first_of(test.failures, most_messages)) {
    const std::string seen = fmt::format("in {}, last at {}", plural(runs, "run"), when(overview, *last));
    details += tag("p", "", tag("code", "", text(message, 400)) + "<br>" + tag("span", "muted", seen));
  }
  if (test.failures.size() > most_messages)
    details += tag("p", "muted", "and " + plural(test.failures.size() - most_messages, "rarer failure"));
  return fmt::format(
      R"(<details {}><summary class="test">{}{}<span class="took">{}</span></summary>{}</details>)"
      "\n",
      findable(test.check, test.id), name_of(test, remarks), strip(test), time_of(test),
      tag("div", "story", details));
}

/// Those that fail now come first, and then those that waste the most time.
std::string failing_tests(const Overview& overview, const Timelines& timelines) {
  std::map<std::pair<std::string_view, std::string_view>, const TestTimeline*> failed;
  for (const auto& test : timelines) {
    if (test.began != nullptr) failed[{test.check, test.id}] = &test;
  }
  std::vector<std::pair<const TestTimeline*, const TestRecord*>> listed;
  for (const auto& record : overview.tests) {
    if (const auto found = failed.find({record.check, record.id}); found != failed.end())
      listed.emplace_back(found->second, &record);
  }
  if (listed.empty()) return "";
  std::stable_partition(listed.begin(), listed.end(),
                        [](const auto& each) { return each.first->failing_since != nullptr; });
  std::string rows;
  for (std::size_t at = 0; at < std::min(listed.size(), most_failing); ++at)
    rows += failing_test(overview, *listed[at].first, *listed[at].second);
  return R"(<h2>Failing and flaky tests</h2><p class="muted">The newest commit is on the right. A short bar passed, a middling one )"
         R"(failed and then passed, and a tall one never passed. Open a test to see its failures.</p>)" +
         tag("div", "card tests", rows) + left_out(listed.size(), most_failing);
}

std::string row_of(const TestTimeline& test) {
  const std::string slowing =
      test.slowing > 0 ? " · " + tag("b", "moved worse", percent(test.slowing) + " slower") : "";
  return fmt::format(R"(<div class="test" {}>{}{}<span class="took">{}</span></div>)"
                     "\n",
                     findable(test.check, test.id), name_of(test, slowing), strip(test), time_of(test));
}

/// Each check keeps its own first ones, so that the switch always has some to show.
std::string ranked(const Timelines& timelines, std::string_view title, double TestTimeline::*figure) {
  std::vector<const TestTimeline*> tests;
  for (const auto& test : timelines) {
    if (test.*figure > 0) tests.push_back(&test);
  }
  std::ranges::stable_sort(tests, std::greater{}, figure);
  std::map<std::string_view, std::size_t> shown;
  std::string rows;
  for (const auto* test : tests) {
    if (++shown[test->check] <= most_by_time) rows += row_of(*test);
  }
  return rows.empty() ? "" : tag("h2", "", title) + tag("div", "card tests", rows);
}

std::string steady_tests(const Timelines& timelines) {
  std::string rows;
  std::size_t count = 0;
  for (const auto& test : timelines) {
    if (test.began == nullptr && test.stretches.back().ran && ++count <= most_timelines) rows += row_of(test);
  }
  if (rows.empty()) return "";
  return tag("h2", "", "Tests that have never failed") + tag("div", "card tests", rows) +
         (count >= most_timelines
              ? tag("p", "muted", fmt::format("Only the first {} are shown.", most_timelines))
              : "");
}

}  // namespace

std::string tests_sections(const Overview& overview) {
  const Timelines timelines = overview.timelines(Following::all);
  return failing_tests(overview, timelines) + ranked(timelines, "Tests that slowed", &TestTimeline::slowing) +
         ranked(timelines, "The slowest tests", &TestTimeline::ms) + steady_tests(timelines);
}

}  // namespace holdfast::history::views

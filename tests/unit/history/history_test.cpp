#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/history/sources.hpp"
#include "engine/history/thinning.hpp"
#include "engine/history/trends/overview.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::history;

namespace {

constexpr Time one_day = 86'400, first_day = 20'000 * one_day;

std::string commit_of(int number) { return fmt::format("{:040x}", number + 1); }

report::Number measured(double value, std::optional<double> change = {}, const std::string& name = "parse",
                        const std::string& unit = "ms") {
  report::Number number{.name = name, .unit = unit, .median = value};
  if (change)
    number.comparison = {.base_median = value / (1 + *change),
                         .change = *change,
                         .low = *change - 0.01,
                         .high = *change + 0.01};
  return number;
}

report::Test tested(const std::string& id, int passed, int failed,
                    const std::string& message = "late by 3 ms") {
  return {.id = id,
          .passed = passed,
          .failed = failed,
          .message = failed > 0 ? message : "",
          .retry_ms = 1000.0 * failed};
}

/// Commit N is made on day N, and follows commit N - 1 unless it is told otherwise.
struct Story {
  Run& add(int commit, report::CheckResult check, std::optional<int> base = {}, int cores = 2) {
    check.name = "c";
    const report::Report report{.command = "check",
                                .git = GitState{.commit = commit_of(commit), .dirty = false},
                                .machine = {.cores = cores},
                                .base = commit_of(base.value_or(commit - 1)),
                                .checks = {check},
                                .time = first_day + static_cast<Time>(commit) * one_day};
    Run run = *summarise(report, history.lists);
    run.parents = {run.base};
    run.committed = run.time;
    run.on_default_branch = true;
    Run& stored = history.runs.emplace_back(*read_run(write_run(run)));
    stored.id = run.id;
    return stored;
  }
  Overview overview(const Settings& settings = {},
                    const std::vector<QuarantineEntry>& quarantine = {}) const {
    return overview_of(history, {}, settings, {}, quarantine);
  }
  /// Rounded, of the only series.
  std::vector<long> trend() const {
    const Overview all = overview();
    REQUIRE(all.series.size() == 1);
    std::vector<long> levels;
    for (const auto& point : all.series[0].points) levels.push_back(std::lround(point.trend));
    return levels;
  }
  bool knows(const std::string& id, int day) const {
    return known_flakes(history, std::vector(history.runs.size(), true),
                        day_of(first_day + static_cast<Time>(day) * one_day),
                        [](const CheckRun&) { return true; })
        .contains(id);
  }

  History history;
};

using Levels = std::vector<long>;

}  // namespace

TEST_CASE("ratios are chained, so another machine is no change and a slowdown is", "[history]") {
  Story story;
  for (int commit = 1; commit <= 12; ++commit)
    story.add(
        commit,
        {.numbers = {measured((commit < 4 ? 100 : 300) * (commit < 9 ? 1 : 1.1), commit == 9 ? 0.1 : 0)}});
  CHECK(story.trend() == Levels{100, 100, 100, 100, 100, 100, 100, 100, 110, 110, 110, 110});
  const Series series = story.overview().series.at(0);
  REQUIRE(series.changes.size() == 1);
  CHECK(series.changes[0].after == 8);
  CHECK(series.changes[0].change == Approx(0.1));
  CHECK(series.points[8].value == Approx(330));
}

TEST_CASE("a ratio counts once, however its runs share commits and bases", "[history]") {
  Story reruns, fixed_base;
  for (const int commit : {1, 2, 2, 3, 5, 5}) reruns.add(commit, {.numbers = {measured(100, 0.1)}});
  CHECK(reruns.trend() == Levels{100, 110, 110, 121, 133, 133});
  for (const int commit : {1, 2, 3}) fixed_base.add(commit, {.numbers = {measured(100, 0.1)}}, 0);
  CHECK(fixed_base.trend() == Levels{100, 100, 100});
}

TEST_CASE("a number that is not paired follows its own kind of machine", "[history]") {
  Story story;
  for (int commit = 1; commit <= 6; ++commit)
    story.add(commit, {.numbers = {measured((commit % 2 == 1 ? 100 : 400) * (commit < 5 ? 1 : 1.5))}}, {},
              commit % 2);
  CHECK(story.trend() == Levels{100, 100, 100, 100, 150, 150});
}

TEST_CASE("points follow the commits, whatever their dates and the order of adding", "[history]") {
  Random random(7);
  for (int round = 0; round < 50; ++round) {
    Story story;
    for (int commit = 1; commit <= 9; ++commit)
      story.add(commit, {.numbers = {measured(commit)}}).committed = random.below(5);
    random.shuffle(story.history.runs);
    REQUIRE(story.trend() == Levels{1, 2, 3, 4, 5, 6, 7, 8, 9});
  }
}

TEST_CASE("a step in commits that were rebased is found once", "[history]") {
  Story story;
  for (int commit = 1; commit <= 10; ++commit)
    story.add(commit, {.numbers = {measured(100, commit == 9 ? 0.2 : 0)}});
  story.add(11, {.numbers = {measured(100, 0)}}, 7);
  story.add(12, {.numbers = {measured(100, 0.2)}});
  const Series series = story.overview().series.at(0);
  REQUIRE(series.changes.size() == 1);
  CHECK(series.changes[0].after == 11);
}

TEST_CASE("a merged branch's step is found once, at the merge", "[history]") {
  Story story;
  for (int commit = 1; commit <= 6; ++commit) story.add(commit, {.numbers = {measured(100, 0)}});
  story.add(7, {.numbers = {measured(130, 0.3)}});
  story.add(8, {.numbers = {measured(100, 0)}}, 6);
  story.add(9, {.numbers = {measured(130, 0.3)}}).parents.push_back(commit_of(7));
  const Series series = story.overview().series.at(0);
  REQUIRE(series.changes.size() == 1);
  CHECK(series.changes[0].after == 8);
}

TEST_CASE("machines that both measure each commit have a series each", "[history]") {
  Story story;
  for (int commit = 1; commit <= 8; ++commit) {
    story.add(commit, {.numbers = {measured(commit < 5 ? 100 : 130)}}, {}, 2);
    story.add(commit, {.numbers = {measured(50)}}, {}, 8);
  }
  const auto all = story.overview().series;
  REQUIRE(all.size() == 2);
  CHECK(all[0].overall == Approx(0.3));
  CHECK(all[1].overall == 0);
}

TEST_CASE("a zero leaves a series' other changes as they are", "[history]") {
  Story story;
  for (int commit = 1; commit <= 16; ++commit)
    story.add(
        commit,
        {.numbers = {measured(std::array{0, 10, 20, 1000, 1000}.at(static_cast<std::size_t>(commit / 4)))}});
  const auto changes = story.overview().series.at(0).changes;
  REQUIRE(changes.size() == 3);
  CHECK(changes[1].change == Approx(1));
  CHECK(changes[2].change == Approx(49));
}

TEST_CASE("a series outlives a new name and a new unit, and no other number takes its past", "[history]") {
  const auto series_after = [](const report::Number& last, const Settings& settings = {}) {
    Story story;
    story.add(1, {.numbers = {measured(2000, {}, "old", "us")}});
    story.add(2, {.numbers = {last}});
    return story.overview(settings).series;
  };
  CHECK(series_after(measured(2, {}, "old", "ms")).at(0).points.at(0).value == 2);
  CHECK(series_after(measured(2, {}, "old", "MB/s")).size() == 2);
  CHECK(series_after(measured(2.1, {}, "new", "ms")).at(0).former_names == std::vector<std::string>{"old"});
  CHECK(series_after(measured(9, {}, "new", "ms")).size() == 2);
  CHECK(series_after(measured(9, {}, "new", "ms"), {.renamed = {{"old", "new"}}}).size() == 1);
}

TEST_CASE("thinning keeps recent runs, the trend and its change points", "[history]") {
  Story story;
  Random random(9);
  for (int commit = 1; commit <= 200; ++commit)
    story.add(commit,
              {.numbers = {measured(1000, commit == 60 ? 0.2 : 0.001 + 0.004 * (random.uniform() - 0.5))}});
  const long last_level = story.trend().back();
  for (const int cutoff : {100, 180}) {
    const Thinning thinning =
        thin_out(story.history, {}, {}, first_day + static_cast<Time>(cutoff) * one_day, day_of(first_day));
    auto& runs = story.history.runs;
    for (const auto& run : thinning.removed)
      std::erase_if(runs, [&](const Run& each) { return each.id == run.id; });
    for (const auto& run : thinning.rewritten) *std::ranges::find(runs, run.id, &Run::id) = run;
    CHECK(std::ssize(runs) >= 200 - cutoff + cutoff / 7);
    CHECK(std::ssize(runs) <= 200 - cutoff + cutoff / 7 + 6);
    CHECK(story.trend().back() == last_level);
    const Overview overview = story.overview();
    REQUIRE(overview.series.at(0).changes.size() == 1);
    CHECK(overview.run_of(overview.series[0].points[overview.series[0].changes[0].after]).commit ==
          commit_of(60));
  }
}

TEST_CASE("thinning makes no steps of a slow rise, and does not hide it", "[history]") {
  for (const bool is_paired : {true, false}) {
    Story story;
    Random random(10);
    for (int commit = 1; commit <= 120; ++commit) {
      const double noise = 0.004 * (random.uniform() - 0.5);
      story.add(commit, {.numbers = {measured(std::pow(1.01, commit) * (1 + noise),
                                              is_paired ? std::optional(0.01 + noise) : std::nullopt)}});
    }
    const Thinning thinning = thin_out(story.history, {}, {}, first_day + 110 * one_day, day_of(first_day));
    for (const auto& run : thinning.removed)
      std::erase_if(story.history.runs, [&](const Run& each) { return each.id == run.id; });
    for (const auto& run : thinning.rewritten) *std::ranges::find(story.history.runs, run.id, &Run::id) = run;
    const Series series = story.overview().series.at(0);
    CHECK(series.changes.empty());
    CHECK(series.overall == Approx(std::pow(1.01, 119) - 1).epsilon(0.1));
  }
}

TEST_CASE("thinning keeps the run in which a known flake always failed", "[history]") {
  Story story;
  story.add(1, {.tests = {tested("a", 0, 4)}});
  CHECK(thin_out(story.history, {}, {}, first_day + 9 * one_day, day_of(first_day + 9 * one_day))
            .removed.empty());
  CHECK(thin_out(story.history, {}, {}, first_day + 9 * one_day, day_of(first_day + 40 * one_day))
            .removed.size() == 1);
}

TEST_CASE("a flake is known for 30 days, from the default branch, and not once it always fails",
          "[history]") {
  Story story;
  story.add(1, {.tests = {tested("flaky", 3, 1), tested("broken", 0, 4), tested("fine", 1, 0),
                          tested("later", 3, 1)}});
  story.add(2, {.tests = {tested("later", 0, 4)}});
  story.add(3, {.tests = {tested("elsewhere", 3, 1)}}).on_default_branch = false;
  story.add(4, {.findings = {{.rule = "order-dependent-test", .subject = "victim"}},
                .tests = {tested("victim", 20, 4)}});
  CHECK(story.knows("flaky", 31));
  CHECK(!story.knows("flaky", 32));
  for (const char* id : {"broken", "fine", "later", "elsewhere", "victim"}) CHECK(!story.knows(id, 5));
  story.history.problems.emplace_back("an entry is damaged");
  CHECK(!story.knows("flaky", 5));
}

TEST_CASE("tests are counted as their reports had them", "[history]") {
  Random random(12);
  Story story;
  std::map<std::string, std::array<std::int64_t, 3>> expected;
  for (int commit = 1; commit <= 30; ++commit) {
    report::CheckResult check;
    for (int test = 0; test < 300; ++test) {
      if (random.below(20) == 0) continue;
      const int passed = random.below(30) == 0 ? 7 : 1 + commit % 2, failed = random.below(60) == 0 ? 2 : 0;
      auto& [passes, failures, since] =
          expected[check.tests.emplace_back(tested(fmt::format("t{}", test), passed, failed)).id];
      passes += passed;
      failures += failed;
      since = failed > 0 ? 0 : since + passed;
    }
    story.add(commit, check);
  }
  const Overview overview = story.overview();
  REQUIRE(overview.tests.size() == expected.size());
  for (const auto& test : overview.tests)
    REQUIRE(std::array{test.passed, test.failed, test.passed_since_failure} == expected[test.id]);
  CHECK(std::ranges::is_sorted(overview.tests, std::greater{}, &TestRecord::wasted_ms));
}

TEST_CASE("a quarantine entry can go once passes bound its test's rate", "[history]") {
  const auto releasable = [](int passes) {
    Story story;
    story.add(1, {.tests = {tested("a", 100, 1)}});
    story.add(2, {.tests = {tested("a", passes, 0)}});
    return story.overview({}, {{"c", "a*"}, {"c", "unknown"}}).releasable.size();
  };
  CHECK(releasable(59) == 1);
  CHECK(releasable(58) == 0);
}

TEST_CASE("a damaged run or data.js is refused, or else read whole", "[history]") {
  Story story;
  const std::string run =
      write_run(story.add(1, {.numbers = {measured(2, 0.1)}, .tests = {tested("a", 1, 1)}}));
  const std::string data =
      R"(window.BENCHMARK_DATA = {"entries": {"S": [{"commit": {"id": "abcdef12", "timestamp": )"
      R"("2020-01-02T09:00:00+09:00"}, "date": 1600000000000, "benches": [{"name": "a", "value": "2", "unit": "ms"}]}]}})";
  CHECK(read_benchmark_action(data, "").runs.at(0).committed == 1'577'923'200);
  Random random(13);
  const auto damaged = [&](std::string text) {
    const std::array pieces{"", "null", "-1", "[]", "{}", "\"", "1e999", "\xff"};
    return text.replace(random.below(text.size()), random.below(6), pieces.at(random.below(pieces.size())));
  };
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    const auto read = read_run(damaged(run));
    REQUIRE((read ? write_run(*read_run(write_run(*read))) == write_run(*read)
                  : read.error().starts_with("is damaged") || contains(read.error(), "newer")));
    try {
      const History found = read_benchmark_action(damaged(data), "");
      for (const auto& each : found.runs) REQUIRE(fits_lists(each, found.lists));
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

#include "engine/base/json.hpp"

#include <cmath>

#include <fmt/compile.h>

#include "engine/history/views/views.hpp"

namespace holdfast::history::views {
namespace {

/// Without its closing brace, so that more keys can follow.
std::string open_object(const Json& object) {
  std::string text = dump_json(object, -1);
  text.pop_back();
  return text;
}

std::string series_text(const Overview& overview, const Series& series) {
  Json changes = Json::array();
  for (const auto& change : series.changes) {
    changes.push_back({{"commit", overview.run_of(series.points[change.after]).commit},
                       {"change", change.change},
                       {"previous", overview.run_of(series.points[change.before]).commit}});
  }
  const Json better = series.better == numbers::Better::unknown
                          ? Json()
                          : Json(series.better == numbers::Better::lower ? "lower" : "higher");
  std::string text = open_object({{"check", series.check},
                                  {"name", series.name},
                                  {"unit", series.unit},
                                  {"better", better},
                                  {"machine", series.machine.empty() ? Json() : Json(series.machine)},
                                  {"former_names", series.former_names},
                                  {"overall", series.overall},
                                  {"changes", changes}});
  // Millions of points would take seconds as Json values. A commit's id needs no escaping.
  fmt::memory_buffer points;
  for (const auto& point : series.points) {
    const auto finite = [](auto number) { return std::isfinite(number) ? number : 0; };
    fmt::format_to(fmt::appender(points), FMT_COMPILE(R"({}{{"commit":"{}","value":{},"trend":{}{}}})"),
                   points.size() == 0 ? "" : ",", overview.run_of(point).commit, finite(point.value),
                   finite(static_cast<float>(point.trend)),
                   overview.timeline.moments[point.moment].superseded ? R"(,"superseded":true)" : "");
  }
  return text.append(R"(,"points":[)").append(points.data(), points.size()).append("]}");
}

}  // namespace

void json(const Overview& overview, const std::function<void(std::string_view)>& write) {
  Json tests = Json::array(), releasable = Json::array();
  for (const auto& test : overview.tests) {
    tests.push_back(
        {{"check", test.check},
         {"id", test.id},
         {"passed", test.passed},
         {"failed", test.failed},
         {"first_seen", format_date(day_of(test.first_seen))},
         {"last_failed",
          test.last_failure != nullptr ? Json(format_date(day_of(test.last_failure->time))) : Json()},
         {"flaky_runs", test.flaky_runs},
         {"wasted_ms", test.wasted_ms}});
  }
  Json failing = Json::array();
  for (const auto& test : overview.timelines(Following::failures)) {
    if (test.failing_since != nullptr)
      failing.push_back({{"check", test.check}, {"id", test.id}, {"since", test.failing_since->commit}});
  }
  for (const auto& [entry, passes] : overview.releasable)
    releasable.push_back({{"check", entry.check}, {"test", entry.test}, {"passes", passes}});
  write(open_object({{"schema", 1},
                     {"problems", overview.problems},
                     {"releasable", releasable},
                     {"failing", failing},
                     {"tests", tests}}) +
        R"(,"series":[)");
  for (const auto& series : overview.series)
    write((&series == overview.series.data() ? "\n" : ",\n") + series_text(overview, series));
  write("]}\n");
}

}  // namespace holdfast::history::views

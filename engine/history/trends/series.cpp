#include "engine/history/trends/series.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

namespace holdfast::history {
namespace {

using numbers::Better;

float cell(const std::vector<double>& column, std::size_t index) {
  return column.empty() ? NAN : static_cast<float>(column[index]);
}

/// Reads the runs from the newest back, so that a series has its latest name and unit.
class Gatherer {
 public:
  Gatherer(const Lists& lists, const Settings& settings) : lists_(lists), settings_(settings) {}

  void add(std::uint32_t moment, std::uint32_t place, const std::string& check, const Numbers& numbers) {
    const auto [layout, is_new] =
        layouts_.try_emplace(numbers.names + numbers.units + numbers.better + check);
    // Imported rows may share a name, as JMH's do that differ in their parameters.
    std::map<std::pair<std::string_view, std::string_view>, int> namesakes;
    for (std::size_t index = 0; is_new && index < numbers.values.size(); ++index) {
      const std::string &name = lists_.at(numbers.names)[index], &unit = lists_.at(numbers.units)[index];
      const int rank = ++namesakes[{name, unit}];
      layout->second.push_back(column_for(check, rank == 1 ? name : name + "#" + std::to_string(rank), unit,
                                          lists_.at(numbers.better)[index]));
    }
    for (auto index = static_cast<std::uint32_t>(numbers.values.size()); index-- > 0;) {
      if (!std::isfinite(numbers.values[index])) continue;
      const auto [series, scale] = layout->second[index];
      const float carried = cell(numbers.carried, index);
      all_[series].points.push_back({.moment = moment,
                                     .check = place,
                                     .column = index,
                                     .value = numbers.values[index] * scale,
                                     .ratio = cell(numbers.ratios, index),
                                     .margin = cell(numbers.margins, index),
                                     .carried = carried > 0 && std::isfinite(carried) ? carried : 1,
                                     .pairs = numbers.pairs.empty() ? 0 : numbers.pairs[index]});
    }
  }

  std::vector<Series> take() {
    std::erase_if(all_, [](const Series& series) { return series.points.empty(); });
    for (auto& series : all_) {
      std::ranges::reverse(series.points);
      if (series.better == Better::unknown) series.better = numbers::better_by_unit(series.unit);
    }
    return std::move(all_);
  }

 private:
  struct Column {
    std::size_t series = 0;
    double scale = 1;
  };

  std::string latest_name(std::string name) const {
    for (std::size_t hops = 0; hops < settings_.renamed.size() && settings_.renamed.contains(name); ++hops)
      name = settings_.renamed.at(name);
    return name;
  }

  /// A unit that measures something else starts another series of the same name.
  Column column_for(const std::string& check, const std::string& given_name, const std::string& unit,
                    const std::string& better) {
    const std::string name = latest_name(given_name);
    auto& namesakes = by_name_[{check, name}];
    auto same = std::ranges::find_if(namesakes, [&](std::size_t index) {
      return numbers::convert(1, unit, all_[index].unit).has_value();
    });
    if (same == namesakes.end()) {
      same = namesakes.insert(same, all_.size());
      all_.push_back({.check = check, .name = name, .unit = unit});
    }
    Series& series = all_[*same];
    if (series.better == Better::unknown && !better.empty())
      series.better = better == "higher" ? Better::higher : Better::lower;
    if (name != given_name && std::ranges::count(series.former_names, given_name) == 0)
      series.former_names.push_back(given_name);
    return {*same, numbers::convert(1, unit, series.unit).value_or(1)};
  }

  const Lists& lists_;
  const Settings& settings_;
  std::vector<Series> all_;
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> by_name_;
  std::unordered_map<std::string, std::vector<Column>> layouts_;
};

/// Where one number ends, and in its check's next run just one other starts near the same value.
void join_renamed(std::vector<Series>& all) {
  struct Turn {
    std::vector<Series*> ending{};
    std::vector<Series*> starting{};
  };
  std::map<std::string_view, std::map<std::uint32_t, Turn>> turns;
  std::map<std::string_view, std::vector<bool>> has_run;
  for (auto& series : all) {
    turns[series.check][series.points.front().moment].starting.push_back(&series);
    turns[series.check][series.points.back().moment].ending.push_back(&series);
    auto& moments = has_run[series.check];
    moments.resize(std::max<std::size_t>(moments.size(), series.points.back().moment + 1));
    for (const auto& point : series.points) moments[point.moment] = true;
  }
  for (auto& [check, by_moment] : turns) {
    const auto& moments = has_run[check];
    for (const auto& [moment, turn] : by_moment) {
      const auto following = std::find(moments.begin() + moment + 1, moments.end(), true) - moments.begin();
      const auto next = by_moment.find(static_cast<std::uint32_t>(following));
      if (turn.ending.size() != 1 || next == by_moment.end() || next->second.starting.size() != 1) continue;
      Series &old = *turn.ending[0], &renamed = *next->second.starting[0];
      const auto scale = numbers::convert(1, old.unit, renamed.unit);
      const double last = old.points.back().value * scale.value_or(0), first = renamed.points.front().value;
      if (!scale || std::abs(first - last) > 0.2 * std::abs(last)) continue;
      for (auto& point : old.points) point.value *= *scale;
      renamed.points.insert(renamed.points.begin(), old.points.begin(), old.points.end());
      renamed.former_names.push_back(old.name);
      renamed.former_names.insert(renamed.former_names.end(), old.former_names.begin(),
                                  old.former_names.end());
      old.points.clear();
    }
  }
  std::erase_if(all, [](const Series& series) { return series.points.empty(); });
}

/// Where most commits are measured on several kinds of machine, each kind has a course of its own.
std::vector<Series> split_by_machine(const Timeline& timeline, Series series) {
  std::size_t commits = 1, changes_of_machine = 0;
  for (std::size_t index = 1; index < series.points.size(); ++index) {
    const Moment& before = timeline.moments[series.points[index - 1].moment];
    const Moment& now = timeline.moments[series.points[index].moment];
    commits += before.commit == now.commit ? 0 : 1;
    changes_of_machine += before.commit == now.commit && before.run->machine != now.run->machine ? 1 : 0;
  }
  std::vector<Series> parts;
  if (2 * changes_of_machine <= commits) {
    parts.push_back(std::move(series));
    return parts;
  }
  for (const auto& point : std::exchange(series.points, {})) {
    const std::string& machine = timeline.moments[point.moment].run->machine;
    const auto part = std::ranges::find(parts, machine, &Series::machine);
    Series& own = part != parts.end() ? *part : parts.emplace_back(series);
    own.machine = machine;
    own.points.push_back(point);
  }
  return parts;
}

/// The last of the points before `index` that is of its base or from before that; none if there is none.
std::optional<std::uint32_t> point_of_base(const Timeline& timeline, const std::vector<Point>& points,
                                           std::uint32_t index) {
  const Moment& own = timeline.moments[points[index].moment];
  while (index-- > 0) {
    const Moment& moment = timeline.moments[points[index].moment];
    if (points[index].moment >= own.up_to_base) {
      index = static_cast<std::uint32_t>(
          std::ranges::lower_bound(points, own.up_to_base, {}, &Point::moment) - points.begin());
    } else if (!moment.superseded || moment.run->commit == own.run->base) {
      return index;
    }
  }
  return std::nullopt;
}

/// A paired point follows its base, and any other the last point from its own kind of machine. Where there is
/// no such point, the one before stands in for it.
void chain(const Timeline& timeline, Series& series) {
  std::map<std::string_view, std::uint32_t> by_machine;
  auto& points = series.points;
  const bool is_chained = is_positive(series);
  for (std::uint32_t index = 0; index < points.size(); ++index) {
    Point& point = points[index];
    const auto [on_machine, is_new_machine] =
        by_machine.try_emplace(timeline.moments[point.moment].run->machine, index);
    double step = 1;
    if (point.is_paired()) {
      const auto base = point_of_base(timeline, points, index);
      point.from = base.value_or(0);
      // Before the first point there is only that one's own base.
      step = double{point.ratio} * point.carried / (!base && points[0].is_paired() ? points[0].ratio : 1);
    } else {
      point.from = is_new_machine ? std::max(index, 1U) - 1 : on_machine->second;
      step = is_new_machine ? 1 : point.value / points[point.from].value;
    }
    point.trend = is_chained && index > 0 ? points[point.from].trend * step : point.value;
    on_machine->second = index;
  }
  series.is_paired = is_chained && 2 * std::ranges::count_if(points, &Point::is_paired) >= std::ssize(points);
}

}  // namespace

bool is_positive(const Series& series) {
  return std::ranges::all_of(series.points, [](const Point& point) { return point.value > 0; });
}

std::vector<Series> series_in(const Timeline& timeline, const Lists& lists, const Settings& settings) {
  Gatherer gatherer(lists, settings);
  for (auto moment = static_cast<std::uint32_t>(timeline.moments.size()); moment-- > 0;) {
    const Run& run = *timeline.moments[moment].run;
    for (std::uint32_t place = 0; place < run.checks.size(); ++place) {
      if (const auto& numbers = run.checks[place].numbers)
        gatherer.add(moment, place, shown_name(run.checks[place]), *numbers);
    }
  }
  std::vector<Series> joined = gatherer.take(), all;
  join_renamed(joined);
  for (auto& series : joined) {
    for (auto& part : split_by_machine(timeline, std::move(series)))
      chain(timeline, all.emplace_back(std::move(part)));
  }
  return all;
}

}  // namespace holdfast::history

#include "engine/history/series.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/stats/change_points.hpp"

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
    for (std::size_t index = 0; is_new && index < numbers.values.size(); ++index) {
      layout->second.push_back(column_for(check, lists_.at(numbers.names)[index],
                                          lists_.at(numbers.units)[index], lists_.at(numbers.better)[index]));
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

bool has_ratios(const Series& series) {
  return std::ranges::all_of(series.points, [](const Point& point) { return point.value > 0; });
}

/// A paired point follows its base, and any other the last point from its own kind of machine. Where there is
/// no such point, the one before stands in for it.
void chain(const Timeline& timeline, const std::vector<std::uint32_t>& machine_at, Series& series) {
  constexpr auto unseen = static_cast<std::uint32_t>(-1);
  std::vector<std::uint32_t> by_commit(timeline.commits, unseen);
  std::map<std::uint32_t, std::uint32_t> by_machine;
  auto& points = series.points;
  const bool is_chained = has_ratios(series);
  std::uint32_t previous = 0, first_base = unseen;
  std::size_t paired = 0;
  for (std::uint32_t index = 0; index < points.size(); ++index) {
    Point& point = points[index];
    const Moment& moment = timeline.moments[point.moment];
    const auto [on_machine, is_new_machine] = by_machine.try_emplace(machine_at[point.moment], index);
    double step = 1;
    if (point.ratio > 0 && std::isfinite(point.ratio)) {
      ++paired;
      if (index == 0) first_base = moment.base;
      if (by_commit[moment.base] == unseen) by_commit[moment.base] = previous;
      point.from = by_commit[moment.base];
      // The first point stands in for its own base too.
      step = moment.base == first_base && point.from == 0 ? point.ratio / points[0].ratio : point.ratio;
    } else {
      point.from = is_new_machine ? previous : on_machine->second;
      step = is_new_machine ? 1 : point.value / points[point.from].value;
    }
    point.trend = is_chained && index > 0 ? points[point.from].trend * step * point.carried : point.value;
    by_commit[moment.commit] = on_machine->second = index;
    if (!moment.superseded) previous = index;
  }
  series.is_paired = is_chained && 2 * paired >= points.size();
}

}  // namespace

std::vector<Series> series_in(const Timeline& timeline, const Lists& lists, const Settings& settings) {
  Gatherer gatherer(lists, settings);
  std::map<std::string_view, std::uint32_t> machines;
  std::vector<std::uint32_t> machine_at(timeline.moments.size());
  for (auto moment = static_cast<std::uint32_t>(timeline.moments.size()); moment-- > 0;) {
    const Run& run = *timeline.moments[moment].run;
    machine_at[moment] = machines.try_emplace(run.machine, machines.size()).first->second;
    for (std::uint32_t place = 0; place < run.checks.size(); ++place) {
      if (const auto& numbers = run.checks[place].numbers)
        gatherer.add(moment, place, run.checks[place].name, *numbers);
    }
  }
  std::vector<Series> all = gatherer.take();
  join_renamed(all);
  for (auto& series : all) chain(timeline, machine_at, series);
  return all;
}

void find_changes(const Timeline& timeline, Series& series) {
  auto& points = series.points;
  const bool in_ratios = has_ratios(series);
  double largest = 0, carried = 0;
  for (const auto& point : points) largest = std::max(largest, std::abs(point.value));
  std::vector<std::size_t> places;
  std::vector<double> levels;
  std::vector<stats::Precision> precisions;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    if (timeline.moments[point.moment].superseded) continue;
    // What pruned runs added up to was no step, or they would have been kept.
    if (point.carried != 1 && index > 0) carried += std::log(point.carried);
    const double level = in_ratios     ? std::log(point.trend) - carried
                         : largest > 0 ? point.value / largest
                                       : 0;
    if (!std::isfinite(level)) continue;
    places.push_back(index);
    levels.push_back(level);
    precisions.push_back({point.margin, point.pairs});
  }
  const auto found = stats::find_steps(levels, precisions, series.is_paired);
  const auto as_change = [&](double size) {
    return (in_ratios ? std::expm1(size) : size) * (series.better == Better::higher ? -1 : 1);
  };
  const auto commit_at = [&](std::size_t place) { return timeline.moments[points[place].moment].commit; };
  double stepped = 0;
  for (const auto& step : found.steps) {
    // Between two runs of one commit, only the machine can have changed.
    if (commit_at(places[step.at - 1]) == commit_at(places[step.at])) continue;
    series.changes.push_back({places[step.at - 1], places[step.at], as_change(step.size)});
    stepped += step.size;
  }
  const double moved = found.has_moved ? found.overall + carried : stepped;
  series.overall = std::abs(moved) < 0.01 ? 0 : as_change(moved);
  for (auto& point : points) {
    if (!(point.margin > 0)) point.margin = static_cast<float>(in_ratios ? 1.5 * found.noise : 0);
  }
}

}  // namespace holdfast::history

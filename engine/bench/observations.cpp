#include "engine/bench/observations.hpp"

#include <algorithm>
#include <cmath>

namespace holdfast::checks::bench {

std::size_t Side::place_of(const numbers::Reading& reading, std::size_t benchmark) {
  if (reading.benchmark.empty() && has_identity(reading.identity))
    return by_name_.at(name_by_identity_.at(reading.identity));
  const auto [entry, is_new] = by_name_.try_emplace(reading.name, series_.size());
  if (is_new)
    series_.push_back(
        {.first = reading, .first_missed = runs_of_[benchmark] == 0 ? 0 : 1, .benchmark = benchmark});
  if (is_new && !reading.identity.empty()) name_by_identity_.try_emplace(reading.identity, reading.name);
  return entry->second;
}

void Side::add(const numbers::Reading& reading, std::size_t benchmark, std::optional<double> cpu_time) {
  const std::size_t place = place_of(reading, benchmark);
  Series& series = series_[place];
  const auto in_its_unit = [&](double value) {
    return reading.unit == series.unit() ? value : numbers::convert(value, reading.unit, series.unit());
  };
  const auto value = in_its_unit(reading.value);
  if (!value || !std::isfinite(*value)) return;
  series.values.push_back(*value);
  series.ambiguity = std::max(series.ambiguity, reading.ambiguity);
  series.last_digits_differ |= reading.long_digits != series.first.long_digits;
  series.steps.push_back(in_its_unit(reading.step).value_or(0));
  if (cpu_time) series.cpu_times.push_back(in_its_unit(*cpu_time).value_or(0));
}

void Side::add_full_value(const numbers::Reading& reading) {
  const auto place = by_name_.find(reading.name);
  if (place == by_name_.end()) return;
  Series& series = series_[place->second];
  if (const auto value = numbers::convert(reading.value, reading.unit, series.unit()))
    series.full_values.push_back(*value);
}

void Side::end_run(std::size_t benchmark) {
  ++runs_;
  const std::size_t runs = ++runs_of_[benchmark];
  for (auto& series : series_) {
    if (series.benchmark == benchmark && series.first_missed == 0 && series.values.size() != runs)
      series.first_missed = static_cast<int>(runs);
  }
}

const Series* Side::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() || series_[found->second].values.empty() ? nullptr : &series_[found->second];
}

const Series* Side::counterpart(const Series& other) const {
  const auto known = name_by_identity_.find(other.first.identity);
  return find(known == name_by_identity_.end() ? other.name() : known->second);
}

const Series* Side::counterpart(const Series& other, const Side& others) const {
  const Series* found = counterpart(other);
  const bool is_another = found != nullptr && found->first.identity != other.first.identity &&
                          others.has_identity(found->first.identity);
  return is_another ? nullptr : found;
}

}  // namespace holdfast::checks::bench

#include "engine/bench/measure/recorder.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace holdfast::checks::bench {
namespace {

Result<numbers::Reading> ratio_of(const Side& side, const std::vector<std::string>& names) {
  for (const auto& name : names) {
    const Series* operand = side.find(name);
    if (operand == nullptr || operand->values.size() <= static_cast<std::size_t>(side.runs()))
      return Failure{fmt::format("there is no number named '{}'", name)};
  }
  const Series& top = *side.find(names[0]);
  const Series& bottom = *side.find(names[1]);
  if (bottom.values.back() == 0) return Failure{fmt::format("'{}' is zero", names[1])};
  if (const auto alike = numbers::convert(top.values.back(), top.unit(), bottom.unit()))
    return numbers::Reading{.value = *alike / bottom.values.back()};
  return numbers::Reading{
      .value = top.values.back() / bottom.values.back(),
      .unit = bottom.unit().empty() ? top.unit() : fmt::format("{}/{}", top.unit(), bottom.unit())};
}

std::optional<double> cpu_time_behind(const numbers::Reading& reading,
                                      const std::vector<numbers::Reading>& readings, const CpuTime& source) {
  if (source.iteration && !reading.secondary)
    return numbers::convert(source.iteration->count(), "s", reading.unit);
  if (source.measure.empty()) return std::nullopt;
  const std::string suffix = ":" + source.measure;
  if (reading.secondary) return reading.name.ends_with(suffix) ? std::optional(reading.value) : std::nullopt;
  const std::string name = reading.name + suffix;
  const auto cpu = std::ranges::find_if(readings, [&](const auto& each) { return each.name == name; });
  return cpu == readings.end() ? std::nullopt : numbers::convert(cpu->value, cpu->unit, reading.unit);
}

}  // namespace

Recorder::Recorder(const Spec& spec, Role role, Observations& seen)
    : spec_(spec), role_(role), seen_(seen), side_(role == Role::head ? seen.head : seen.base) {}

void Recorder::add_whole(Sample sample) {
  for (const auto& reading : sample.extraction.readings) {
    if (admits(reading)) side_.add(reading);
  }
  add_process_numbers(sample.outcome);
  for (const auto& reading : sample.defined) side_.add(reading);
  add_ratios();
  side_.end_run();
  if (!spec_.holds.empty() || sample.fault) return;
  if (first_) {
    seen_.shape_change = numbers::compare_shapes(*first_, sample.extraction);
  } else {
    first_ = std::move(sample.extraction);
  }
}

void Recorder::add(std::size_t benchmark, const std::vector<numbers::Reading>& readings, const CpuTime& cpu) {
  for (const auto& reading : readings) {
    if (admits(reading)) side_.add(reading, benchmark, cpu_time_behind(reading, readings, cpu));
  }
  side_.end_run(benchmark);
}

void Recorder::note(const Sample& sample) {
  seen_.left_pipe_open = seen_.left_pipe_open || sample.outcome.left_pipe_open;
  if (!sample.was_read) return;
  if (!sample.outcome.succeeded()) ++seen_.failing_exits[sample.outcome.describe()];
  seen_.matched_twice.insert(sample.matched_twice.begin(), sample.matched_twice.end());
  seen_.may_have_decimal_comma |= sample.extraction.may_have_decimal_comma;
  if (side_.runs() == 0) note_unread(sample.extraction);
  if (role_ == Role::base) {
    seen_.unmeasured_in_base.insert(sample.extraction.unmeasured.begin(), sample.extraction.unmeasured.end());
    return;
  }
  seen_.underivable.insert(sample.underivable.begin(), sample.underivable.end());
  if (!sample.extraction.readings.empty() || seen_.format.empty()) seen_.format = sample.extraction.format;
  if (side_.runs() > 0) return;
  seen_.stale_reports = sample.stale_reports;
  seen_.last_output = sample.last_output;
}

/// A row that is unread only in a later run leaves its number short of a value, which is noticed anyway.
void Recorder::note_unread(const numbers::Extraction& extraction) {
  auto& unread = role_ == Role::head ? seen_.unread : seen_.unread_in_base;
  for (const auto& row : extraction.unread) {
    if (!is_ignored(spec_, row) && std::ranges::count(unread, row) == 0) unread.push_back(row);
  }
  if (role_ == Role::head) seen_.read_as_text = extraction.read_as_text;
}

bool Recorder::is_complete(std::size_t benchmark, const std::vector<numbers::Reading>& readings) const {
  std::set<std::string_view> names;
  for (const auto& reading : readings) names.insert(reading.name);
  return std::ranges::all_of(side_.series(), [&](const Series& series) {
    const bool always_printed =
        series.benchmark == benchmark && series.first_missed == 0 && !series.first.stream.empty();
    return !always_printed || names.contains(series.name());
  });
}

bool Recorder::admits(const numbers::Reading& reading) {
  if (is_ignored(spec_, reading.name)) {
    seen_.ignored.insert(reading.name);
    return false;
  }
  if (!defined_) {
    defined_.emplace();
    for (const auto& hold : spec_.holds) {
      if (hold.defines_number()) defined_->insert(hold.key);
    }
  }
  return !defined_->contains(reading.name);
}

void Recorder::add_process_numbers(const process::Outcome& outcome) {
  const auto add = [&](const char* name, double value, const char* unit, double step = 0,
                       std::optional<double> cpu = {}) {
    if (spec_.wants(name))
      side_.add({.name = name, .value = value, .unit = unit, .step = step, .better = numbers::Better::lower},
                0, cpu);
  };
  const double cpu = outcome.cpu.count() * 1e3;
  add("process.wall", outcome.wall.count() * 1e3, "ms", 0, cpu);
  add("process.cpu", cpu, "ms", 1e-3, cpu);
  if (outcome.max_rss) add("process.max_rss", static_cast<double>(*outcome.max_rss) / (1 << 20), "MiB");
  if (outcome.instructions) {
    add("process.instructions", static_cast<double>(*outcome.instructions), "");
    seen_.counted_by = outcome.counted_by;
  }
}

void Recorder::add_ratios() {
  for (const auto& hold : spec_.holds) {
    if (hold.ratio.empty()) continue;
    if (auto reading = ratio_of(side_, hold.ratio)) {
      reading->name = hold.key;
      side_.add(*reading);
    } else if (role_ == Role::head) {
      seen_.underivable.emplace(hold.key, reading.error());
    }
  }
}

}  // namespace holdfast::checks::bench

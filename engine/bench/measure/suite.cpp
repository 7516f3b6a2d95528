#include "engine/bench/measure/suite.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::checks::bench {
namespace {

/// The command in a form to which words can be added.
Words open_ended(const Words& run) {
  if (const auto simple = simple_command(run)) return simple->words;
  const std::string script(trim(run[2]));
  return {run[0], run[1], contains(script, "\"$@\"") ? script : script + " \"$@\"", "sh"};
}

}  // namespace

const NumberRule* whole_command_rule(const Spec& spec) {
  const auto found = std::ranges::find_if(spec.holds, [](const NumberRule& hold) {
    return hold.defines_number() || is_process_number(hold.key);
  });
  return found == spec.holds.end() ? nullptr : &*found;
}

NamedAdapter adapter_for(const Spec& spec, const Words& run, const std::filesystem::path& cwd) {
  if (run.empty() || !spec.compares() || !spec.reads_output()) return {};
  const Words words = open_ended(run);
  if (spec.harness_template) return {"template", template_adapter(*spec.harness_template, words)};
  for (const auto& harness : harnesses()) {
    if (spec.harness.empty() ? harness.recognises(words, cwd) : spec.harness == harness.name)
      return {std::string(harness.name), harness.make(words)};
  }
  return {};
}

SuiteSide::SuiteSide(const Sampler& sampler, Context& context, std::unique_ptr<Adapter> adapter)
    : sampler_(sampler), build_(sampler, context), adapter_(std::move(adapter)) {}

const Listing& SuiteSide::list() {
  listing_ = adapter_->list(build_);
  if (listing_.benchmarks.empty()) throw Error("it lists no benchmark");
  return listing_;
}

void SuiteSide::keep_only(Benchmark benchmark) {
  listing_.benchmarks = {std::move(benchmark)};
  is_narrowed_ = true;
}

Schedule SuiteSide::schedule(std::string harness) const {
  const Seconds shortest = adapter_->shortest();
  const std::vector one{listing_.benchmarks.front()};
  const Invocation shortened = adapter_->select(one, shortest), full = adapter_->select(one, std::nullopt);
  // Enough benchmarks that a process measures for longer than it takes to start. More would put the two runs
  // of a pair far apart in time.
  Schedule schedule{
      .harness = std::move(harness),
      .batch_size = static_cast<std::size_t>(std::clamp(listing_.startup / shortest, 1.0, 24.0)),
      .supplies_clock = shortened.supplies_clock,
      .can_repeat = adapter_->can_repeat()};
  if (shortened.argv != full.argv || shortened.env != full.env)
    std::tie(schedule.shortest, schedule.longest) =
        std::pair(shortest, adapter_->longest().value_or(full_length));
  return schedule;
}

const Sample& SuiteSide::run_whole(const std::function<void(const Invocation&)>& before_each) {
  const Seconds length = adapter_->shortest();
  whole_ = sampler_.run(
      is_narrowed_ ? std::vector{adapter_->select(listing_.benchmarks, length)} : adapter_->whole(length),
      {.number = 1, .before_each = before_each});
  unclaimed_.clear();
  for (const auto& reading : whole_.extraction.readings) unclaimed_[key_of(reading)].push_back(&reading);
  return whole_;
}

std::vector<CpuTime> SuiteSide::cpu_times_of(std::size_t benchmark, const Sample& sample,
                                             std::size_t repeats) const {
  const Benchmark& own = assigned_.at(benchmark).benchmark;
  std::vector<double> seconds;
  const auto [first, last] =
      sample.cpu_seconds.equal_range(sample.cpu_seconds.contains(own.id) ? own.id : own.name);
  for (auto each = first; each != last; ++each) seconds.push_back(each->second);
  const std::string measure = adapter_->cpu_measure(own.name);
  if (seconds.empty()) return {{measure}};
  if (seconds.size() != repeats) seconds = {stats::median(seconds)};
  std::vector<CpuTime> times;
  times.reserve(seconds.size());
  for (const double each : seconds) times.push_back({measure, Seconds(each)});
  return times;
}

Invocation SuiteSide::invocation(const Observations& seen, const std::vector<std::size_t>& benchmarks,
                                 const Method& method, int layout) const {
  const bool is_as_written = method.length == full_length && method.placement == Placement::alone;
  std::vector<Benchmark> selected;
  selected.reserve(benchmarks.size());
  for (const auto index : benchmarks) {
    Benchmark& benchmark = selected.emplace_back(assigned_.at(index).benchmark);
    const BenchmarkRuns& runs = seen.benchmarks[index];
    // The pilot and a limit need it just as its authors have it. Pairs need the same work on both sides.
    benchmark.iteration =
        is_as_written && (runs.stages.empty() || runs.has_limit) ? Seconds(0) : runs.iteration;
    benchmark.is_sample = method.placement == Placement::alone || !runs.stages.empty();
  }
  Invocation invocation =
      adapter_->select(selected, method.length == full_length ? std::nullopt : std::optional(method.length));
  if (layout > 0)
    invocation.argv.front() = layouts_.at(selected.front().program).at(static_cast<std::size_t>(layout - 1));
  return invocation;
}

int SuiteSide::build_layouts(std::size_t benchmark) {
  const std::string& program = assigned_.at(benchmark).benchmark.program;
  std::error_code ignored;
  for (const auto& copy : layouts_[program]) std::filesystem::remove(copy, ignored);
  layouts_[program] = adapter_->layouts(program, build_);
  return static_cast<int>(layouts_[program].size());
}

/// A name depends on which namesakes ran beside it, and this does not.
std::string SuiteSide::key_of(const numbers::Reading& reading) const {
  static const Regex ordinal(R"(#\d+$)");
  if (reading.benchmark.empty()) return ordinal.replace_all(reading.name, "");
  return fmt::format("{}\n{}\n{}", adapter_->name_in(reading), reading.scope,
                     reading.secondary ? reading.name.substr(reading.name.rfind(':')) : "");
}

std::vector<numbers::Reading> SuiteSide::readings_of(std::size_t benchmark, const Sample& sample) {
  Assigned& own = assigned_.at(benchmark);
  std::vector<numbers::Reading> readings;
  std::map<std::string, std::size_t> uses;
  for (numbers::Reading reading : sample.extraction.readings) {
    if (!own.benchmark.name.empty() && adapter_->name_in(reading) != own.benchmark.name) continue;
    const std::string key = key_of(reading);
    auto& claimed = own.claimed[key];
    if (auto& free = unclaimed_[key]; !own.has_run && !free.empty()) {
      claimed.push_back(free.front());
      free.pop_front();
    }
    const std::size_t use = uses[key]++;
    if (use >= claimed.size()) {
      if (!own.has_run) surplus_.push_back(reading);
      continue;
    }
    reading.name = claimed[use]->name;
    reading.identity = claimed[use]->identity;
    reading.line = claimed[use]->line;
    readings.push_back(std::move(reading));
  }
  own.has_run = true;
  return readings;
}

std::vector<numbers::Reading> SuiteSide::unclaimed() const {
  std::vector<numbers::Reading> readings;
  for (const auto& [key, left] : unclaimed_) {
    for (const auto* reading : left) readings.push_back(*reading);
  }
  return readings;
}

}  // namespace holdfast::checks::bench

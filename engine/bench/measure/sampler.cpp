#include "engine/bench/measure/sampler.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/numbers/failed_requests.hpp"

namespace holdfast::checks::bench {
namespace {

bool mentions_report(const CheckConfig& common) {
  const auto mentions = [](const std::string& text) { return contains(text, "HOLDFAST_REPORT"); };
  return std::ranges::any_of(common.run, mentions) ||
         std::ranges::any_of(common.env, [&](const auto& entry) { return mentions(entry.second); });
}

Result<numbers::Reading> size_of(const std::filesystem::path& root, const std::string& path) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(root / path, error);
  if (error) return Failure{fmt::format("cannot take the size of {}: {}", path, error.message())};
  return numbers::Reading{.value = static_cast<double>(bytes), .unit = "B", .better = numbers::Better::lower};
}

std::multimap<std::string, double> take_clock_log(const std::filesystem::path& file) {
  static const Regex line(R"((?m)^([\d.e+-]{1,30})\t(.*)$)");
  std::multimap<std::string, double> seconds;
  if (!std::filesystem::exists(file)) return seconds;
  const std::string text = store::read_file(file, report_size_limit);
  std::filesystem::remove(file);
  for (const auto& match : line.find_all(text))
    seconds.emplace(match[2], std::strtod(std::string(match[1]).c_str(), nullptr));
  return seconds;
}

constexpr std::string_view failed_requests_name = "failed_requests";

/// Adds the number `failed_requests` if a rule names it. Failures that no rule judges are a fault.
void account_for_requests(const Spec& spec, const std::vector<numbers::Stream>& streams, Sample& sample) {
  auto failures = numbers::failed_requests(streams);
  const auto counts_them = [](const NumberRule& hold) {
    return hold.key == failed_requests_name && !hold.defines_number();
  };
  const auto is_printed =
      std::ranges::count(sample.extraction.readings, failed_requests_name, &numbers::Reading::name) > 0;
  if (std::ranges::any_of(spec.holds, counts_them) && !is_printed) {
    auto& total = sample.defined.emplace_back(
        numbers::Reading{.name = std::string(failed_requests_name), .better = numbers::Better::lower});
    for (const auto& failure : failures) total.value += failure.count;
    return;
  }
  std::erase_if(failures, [&](const numbers::FailedRequests& failure) {
    const auto judges_it = [&](const numbers::Reading& reading) {
      const bool is_its_number = failure.line == 0
                                     ? contains(reading.name, failure.text)
                                     : reading.stream == failure.stream && reading.line == failure.line;
      return is_its_number && std::ranges::any_of(spec.holds, [&](const NumberRule& hold) {
               return reaches(hold, reading) && (hold.max || (hold.regress && hold.key == reading.name));
             });
    };
    return std::ranges::any_of(sample.extraction.readings, judges_it) ||
           std::ranges::any_of(sample.defined, judges_it);
  });
  if (failures.empty() || sample.fault) return;
  sample.fault = {"it reports failed requests"};
  for (const auto& failure : failures) sample.fault->log += failure.text + "\n";
  sample.requests_failed = true;
}

}  // namespace

bool is_ignored(const Spec& spec, const std::string& text) {
  return std::ranges::any_of(spec.ignore, [&](const Regex& pattern) { return pattern.found_in(text); });
}

struct Sampler::Printed {
  std::string out{};
  std::string err{};
  std::vector<ReportFile> files{};
};

Sampler::Sampler(const Spec& spec, Context& context, Tree tree, Role role)
    : spec_(spec), context_(context), tree_(std::move(tree)), role_(role), common_(spec.common) {
  if (role == Role::base && !spec.rival.empty()) common_.run = spec.rival;
}

CheckConfig Sampler::config_for(const Invocation& invocation) const {
  CheckConfig step = common_;
  step.run = invocation.argv;
  // An adapter starts the program without the shell that would have made these assignments.
  if (const auto simple = invocation.argv == common_.run ? std::nullopt : simple_command(common_.run)) {
    for (const auto& [name, value] : simple->env) step.env[name] = value;
  }
  for (const auto& [name, value] : invocation.env) step.env[name] = value;
  if (!invocation.cwd.empty()) step.cwd = invocation.cwd;
  return step;
}

process::Command Sampler::command(const Invocation& invocation,
                                  const std::optional<RunVariables>& variables) const {
  return command_for(config_for(invocation), tree_, variables);
}

Sample Sampler::run(const std::vector<Invocation>& invocations, const RunSettings& settings) const {
  Sample sample;
  Printed printed;
  for (const auto& invocation : invocations) {
    if (!sample.fault && !invocation.argv.empty()) start(invocation, settings, printed, sample);
  }
  if (!sample.fault && settings.number > 0) read(printed, sample);
  return sample;
}

void Sampler::start(const Invocation& invocation, const RunSettings& settings, Printed& printed,
                    Sample& sample) const {
  const int number = settings.number;
  const RunReports reports(tree_.root, spec_.report);
  auto started =
      command(invocation, RunVariables{number, seed_of_run(context_.seed, number), reports.fresh_path()});
  started.measure_memory = spec_.wants("process.max_rss");
  started.count_instructions = number > 0 && spec_.wants("process.instructions");
  started.cpu = settings.cpu;
  started.pinned = settings.pinned;
  if (settings.timeout)
    started.timeout = std::min(*settings.timeout, started.timeout.value_or(Seconds::max()));
  if (settings.padding > 0) started.env["HOLDFAST_PADDING"].assign(settings.padding, '.');
  const std::string clock_log = reports.fresh_path().native() + ".clock";
  if (invocation.supplies_clock) started.env["HOLDFAST_CLOCK"] = clock_log;
  if (settings.before_each) settings.before_each(invocation);

  auto run = process::capture(context_.runner, started);
  if (invocation.supplies_clock) sample.cpu_seconds.merge(take_clock_log(clock_log));
  run.outcome.wall += sample.outcome.wall;
  run.outcome.cpu += sample.outcome.cpu;
  run.outcome.queued += sample.outcome.queued;
  sample.outcome = run.outcome;
  sample.argv = invocation.argv;
  if (!run.outcome.succeeded() && (!spec_.any_exit || run.outcome.ending > process::Ending::signalled)) {
    sample.fault = {run.outcome.describe(), log_excerpt(run.out, 8) + log_excerpt(run.err, 12)};
    return;
  }
  if (number == 0) return;
  printed.out = std::move(printed.out) + std::move(run.out);
  printed.err = std::move(printed.err) + std::move(run.err);
  auto written = reports.read();
  if (!written || (written->empty() && mentions_report(common_))) {
    sample.fault = {written ? "it wrote nothing to $HOLDFAST_REPORT" : written.error()};
    return;
  }
  for (auto& file : *written) printed.files.push_back(std::move(file));
  if (number == 1) sample.stale_reports = reports.stale();
}

void Sampler::read(const Printed& printed, Sample& sample) const {
  const std::vector<numbers::Stream> streams{{"stdout", printed.out}, {"stderr", printed.err}};
  std::vector<numbers::Stream> reported;
  reported.reserve(printed.files.size());
  for (const auto& file : printed.files) reported.push_back({"report", file.text});
  std::vector<numbers::Stream> all = streams;
  all.insert(all.end(), reported.begin(), reported.end());
  sample.last_output = last_lines(printed.out, 6) + log_excerpt(printed.err, 6);
  const auto& to_read = reported.empty() ? streams : reported;
  // UTF-16 would otherwise be read digit by digit.
  const auto is_wide = [](const numbers::Stream& stream) {
    static const Regex wide(R"((?:[ -~]\x00){4})");
    return contains(stream.text, {"\0", 1}) && wide.found_in(stream.text);
  };
  if (const auto found = std::ranges::find_if(to_read, is_wide);
      found != to_read.end() && spec_.reads_output()) {
    sample.fault = {fmt::format("its {} is not UTF-8 text, so its numbers cannot be read", found->name)};
    return;
  }

  sample.was_read = true;
  if (spec_.reads_output()) sample.extraction = numbers::extract(to_read, spec_.reading);
  auto& errors = sample.extraction.errors;
  std::erase_if(errors, [&](const std::string& error) { return is_ignored(spec_, error); });
  // A row that fails only in the base is what a fix looks like.
  if (!errors.empty() && (role_ == Role::head || !spec_.rival.empty()))
    sample.fault = {"its output reports an error", last_lines(join(errors, "\n"), 10)};

  for (const auto& hold : spec_.holds) {
    if (!hold.match && hold.size.empty()) continue;
    auto reading = hold.match ? numbers::match_last(all, *hold.match, spec_.reading.decimal_mark)
                              : size_of(tree_.root, hold.size);
    if (!reading) {
      sample.underivable.emplace(hold.key, reading.error());
      continue;
    }
    if (hold.match && reading->stream == "stderr" && numbers::match_last({streams.front()}, *hold.match))
      sample.matched_twice.insert(hold.key);
    reading->name = hold.key;
    sample.defined.push_back(*reading);
  }
  account_for_requests(spec_, all, sample);
}

}  // namespace holdfast::checks::bench

#include <holdfast/checks/bench/sampler.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/checks/run_reports.hpp>

namespace holdfast::checks::bench {
namespace {

bool mentions_report(const Common& common) {
  const auto mentions = [](const std::string& text) { return contains(text, "HOLDFAST_REPORT"); };
  return std::any_of(common.run.begin(), common.run.end(), mentions) ||
         std::any_of(common.env.begin(), common.env.end(),
                     [&](const auto& entry) { return mentions(entry.second); });
}

/// A secret such as 15 turns 1500 into ***00, which would be read as zero.
bool masks_a_number(const std::vector<std::string>& secrets, const std::vector<numbers::Stream>& streams) {
  static const Regex numeric(R"(^[\d.,+-]+$)");
  static const Regex cut(R"(\d[.,]?\*\*\*|\*\*\*[.,]?\d)");
  return std::any_of(secrets.begin(), secrets.end(),
                     [](const auto& each) { return numeric.found_in(each); }) &&
         std::any_of(streams.begin(), streams.end(),
                     [](const auto& each) { return cut.found_in(each.text); });
}

Result<numbers::Reading> size_of(const std::filesystem::path& root, const std::string& path) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(root / path, error);
  if (error) return Failure{fmt::format("cannot take the size of {}: {}", path, error.message())};
  return numbers::Reading{.value = static_cast<double>(bytes), .unit = "B", .better = numbers::Better::lower};
}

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

}  // namespace

Sampler::Sampler(const Spec& spec, Context& context, Tree tree, Role role, Observations& seen)
    : spec_(spec),
      context_(context),
      tree_(std::move(tree)),
      role_(role),
      common_(spec.common),
      seen_(seen),
      side_(role == Role::head ? seen.head : seen.base) {
  if (role == Role::base && !spec.rival.empty()) common_.run = spec.rival;
}

bool Sampler::run(int number, std::size_t padding) {
  process::Captured run;
  std::vector<ReportFile> files;
  if (!common_.run.empty()) {
    const RunReports reports(tree_.root, spec_.report);
    auto command = command_for(
        common_, tree_, RunVariables{number, seed_of_run(context_.seed, number), reports.fresh_path()});
    command.measure_memory = spec_.wants("process.max_rss");
    command.count_instructions = number > 0 && spec_.wants("process.instructions");
    if (padding > 0) command.env["HOLDFAST_PADDING"].assign(padding, '.');
    run = process::capture(context_.runner, command);
    if (!admit(run, number)) return false;
    if (number == 0) return true;
    auto written = reports.read(command.secrets);
    if (!written) return give_up(number, written.error());
    if (written->empty() && mentions_report(common_))
      return give_up(number, "it wrote nothing to $HOLDFAST_REPORT");
    files = std::move(*written);
    if (role_ == Role::head && number == 1) seen_.stale_reports = reports.stale();
  } else if (number == 0) {
    return true;
  }

  const std::vector<numbers::Stream> printed{{"stdout", run.out}, {"stderr", run.err}};
  std::vector<numbers::Stream> reported;
  reported.reserve(files.size());
  for (const auto& file : files) reported.push_back({"report", file.text});
  if (role_ == Role::head && number == 1) seen_.last_output = last_lines(run.out, 6) + last_lines(run.err, 6);
  std::vector<numbers::Stream> all = printed;
  all.insert(all.end(), reported.begin(), reported.end());
  if (masks_a_number(secret_values(common_), all))
    return give_up(
        number, "a value in `secrets` is part of a number that it printed, and masking changed that number");

  const bool go_on = !spec_.reads_output() || read(reported.empty() ? printed : reported, number);
  add_process_numbers(run.outcome);
  add_defined_numbers(all);
  side_.end_run();
  return go_on;
}

bool Sampler::admit(const process::Captured& run, int number) {
  const process::Outcome& outcome = run.outcome;
  seen_.left_pipe_open = seen_.left_pipe_open || outcome.left_pipe_open;
  if (outcome.succeeded()) return true;
  if (!spec_.any_exit || outcome.ending > process::Ending::signalled) {
    return give_up(number, outcome.describe(), last_lines(run.out, 8) + last_lines(run.err, 12));
  }
  if (number > 0) ++seen_.failing_exits[outcome.describe()];
  return true;
}

bool Sampler::read(const std::vector<numbers::Stream>& streams, int number) {
  numbers::Extraction extraction = numbers::extract(streams, spec_.reading);
  const auto is_ignored = [&](const std::string& text) {
    return std::any_of(spec_.ignore.begin(), spec_.ignore.end(),
                       [&](const Regex& pattern) { return pattern.found_in(text); });
  };
  for (const auto& reading : extraction.readings) {
    const auto defines_it = [&](const Hold& hold) {
      return hold.defines_number() && hold.key == reading.name;
    };
    if (is_ignored(reading.name)) {
      seen_.ignored.insert(reading.name);
    } else if (std::none_of(spec_.holds.begin(), spec_.holds.end(), defines_it)) {
      side_.add(reading);
    }
  }
  if (role_ == Role::head) seen_.format = extraction.format;
  std::erase_if(extraction.errors, is_ignored);
  // A row that fails only in the base is what a fix looks like: its number then counts as new.
  if (!extraction.errors.empty() && (role_ == Role::head || !spec_.rival.empty())) {
    return give_up(number, "its output reports an error", last_lines(join(extraction.errors, "\n"), 10));
  }
  if (!spec_.holds.empty()) return true;
  if (first_) {
    seen_.shape_change = numbers::compare_shapes(*first_, extraction);
  } else {
    first_ = std::move(extraction);
  }
  return !seen_.shape_change;
}

void Sampler::add_process_numbers(const process::Outcome& outcome) {
  const auto add = [&](const char* name, double value, const char* unit, double step = 0) {
    if (spec_.wants(name))
      side_.add({.name = name, .value = value, .unit = unit, .step = step, .better = numbers::Better::lower});
  };
  add("process.wall", outcome.wall.count() * 1e3, "ms");
  add("process.cpu", outcome.cpu.count() * 1e3, "ms", 1e-3);
  if (outcome.max_rss) add("process.max_rss", static_cast<double>(*outcome.max_rss) / (1 << 20), "MiB");
  if (outcome.instructions) {
    add("process.instructions", static_cast<double>(*outcome.instructions), "");
    seen_.counted_by = outcome.counted_by;
  }
}

void Sampler::add_defined_numbers(const std::vector<numbers::Stream>& streams) {
  // Ratios go last, because they may be made of the others.
  for (const bool ratios : {false, true}) {
    for (const auto& hold : spec_.holds) {
      if (!hold.defines_number() || hold.ratio.empty() == ratios) continue;
      if (auto reading = derive(hold, streams)) {
        if (hold.match && reading->stream == "stderr" && numbers::match_last({streams.front()}, *hold.match))
          seen_.matched_twice.insert(hold.key);
        reading->name = hold.key;
        side_.add(*reading);
      } else if (role_ == Role::head) {
        seen_.underivable.emplace(hold.key, reading.error());
      }
    }
  }
}

Result<numbers::Reading> Sampler::derive(const Hold& hold,
                                         const std::vector<numbers::Stream>& streams) const {
  if (hold.match) return numbers::match_last(streams, *hold.match);
  return hold.size.empty() ? ratio_of(side_, hold.ratio) : size_of(tree_.root, hold.size);
}

bool Sampler::give_up(int number, const std::string& what, const std::string& log) {
  const bool at_base = role_ == Role::base && spec_.rival.empty();
  const std::string run = number == 0 ? "the warm-up" : fmt::format("run {}", number);
  const std::string whose = at_base               ? " at the base"
                            : spec_.rival.empty() ? ""
                            : role_ == Role::base ? " of A"
                                                  : " of B";
  const std::string for_base =
      common_.setup.empty()
          ? fmt::format("build the base with {} or, if the benchmark is new, give it head's copy with {}",
                        setting(spec_, "setup"), setting(spec_, "overlay"))
          : "if the benchmark is new, give the base head's copy of it with " + setting(spec_, "overlay");
  seen_.mishap = {.rule = at_base ? &rules::base_unusable : &rules::benchmark_failed,
                  .text = fmt::format("{}{} failed: {}\n{}", run, whose, what, log),
                  .next = at_base ? for_base : "make this succeed: " + shell_join(common_.run)};
  return false;
}

}  // namespace holdfast::checks::bench

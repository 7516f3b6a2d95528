#include <holdfast/checks/bench/wording.hpp>

#include <cmath>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/rules.hpp>

namespace holdfast::checks::bench {
namespace {

struct Explanation {
  std::string reason;
  std::string next{};
};

Explanation explain(const Spec& spec, const RanWhole& whole) {
  using Cause = RanWhole::Cause;
  const std::string silence =
      fmt::format("set {} to none to go straight to whole runs", setting(spec, "harness"));
  switch (whole.cause) {
    case Cause::whole_command_rule:
      return {fmt::format("the rule on '{}' is about the whole command", whole.subject),
              "give that rule a check of its own"};
    case Cause::behind_script:
      return {"its command was not recognised",
              fmt::format("if the command passes on its arguments, set {} to {}", setting(spec, "harness"),
                          whole.subject)};
    case Cause::not_listed:
      return {"its benchmarks could not be listed", silence};
    case Cause::not_shortened:
      return {"a shortened run failed", silence};
    case Cause::not_apart:
      return {
          fmt::format("{} fails when it is run apart", whole.subject.empty() ? "a benchmark" : whole.subject),
          silence};
    case Cause::names_differ:
      return {fmt::format("runs apart do not give {} as a whole run does", whole.subject), silence};
    case Cause::values_differ:
      break;
  }
  return {fmt::format("{} takes quite another time when it is run apart", whole.subject), silence};
}

/// As one would write it in holdfast.yml.
std::string rounded_up(Seconds time) {
  return time > Seconds(90) ? fmt::format("{}m", std::ceil(time.count() / 60))
                            : fmt::format("{}s", std::ceil(time.count()));
}

}  // namespace

Mishap failed_run(const Spec& spec, Role role, int number, const Sample& sample) {
  const bool at_base = role == Role::base && spec.rival.empty();
  const std::string run = number == 0 ? "the warm-up" : fmt::format("run {}", number);
  const std::string whose = at_base              ? " at the base"
                            : spec.rival.empty() ? ""
                            : role == Role::base ? " of A"
                                                 : " of B";
  const std::string for_base =
      spec.common.setup.empty()
          ? fmt::format("build the base with {} or, if the benchmark is new, give it head's copy with {}",
                        setting(spec, "setup"), setting(spec, "overlay"))
          : "if the benchmark is new, give the base head's copy of it with " + setting(spec, "overlay");
  return {.rule = at_base ? &rules::base_unusable : &rules::benchmark_failed,
          .text = fmt::format("{}{} failed: {}\n{}", run, whose, sample.fault->cause, sample.fault->log),
          .next = at_base ? for_base : "make this succeed: " + shell_join(sample.argv)};
}

void describe_schedule(const Spec& spec, const Observations& seen, report::Check& result) {
  if (seen.schedule) {
    result.facts.push_back(
        {"scheduled",
         fmt::format("{} of {}, on {}", plural(seen.benchmarks.size() - 1, "benchmark"),
                     seen.schedule->harness, plural(std::max<std::size_t>(seen.cpus, 1), "CPU"))});
  } else if (seen.ran_whole) {
    const auto [reason, next] = explain(spec, *seen.ran_whole);
    auto& finding =
        result.raise(rules::run_whole, "the suite was run whole, which is slower to decide: " + reason);
    finding.detail = seen.ran_whole->log;
    finding.next = next;
  }
  for (const auto& benchmark : seen.benchmarks) {
    if (!benchmark.discarded) continue;
    const std::string name = !benchmark.name.empty() ? benchmark.name
                             : seen.schedule         ? "a benchmark"
                                                     : "the command";
    auto& finding = result.raise(
        rules::pair_discarded,
        fmt::format(fmt::runtime(benchmark.failed_in_company
                                     ? "{} failed when it shared the machine ({}), so it was run alone"
                                     : "{} failed in another code layout ({}), so it kept its own"),
                    name, benchmark.discarded->cause));
    finding.subject = benchmark.name;
    finding.detail = log_excerpt(benchmark.discarded->log, 2);
  }
  if (seen.ended_early)
    result.raise(rules::ended_early, "--fail-fast: the check ended at its first regression");
}

void raise_refused_budget(const Spec& spec, const Observations& seen, report::Check& result) {
  // Most comparisons take two to four times the fewest pairs.
  constexpr double headroom = 4;
  result
      .raise(rules::budget_too_small,
             fmt::format("{} is {}, but deciding anything takes at least {}, so the check stopped",
                         setting(spec, "budget"), format_duration(spec.budget),
                         format_duration(*seen.least_budget)))
      .next = fmt::format("set {} to {}", setting(spec, "budget"), rounded_up(*seen.least_budget * headroom));
}

}  // namespace holdfast::checks::bench

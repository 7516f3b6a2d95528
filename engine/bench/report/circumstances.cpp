// The words for how the runs were made.
#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

std::string why_run_whole(const RanWhole& whole) {
  using Cause = RanWhole::Cause;
  switch (whole.cause) {
    case Cause::whole_command_rule:
      return fmt::format("the rule on '{}' is about the whole command", whole.subject);
    case Cause::behind_script:
      return "its command was not recognised";
    case Cause::not_listed:
      return "its benchmarks could not be listed";
    case Cause::not_shortened:
      return "a shortened run failed";
    case Cause::not_apart:
      return (whole.subject.empty() ? "a benchmark" : whole.subject) + " fails when it is run apart";
    case Cause::names_differ:
      return fmt::format("runs apart do not give {} as a whole run does", whole.subject);
    case Cause::values_differ:
      break;
  }
  return whole.subject + " takes quite another time when it is run apart";
}

std::string after_run_whole(const Spec& spec, const RanWhole& whole) {
  if (whole.cause == RanWhole::Cause::whole_command_rule) return "give that rule a check of its own";
  const std::string key = spelled_key(spec.common, "harness");
  return whole.cause == RanWhole::Cause::behind_script
             ? fmt::format("if the command passes on its arguments, set {} to {}", key, whole.subject)
             : fmt::format("set {} to none to go straight to whole runs", key);
}

void describe_schedule(const Spec& spec, const Observations& seen, report::CheckResult& result) {
  if (seen.schedule && seen.benchmarks.size() > 1) {
    result.facts.push_back(
        {"scheduled",
         fmt::format("{} of {}, on {}", plural(seen.benchmarks.size() - 1, "benchmark"),
                     seen.schedule->harness, plural(std::max<std::size_t>(seen.cpus, 1), "CPU"))});
  } else if (seen.ran_whole) {
    auto& finding = result.raise(rules::run_whole, "the suite was run whole, which is slower to decide: " +
                                                       why_run_whole(*seen.ran_whole));
    finding.detail = seen.ran_whole->log;
    finding.next = after_run_whole(spec, *seen.ran_whole);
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

}  // namespace

CollectionError failed_run(const Spec& spec, Role role, int number, const Sample& sample) {
  const bool at_base = role == Role::base && spec.rival.empty();
  const std::string run = number == 0 ? "the warm-up" : fmt::format("run {}", number);
  const std::string whose = at_base              ? " at the base"
                            : spec.rival.empty() ? ""
                            : role == Role::base ? " of A"
                                                 : " of B";
  if (sample.requests_failed) {
    return {&rules::requests_failed,
            fmt::format("requests failed in {}{}, so its numbers mean nothing\n{}", run, whose,
                        sample.fault->log),
            spec.common.configured
                ? "make them succeed, or allow some with a rule such as `failed_requests: { max: 10 }`"
                : "make them succeed, and compare again"};
  }
  const std::string for_base =
      spec.common.setup.empty()
          ? fmt::format("build the base with {} or, if the benchmark is new, give it head's copy with {}",
                        spelled_key(spec.common, "setup"), spelled_key(spec.common, "overlay"))
          : "if the benchmark is new, give the base head's copy of it with " +
                spelled_key(spec.common, "overlay");
  return {.rule = at_base ? &rules::base_unusable : &rules::benchmark_failed,
          .text = fmt::format("{}{} failed: {}\n{}", run, whose, sample.fault->cause, sample.fault->log),
          .next = at_base ? for_base : "make this succeed: " + shell_join(sample.argv)};
}

void describe_circumstances(const Spec& spec, const Observations& seen, report::CheckResult& result) {
  if (!spec.rival.empty()) result.facts.push_back({"compared with", shell_join(spec.rival)});
  if (!seen.base_commit.empty()) result.facts.push_back({"base", short_commit(seen.base_commit)});
  if (!seen.base_commit.empty() && !spec.overlay.empty())
    result.facts.push_back({"base takes from head", join_some(spec.overlay, 5)});
  if (!seen.stale_reports.empty())
    result.facts.push_back({"stale, not read", join_some(seen.stale_reports, 3)});
  if (spec.compares()) result.facts.push_back({"seed", std::to_string(seen.seed)});
  describe_schedule(spec, seen, result);
  if (!seen.format.empty() && seen.format != "text" && seen.format != "json" && !seen.schedule)
    result.facts.push_back({"read as", seen.format});
  if (!seen.counted_by.empty()) result.facts.push_back({"instructions", "counted by " + seen.counted_by});
  if (!seen.ignored.empty() && !spec.holds.empty())
    result.facts.push_back({"ignored", plural(seen.ignored.size(), "number")});
  std::vector<std::string> exits;
  for (const auto& [status, count] : seen.failing_exits)
    exits.push_back(fmt::format("{} in {} of {} runs", status, count, seen.head.runs()));
  if (!exits.empty()) {
    result.facts.push_back({"THE COMMAND FAILED", join(exits, ", ")});
    result.raise(
        rules::nonzero_exit,
        fmt::format("the command failed ({}); only whether its numbers repeat is judged", join(exits, ", ")));
  }
  if (seen.left_pipe_open)
    result.raise(rules::background_process, "a run left a process behind that held its output open");
}

}  // namespace holdfast::checks::bench

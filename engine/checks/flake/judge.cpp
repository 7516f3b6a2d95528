#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/flake.hpp>
#include <holdfast/checks/flake/judging.hpp>
#include <holdfast/checks/flake/rules.hpp>
#include <holdfast/git/diff.hpp>
#include <holdfast/normalise/normalise.hpp>
#include <holdfast/stats/rates.hpp>

namespace holdfast::checks::flake {
namespace {

using Status = Occurrences::value_type;

std::string runs_counted(int count) { return plural(static_cast<std::size_t>(count), "run"); }

/// A pass first, if there was one; then the commonest.
std::vector<const Status*> ranked_statuses(const Observations& seen) {
  const std::string pass = process::Outcome{}.describe();
  std::vector<const Status*> order;
  for (const auto& status : seen.statuses) order.push_back(&status);
  std::stable_sort(order.begin(), order.end(), [&](const Status* a, const Status* b) {
    return std::pair(a->first == pass, a->second.runs.count) >
           std::pair(b->first == pass, b->second.runs.count);
  });
  return order;
}

std::string statuses_in_words(const Observations& seen) {
  std::vector<std::string> parts;
  for (const auto* status : ranked_statuses(seen)) {
    parts.push_back(fmt::format("{} in {}", status->first, runs_counted(status->second.runs.count)));
  }
  return join(parts, ", ");
}

std::string difference(const Status& from, const Status& to) {
  const auto label = [](const Status& status) {
    return fmt::format("run {} ({}, seed {})", status.second.runs.first, status.first,
                       status.second.runs.first_seed);
  };
  const std::string diff =
      git::diff_lines(normalise::text(from.second.detail), normalise::text(to.second.detail), 24);
  if (diff.empty())
    return fmt::format("{} and {} printed the same, timings and the like apart", label(from), label(to));
  return fmt::format("--- {}\n+++ {}\n{}", label(from), label(to), diff);
}

void raise_flaky_status(report::Check& result, const Spec& spec, const Observations& seen) {
  const auto order = ranked_statuses(seen);
  const bool never_passed = seen.failing.count == seen.runs;
  auto& finding = result.raise(
      rules::flaky, never_passed ? "failed every time, but in different ways: " + statuses_in_words(seen)
                                 : "failed " + rate_in_words(seen.failing.count, seen.runs));
  finding.detail = difference(*order[0], *order[1]);
  finding.next = why_command(spec, "");
  note_dependence(result, seen, seen.failing, "");
}

void judge_by_status(report::Check& result, const Spec& spec, const Observations& seen) {
  if (seen.statuses.size() > 1) return raise_flaky_status(result, spec, seen);
  if (seen.failing.count == 0) return;
  const auto& [status, example] = *seen.statuses.begin();
  auto& finding = result.raise(
      rules::stable_fail, seen.runs == 1
                              ? fmt::format("failed in its only run ({})", status)
                              : fmt::format("failed the same way in all {} runs ({})", seen.runs, status));
  finding.detail = log_excerpt(example.detail, 15);
  if (seen.runs > 1)
    finding.next =
        "this is a bug, so do not look for a race. One run shows it: " + shell_join(spec.common.run);
}

void judge_failures_outside_tests(report::Check& result, const Spec& spec, const Observations& seen) {
  for (const auto& [key, failure] : seen.unaccounted) {
    auto& finding = result.raise(
        rules::unaccounted,
        fmt::format("{} ({}), and no test accounts for it", failure.message, runs_in_words(failure.runs)));
    finding.subject = key;
    finding.detail = failure.detail;
    if (!seen.downloaded)
      finding.next = command_again(spec, fmt::format("--seed {}", failure.runs.first_seed));
  }
}

void raise_problems(report::Check& result, const Spec& spec, const Observations& seen) {
  const std::array<std::pair<report::Rule, std::string_view>, 8> remedies{{
      {rules::not_started, "check the command's name, its folder and its permissions"},
      {rules::no_report,
       spec.common.configured
           ? "have the command write to $HOLDFAST_REPORT, or set 'report' to where it writes"
           : "have the command write to $HOLDFAST_REPORT, or name its file with --report"},
      {rules::bad_report, "run the command once, and look at the report that it writes"},
      {rules::incomplete_run, "find out why the runner stopped early"},
      {rules::nothing_ran, "check the command's filters and its folder"},
      {rules::too_few_tests, "find the tests that are gone, or lower the least"},
      {rules::new_tests_unknown, ""},
      {rules::too_few_runs, "raise the budget"},
  }};
  for (const auto& [rule, next] : remedies) {
    for (const auto& [key, problem] : seen.problems) {
      if (!key.starts_with(std::string(rule.id) + " ")) continue;
      const bool in_some_runs =
          problem.runs.count < seen.runs && rule.effect == report::Effect::untrusted && !seen.downloaded;
      auto& finding = result.raise(
          rule, problem.message + (in_some_runs ? " (in " + runs_in_words(problem.runs) + ")" : ""));
      finding.detail = problem.detail;
      finding.next = next;
    }
  }
  if (seen.unreported.count > 0 && !seen.tests.empty()) {
    result.raise(rules::no_report,
                 fmt::format("no report in {}, though other runs had one", runs_in_words(seen.unreported)));
  } else if (seen.unreported.count > 0 && !seen.runner.empty()) {
    result.raise(rules::tests_not_read, "only exit statuses were judged: the runner's report went elsewhere")
        .next = fmt::format("name its file with {}, or take the command's own report flag out",
                            spec.common.configured ? "'report'" : "--report");
  }
}

void judge_sample_size(report::Check& result, const Spec& spec, const Observations& seen) {
  const auto& shard = seen.shard;
  const int share = spec.runs < shard.index ? 0 : (spec.runs - shard.index) / shard.count + 1;
  if (seen.runs >= share || result.verdict > report::Verdict::inconclusive) return;
  auto& finding = result.raise(
      rules::too_few_runs,
      fmt::format("only {} of the {} runs that are needed{}", seen.runs, share,
                  spec.budget ? " fitted in the budget of " + format_duration(*spec.budget) : ""));
  if (seen.downloaded) {
    finding.next = "pass the reports of more runs";
  } else if (spec.budget && seen.runs > 0) {
    finding.next = "raise the budget to at least " + format_duration(*spec.budget * share / seen.runs);
  }
}

struct TestCounts {
  int flaky = 0;
  int failing = 0;
  int excused = 0;
};

TestCounts count_tests(const report::Check& result) {
  TestCounts counts;
  for (const auto& test : result.tests) {
    if (test.failed == 0) break;
    ++(test.passed > 0 ? counts.flaky : counts.failing);
    counts.excused += test.excused ? 1 : 0;
  }
  return counts;
}

std::string summary_of(const report::Check& result, const Observations& seen) {
  const TestCounts counts = count_tests(result);
  if (seen.runs == 0)
    return result.verdict == report::Verdict::held ? "no run falls to this shard" : "no run was made";
  const std::string tests = plural(result.tests.size(), "test");
  if (counts.flaky + counts.failing > 0) {
    std::vector<std::string> parts;
    if (counts.flaky > 0) parts.push_back(fmt::format("{} flaky", counts.flaky));
    if (counts.failing > 0) parts.push_back(fmt::format("{} always failing", counts.failing));
    return fmt::format("{} of {}, in {}{}", join(parts, " and "), tests, runs_counted(result.runs),
                       counts.excused > 0 ? fmt::format("; {} quarantined", counts.excused) : "");
  }
  if (seen.failing.count == seen.runs) return fmt::format("{0} of {0} runs failed", seen.runs);
  if (seen.failing.count > 0) return "failed " + rate_in_words(seen.failing.count, seen.runs);
  if (result.verdict > report::Verdict::inconclusive)
    return runs_counted(seen.runs) + ", which cannot count as passes";
  return fmt::format("{}failed 0 of {}: below {} at 95% confidence", result.tests.empty() ? "" : tests + "; ",
                     seen.runs, percent(stats::rate_upper_bound(0, seen.runs)));
}

std::string result_word(const report::Check& result, const Observations& seen) {
  if (result.verdict == report::Verdict::untrusted) return "UNTRUSTED";
  if (seen.runs == 0 && result.verdict == report::Verdict::held) return "NO-RUNS";
  const bool some_runs_only =
      std::any_of(seen.unaccounted.begin(), seen.unaccounted.end(),
                  [&](const auto& failure) { return failure.second.runs.count < seen.runs; });
  if (seen.statuses.size() > 1 || count_tests(result).flaky > 0 || some_runs_only) return "FLAKY";
  if (seen.failing.count > 0) return seen.failing.count < seen.runs ? "FLAKY" : "STABLE-FAIL";
  return result.verdict == report::Verdict::inconclusive ? "INCONCLUSIVE" : "STABLE-PASS";
}

void add_facts(report::Check& result, const Spec& spec, const Observations& seen) {
  const auto add = [&](std::string label, const std::string& value) {
    if (!value.empty()) result.facts.push_back({std::move(label), value});
  };
  if (!seen.downloaded) add("statuses", statuses_in_words(seen));
  const bool order_may_matter = seen.shuffled && result.result == "FLAKY";
  const std::string_view way_out = spec.common.configured ? " ('shuffle: false' keeps its own order)"
                                                          : " (--no-shuffle keeps its own order)";
  add("runner", seen.runner + std::string(order_may_matter ? way_out : ""));
  if (!seen.new_tests.empty()) {
    add("new tests", fmt::format("{} for {}", plural(static_cast<std::size_t>(seen.extra_runs), "extra run"),
                                 join_some(seen.new_tests, 5)));
  }
  add("stale, not read", join_some(seen.stale_reports, 3));
  add("logs", spec.keep_logs);
  add("sample logs", spec.keep_samples);
}

std::string next_step(const report::Check& result, const Spec& spec, const Observations& seen) {
  if (seen.downloaded || seen.runs == 0) return "";
  if (result.verdict == report::Verdict::broken && seen.failing.count > 0) {
    if (!spec.common.configured && result.result != "FLAKY") return "";
    const bool has_flaky_test = !result.tests.empty() && result.tests.front().result == "FLAKY";
    const auto flaky = std::find_if(seen.tests.begin(), seen.tests.end(), [&](const TestTally& test) {
      return has_flaky_test && test.name.id == result.tests.front().id;
    });
    const RunSet& failing = flaky != seen.tests.end() ? flaky->failing : seen.failing;
    return "start from a seed that failed: " +
           command_again(spec, fmt::format("--seed {}", failing.first_seed));
  }
  const bool proves_little =
      result.result == "STABLE-PASS" && !spec.common.configured && seen.runs < stats::runs_to_bound(0.05);
  return proves_little ? "to rule out a rarer flake: " + command_again(spec, "--max-rate 5%") : "";
}

}  // namespace

report::Check judge(const Spec& spec, const Observations& seen) {
  if (const auto folded = with_retries_folded(seen)) return judge(spec, *folded);
  report::Check result = blank_result(spec.common, "flake");
  result.runs = seen.runs + seen.extra_runs;
  if (!seen.downloaded) result.seed = seen.seed;
  const bool by_status = seen.tests.empty() && seen.reported == 0;
  if (by_status) {
    judge_by_status(result, spec, seen);
  } else {
    judge_tests(result, spec, seen);
    judge_failures_outside_tests(result, spec, seen);
    const TestCounts counts = count_tests(result);
    const bool explained = counts.flaky + counts.excused > 0 || !seen.unaccounted.empty();
    if (seen.statuses.size() > 1 && !explained) raise_flaky_status(result, spec, seen);
  }
  raise_problems(result, spec, seen);
  review_quarantine(result, spec, seen);
  judge_sample_size(result, spec, seen);
  if (seen.downloaded) {
    result.raise(rules::one_commit,
                 "assumes that these reports come from one commit: across commits, a fix or a new bug looks "
                 "like a flake");
  }
  result.result = result_word(result, seen);
  result.summary = summary_of(result, seen);
  result.next = next_step(result, spec, seen);
  add_facts(result, spec, seen);
  if (result.result == "NO-RUNS") result.verdict = report::Verdict::skipped;
  return result;
}

}  // namespace holdfast::checks::flake

#include "engine/testing/hunt/wording.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/command_line.hpp"
#include "engine/checks/context.hpp"
#include "engine/diff/diff.hpp"
#include "engine/record/normalise/normalise.hpp"
#include "engine/stats/rates.hpp"
#include "engine/testing/run/rules.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::flake {
namespace {

using Status = Occurrences::value_type;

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

std::string difference(const Status& from, const Status& to) {
  const auto label = [](const Status& status) {
    return fmt::format("run {} ({}, seed {})", status.second.runs.first, status.first,
                       status.second.runs.first_seed);
  };
  const std::string diff =
      diff_lines(normalise::text(from.second.detail), normalise::text(to.second.detail), 24);
  if (diff.empty())
    return fmt::format("{} and {} printed the same, timings and the like apart", label(from), label(to));
  return fmt::format("--- {}\n+++ {}\n{}", label(from), label(to), diff);
}

std::string runs_in_words(const RunSet& runs) {
  return runs.count == 1 ? fmt::format("run {}", runs.first)
                         : fmt::format("{} runs, from run {}", runs.count, runs.first);
}

struct Describer {
  const Spec& spec;
  const Observations& seen;
  const report::Rule* rule;
  const Evidence& evidence;

  report::Finding failed_test(const JudgedTest& test) const {
    const TestTally& tally = *test.tally;
    const Occurrence& failure = commonest_failure(tally);
    const std::string how_often = tally.fails_second_run ? "when it ran a second time in one process"
                                  : tally.is_flaky()     ? rate_in_words(tally.failed, tally.runs())
                                                         : fmt::format("{0} of {0}", tally.failed);
    report::Finding text{
        .message = fmt::format(
            "{} failed {}{}", tally.name.id, how_often,
            test.excuse.entry != nullptr ? ", and " + excuse_in_words(test.excuse) : ": " + failure.message),
        .place = tally.place,
        .subject = tally.name.id,
        .link = link_of(test.excuse.entry)};
    if (rule == &rules::unproven) text.next = "raise the budget, so that it can be run until it passes";
    if (test.excused) return text;
    const auto seed = seen.downloaded ? "" : fmt::format(" (seed {})", failure.runs.first_seed);
    text.detail = fmt::format("In run {}{}:\n{}", failure.runs.first, seed, first_lines(failure.detail, 12));
    if (tally.is_flaky()) {
      text.next = tally.fails_second_run ? std::string(second_run_advice) : why_command(spec, tally.name.id);
      if (test.excuse.entry == nullptr && !tally.crashed)
        offer_quarantine(text, tally, seen.today, "To keep merging meanwhile");
    } else if (tally.failed > 1 && tally.present == seen.reported) {
      // Some runners list a file or a hook only when it fails, so it must have been in every run.
      text.next = "fix it: it fails every time, so this is a bug and not a race";
    }
    return text;
  }

  report::Finding several_tests() const {
    const TestTally& first = *evidence.tests.front()->tally;
    const auto listed = [&](const std::string& what, const char* next = "") {
      return report::Finding{.message = what + ": " + ids_in_words(evidence.tests, 5),
                             .place = first.place,
                             .subject = first.name.id,
                             .next = next};
    };
    if (rule == &rules::missing_test)
      return listed(
          "missing from some runs that passed",
          "a missing test is not a passing one: give each test a fixed name, and run them all every time");
    if (rule == &rules::hidden_retries)
      return listed("listed more often in some runs, so the runner's retries hide how it failed",
                    "turn the runner's retries off while hunting");
    if (rule == &rules::cut_short) return listed("missing from some runs");
    if (rule == &rules::always_skipped) return listed("skipped in every run");
    if (rule == &rules::sometimes_skipped)
      return listed("skipped in some runs, so tried less often than the rest");
    if (rule == &rules::together)
      return listed(fmt::format("failed in the same {} runs, so one cause is likely", first.failing.count));
    return failed_test(*evidence.tests.front());
  }

  report::Finding pattern() const {
    constexpr std::array patterns{
        "",
        "only in the first run: look for a cold cache, or something that the first run creates",
        "in every run after the first: look for something that a run leaves behind",
        "only in the first {0} runs: look for something that warms up",
        "in every run from run {1} on: look for something that builds up",
        "in every second run: look for something that one run leaves and the next removes"};
    const TestTally* test = evidence.tests.empty() ? nullptr : evidence.tests.front()->tally;
    const RunSet& failing = test != nullptr ? test->failing : seen.failing;
    const std::string id = test != nullptr ? test->name.id : "";
    const auto when = fmt::format(fmt::runtime(patterns.at(static_cast<std::size_t>(evidence.pattern))),
                                  failing.count, failing.first);
    return {.message = fmt::format("{} failed {}", id.empty() ? "it" : id, when), .subject = id};
  }

  report::Finding quarantine_entry() const {
    const Quarantined& entry = *evidence.entry;
    const auto about = [&](std::string message, std::string next) {
      return report::Finding{.message = std::move(message),
                             .place = entry.place,
                             .subject = entry.test,
                             .next = std::move(next),
                             .link = link_of(&entry)};
    };
    if (rule == &rules::expired)
      return about(fmt::format("the quarantine of {} ended on {}", entry.test, format_date(entry.until)),
                   "fix the test and remove the entry, or give it a later day");
    if (rule == &rules::releasable)
      return about(fmt::format("{0} passed {1} times out of {1}, so its rate is below {2}", entry.test,
                               evidence.count, percent(stats::rate_upper_bound(0, evidence.count))),
                   "remove its quarantine entry");
    return about(
        fmt::format("the quarantine entry {} matches no test", entry.test),
        seen.tests.empty()
            ? "quarantine needs per-test results: set 'runner', or write a report to $HOLDFAST_REPORT"
            : fmt::format("remove it, or correct it; ids look like \"{}\"", seen.tests.front().name.id));
  }

  report::Finding occurrence() const {
    const auto& [key, found] = *evidence.occurrence;
    if (rule == &rules::stable_fail) {
      if (seen.runs == 1)
        return {.message = fmt::format("failed in its only run ({})", key),
                .detail = log_excerpt(found.detail, 15)};
      return {.message = fmt::format("failed the same way in all {} runs ({})", seen.runs, key),
              .detail = log_excerpt(found.detail, 15),
              .next = "this is a bug, so do not look for a race. One run shows it: " +
                      shell_join(spec.common.run)};
    }
    if (rule == &rules::unaccounted) {
      return {.message = fmt::format("{} ({}), and no test accounts for it", found.message,
                                     runs_in_words(found.runs)),
              .subject = key,
              .detail = found.detail,
              .next = seen.downloaded ? ""
                                      : command_again(spec, fmt::format("--seed {}", found.runs.first_seed))};
    }
    std::map<const report::Rule*, std::string> remedies{
        {&rules::not_started, "check the command's name, its folder and its permissions"},
        {&rules::no_report, "have the command write to $HOLDFAST_REPORT, or name its file with " +
                                spelled_key(spec.common, "report")},
        {&rules::bad_report, "run the command once, and look at the report that it writes"},
        {&rules::incomplete_run, "find out why the runner stopped early"},
        {&rules::nothing_ran, "check the command's filters and its folder"},
        {&rules::too_few_tests,
         "find the tests that are gone, or lower " + spelled_key(spec.common, "min_tests")},
        {&rules::too_few_runs, "raise the budget"}};
    const bool in_some_runs =
        found.runs.count < seen.runs && rule->effect == report::Effect::untrusted && !seen.downloaded;
    return {.message = found.message + (in_some_runs ? " (in " + runs_in_words(found.runs) + ")" : ""),
            .detail = found.detail,
            .next = remedies[rule]};
  }

  report::Finding whole_run() const {
    if (rule == &rules::flaky) {
      const auto order = ranked_statuses(seen);
      return {.message = seen.failing.count == seen.runs
                             ? "failed every time, but in different ways: " + statuses_in_words(seen)
                             : "failed " + rate_in_words(seen.failing.count, seen.runs),
              .detail = difference(*order[0], *order[1]),
              .next = why_command(spec, "")};
    }
    if (rule == &rules::too_few_runs) {
      const std::string fitted =
          spec.budget ? " fitted in the budget of " + format_duration(*spec.budget) : "";
      return {.message =
                  fmt::format("only {} of the {} runs that are needed{}", seen.runs, evidence.count, fitted),
              .next = seen.downloaded ? "pass the reports of more runs"
                      : spec.budget && seen.runs > 0
                          ? "raise the budget to at least " +
                                format_duration(*spec.budget * evidence.count / seen.runs)
                          : ""};
    }
    if (rule == &rules::tests_not_read) {
      return {.message = "only exit statuses were judged: the runner's report went elsewhere",
              .next = fmt::format("name its file with {}, or take the command's own report flag out",
                                  spelled_key(spec.common, "report"))};
    }
    if (rule == &rules::stopped_early)
      return {.message = fmt::format("stopped after {} of {} runs: what fails every time must be fixed first",
                                     seen.runs, spec.runs)};
    if (rule == &rules::no_report)
      return {.message =
                  fmt::format("no report in {}, though other runs had one", runs_in_words(seen.unreported))};
    if (rule == &rules::failing_test)
      return {.message = fmt::format("{} more tests failed; the JSON report lists them all", evidence.count)};
    return {.message =
                "assumes that these reports come from one commit: across commits, a fix or a new bug looks "
                "like a flake"};
  }
};

}  // namespace

report::Finding describe(const Spec& spec, const Observations& seen, const Judgement::Finding& finding) {
  const Evidence& evidence = finding.evidence;
  const Describer words{spec, seen, finding.rule, evidence};
  if (evidence.pattern != Pattern::none) return words.pattern();
  if (evidence.entry != nullptr) return words.quarantine_entry();
  if (evidence.occurrence != nullptr) return words.occurrence();
  return evidence.tests.empty() ? words.whole_run() : words.several_tests();
}

std::string first_lines(std::string_view text, std::size_t count) {
  const auto lines = split_lines(text);
  std::string kept;
  for (std::size_t index = 0; index < std::min(count, lines.size()); ++index)
    kept += shorten(lines[index], 200) + "\n";
  return lines.size() > count ? kept + "…\n" : kept;
}

std::string subject_options(const Spec& spec) {
  std::string options;
  if (!spec.report.empty()) options += "--report " + shell_quote(spec.report) + " ";
  if (!spec.runner.empty()) options += "--runner " + spec.runner + " ";
  if (spec.common.timeout) options += fmt::format("--timeout {:g}s ", spec.common.timeout->count());
  const auto& argv = spec.common.run;
  return options + (argv.size() == 3 && argv == process::shell(argv[2]) ? "--cmd " + shell_quote(argv[2])
                                                                        : "-- " + shell_join(argv));
}

void offer_quarantine(report::Finding& finding, const TestTally& test, Date today, std::string_view purpose,
                      std::size_t kept) {
  // A ? matches any one character, so it stands in for a * or a line end in the id, and widens nothing much.
  static const Regex unwritable(R"([*\x00-\x1f])");
  const double most = std::ceil(stats::rate_interval(test.failed, test.runs()).high * 20) * 5;
  const auto quoted = [](std::string_view text) {
    return "\"" + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + "\"";
  };
  const auto& entry = finding.entries.emplace_back(
      report::ConfigEntry{.list = "quarantine",
                          .test = unwritable.replace_all(test.name.id.substr(0, kept), "?") +
                                  (kept < test.name.id.size() ? test.name.id.substr(kept, 1) + "*" : ""),
                          .until = format_date(today + std::chrono::days(30)),
                          .max_rate = most < 100 && test.passed > 0 ? fmt::format("{:.0f}%", most) : "",
                          .reason = shorten(commonest_failure(test).message, 50),
                          .mute = test.passed == 0});
  finding.detail +=
      fmt::format("{}, add this to the check's quarantine:\n- {{ test: {}, until: {}, {}reason: {} }}",
                  purpose, quoted(entry.test), entry.until,
                  entry.mute               ? "mute: true, "
                  : entry.max_rate.empty() ? ""
                                           : "max_rate: " + entry.max_rate + ", ",
                  quoted(entry.reason));
}

std::string why_command(const Spec& spec, const std::string& id) {
  // A part of the id will do, and one that starts with a dash would be taken for a flag.
  const std::string part = id.substr(std::min(id.find_first_not_of('-'), id.size()));
  const std::string test = part.empty() ? "" : " " + shell_quote(part);
  if (spec.common.configured) return holdfast_command(spec.common, "why") + test;
  return fmt::format("holdfast why{} {}", test,
                     spec.common.run.empty() ? "-- COMMAND" : subject_options(spec));
}

std::string excuse_in_words(const Excuse& excuse) {
  const Quarantined& entry = *excuse.entry;
  const std::string until = format_date(entry.until);
  const std::array<std::string, 5> by_refusal{
      fmt::format("is quarantined until {}: {}", until, entry.reason), "its quarantine ended on " + until,
      "quarantine does not excuse a test that never passes",
      "that is above its quarantine's max_rate of " + percent(entry.max_rate.value_or(0)),
      "quarantine does not excuse a crash or a timeout"};
  Words tracking;
  if (!entry.owner.empty()) tracking.push_back("owner " + entry.owner);
  if (!entry.ticket.empty()) tracking.push_back("ticket " + entry.ticket);
  return by_refusal.at(static_cast<std::size_t>(excuse.refusal)) +
         (tracking.empty() ? "" : " (" + join(tracking, ", ") + ")");
}

std::string link_of(const Quarantined* entry) {
  const bool is_address =
      entry != nullptr && (entry->ticket.starts_with("https://") || entry->ticket.starts_with("http://"));
  return is_address ? entry->ticket : "";
}

std::string rate_in_words(int failed, int samples) {
  const auto interval = stats::rate_interval(failed, samples);
  return fmt::format("{} of {} ({}; 95% interval {} to {})", failed, samples,
                     percent(static_cast<double>(failed) / samples), percent(interval.low),
                     percent(interval.high));
}

std::string statuses_in_words(const Observations& seen) {
  std::vector<std::string> parts;
  for (const auto* status : ranked_statuses(seen)) {
    parts.push_back(fmt::format("{} in {}", status->first, plural(status->second.runs.count, "run")));
  }
  return join(parts, ", ");
}

std::string ids_in_words(const std::vector<const JudgedTest*>& tests, std::size_t most) {
  std::vector<std::string> ids;
  ids.reserve(tests.size());
  for (const auto* test : tests) ids.push_back(test->tally->name.id);
  return join_some(ids, most);
}

std::string command_again(const Spec& spec, const std::string& options) {
  if (spec.common.configured) return holdfast_command(spec.common, "check") + " " + options;
  return fmt::format("holdfast hunt {} {}{}{}", options,
                     spec.jobs > 1 ? fmt::format("--jobs {} ", spec.jobs) : "",
                     spec.shuffle == false ? "--no-shuffle " : "", subject_options(spec));
}

const Occurrence& commonest_failure(const TestTally& test) {
  return std::ranges::max_element(test.failures, {}, [](const auto& each) { return each.second.runs.count; })
      ->second;
}

}  // namespace holdfast::checks::flake

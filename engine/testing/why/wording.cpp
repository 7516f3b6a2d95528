#include "engine/testing/hunt/wording.hpp"

#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/why/rules.hpp"
#include "engine/testing/why/why.hpp"

namespace holdfast::checks::flake::why {
namespace {

struct Wording {
  std::string_view result;
  std::string_view name;
  std::string_view advice;
};

const Wording& wording_of(Cause cause) {
  static constexpr std::array<Wording, 9> all{{
      {"WORKERS", "the runner's workers",
       "look for something that it shares with tests that run at the same time"},
      {"ORDER", "test order", "have each test set up the state that it needs, and put back what it changes"},
      {"SEED", "the random seed",
       "some random input fails it every time: debug with that seed, then seed the test"},
      {"TEMPORARY-FOLDER", "the temporary folder", "give its temporary files unique names, and remove them"},
      {"SECOND-RUN", "a second run in one process", second_run_advice},
      {"TIME-ZONE", "the time zone", "name the zone wherever the test or the code turns a time into a date"},
      {"LOCALE", "the locale",
       "name the locale and the encoding wherever text is formatted, parsed or sorted"},
      {"LOAD", "CPU load", "look for a tight timeout or a sleep, and wait for the event instead"},
      {"PARALLEL", "copies in parallel",
       "look for something that copies share: a fixed temporary path, a port, a database"},
  }};
  return all.at(static_cast<std::size_t>(cause));
}

std::string fraction_of(const Count& count) { return fmt::format("{} of {}", count.failed, count.runs); }

std::string contrast_in_words(const Contrast& contrast) {
  return fmt::format("failed {} ({}) against {} ({})", fraction_of(contrast.worse()), contrast.worse().label,
                     fraction_of(contrast.better()), contrast.better().label);
}

report::Table table_of(const Evidence& evidence) {
  report::Table table{.title = "One thing varied at a time",
                      .columns = {"condition", "failed", "against", "failed", "p", ""}};
  for (const auto& contrast : evidence.contrasts) {
    if (contrast.varied.runs == 0 || contrast.control.runs == 0) continue;
    const double p = contrast.p_value();
    table.rows.push_back({contrast.varied.label, fraction_of(contrast.varied), contrast.control.label,
                          fraction_of(contrast.control), fmt::format("{:.2g}", p),
                          contrast.supported ? "differs" : ""});
  }
  return table;
}

void name_cause(report::CheckResult& result, const Evidence& evidence, const Contrast& found) {
  const Wording& wording = wording_of(found.cause);
  result.result = wording.result;
  result.summary = fmt::format("the cause is {}{}", found.supported ? "" : "probably ", wording.name);
  const std::string strength =
      found.supported ? ""
                      : fmt::format("; p is {:.2g}, and the budget ended before it could reach {:.2g}",
                                    found.p_value(), evidence.threshold);
  auto& finding = result.raise(found.supported ? rules::cause : rules::likely,
                               fmt::format("{}: {}{}", wording.name, contrast_in_words(found), strength));
  finding.detail = found.worse().message;
  finding.next = wording.advice;
  const std::string& other = found.better().message;
  if (!other.empty() && testreports::signature(other) != testreports::signature(found.worse().message)) {
    result.raise(rules::other_failure,
                 fmt::format("it also fails in another way ({}): {}", found.better().label, other));
  }
  if (!evidence.culprits) return;
  const std::string tests = join(evidence.culprits->ids, " and ");
  const std::string relation =
      evidence.culprits->pollute ? "fails after " + tests : "fails alone, and passes after " + tests;
  result.summary += ": it " + relation;
  result.facts.push_back({evidence.culprits->pollute ? "polluter" : "state-setter", tests});
  result.facts.push_back({"narrowed in", plural(evidence.culprits->runs, "run")});
  result.raise(rules::culprit, fmt::format("{} {}", evidence.test, relation));
}

void admit_unknown(report::CheckResult& result, const Evidence& evidence) {
  const std::string reason = evidence.command.empty() ? "it never failed"
                             : !evidence.ever_passed
                                 ? "it failed every time"
                                 : "no condition made a difference that chance does not explain";
  result.result = "UNKNOWN";
  result.summary = "the cause is unknown";
  auto& finding =
      result.raise(rules::unknown, reason + (evidence.budget_ended ? ", before the budget ended" : ""));
  const bool always_failed = !evidence.command.empty() && !evidence.ever_passed;
  finding.next = evidence.budget_ended && !always_failed
                     ? fmt::format("give it a larger --budget: only {} fitted", plural(evidence.runs, "run"))
                 : evidence.command.empty() ? "run this on the machine where it fails"
                 : always_failed
                     ? "look for a plain bug, or for something that an earlier run left outside TMPDIR"
                     : "look for a race, the network, the clock, or randomness that no seed reaches";
  if (evidence.command.empty()) result.next = finding.next;
  if (const Contrast* lead = strongest(evidence.contrasts); lead != nullptr && evidence.budget_ended) {
    result.facts.push_back(
        {"best lead", fmt::format("{}: {}; p is {:.2g}, which chance may explain",
                                  wording_of(lead->cause).name, contrast_in_words(*lead), lead->p_value())});
  }
}

}  // namespace

report::CheckResult describe(const Spec& spec, const Evidence& evidence) {
  report::CheckResult result = blank_result(spec.common, "flake");
  result.runs = evidence.runs;
  result.seed = evidence.seed;
  result.strict = false;  // an unknown cause is an answer, and breaks no promise
  if (!evidence.place.file.empty()) result.place = evidence.place;
  result.facts.push_back({"test", evidence.test.empty() ? "the whole run" : evidence.test});
  result.facts.push_back({"runs", std::to_string(evidence.runs)});
  if (!evidence.culprits)
    result.facts.push_back({"a cause needs", fmt::format("p below {:.2g}, which allows for every contrast",
                                                         evidence.threshold)});
  constexpr std::array untried{"alone (no test is singled out)",
                               "alone (selecting the test did not run it)",
                               "alone (no runner that can select tests)",
                               "other orders (holdfast cannot shuffle this command)",
                               "CPU starvation (nothing here can hold a run to one CPU)",
                               "copies (they would overwrite each other's report)"};
  for (const auto reason : evidence.untried)
    result.facts.push_back({"not tried", untried.at(static_cast<std::size_t>(reason))});
  result.tables.push_back(table_of(evidence));

  const Contrast* found = answer(evidence);
  found != nullptr ? name_cause(result, evidence, *found) : admit_unknown(result, evidence);
  if (const Count& lost = evidence.lost; lost.failed > 0) {
    const bool spoils = found == nullptr && 2 * lost.failed > lost.runs;
    auto& finding = result.raise(spoils ? rules::mostly_lost : rules::lost,
                                 fraction_of(lost) + " runs gave no result for the test");
    finding.detail = lost.message;
    if (spoils) finding.next = "find out what ended those runs, and ask again";
  }
  for (auto& finding : result.findings) finding.subject = evidence.test;
  if (evidence.command.empty()) return result;
  const Count& replays = evidence.reproduced;
  const std::string rate =
      replays.runs == 0 ? "gave no result" : "failed " + rate_in_words(replays.failed, replays.runs);
  // As a comment, so that the whole line can be pasted.
  result.next = fmt::format("{}  # {}", evidence.command, rate);
  return result;
}

}  // namespace holdfast::checks::flake::why

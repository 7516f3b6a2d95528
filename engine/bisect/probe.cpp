#include <holdfast/bisect/probe.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/flake.hpp>
#include <holdfast/checks/record/rules.hpp>
#include <holdfast/testreports/messages.hpp>

namespace holdfast::bisect {
namespace {

namespace flake = checks::flake;

constexpr std::size_t longest_manner = 300;
constexpr std::size_t log_lines_shown = 10;

bool is_quarantined(const flake::Spec& spec, const std::string& test, Date today) {
  return std::any_of(spec.quarantine.begin(), spec.quarantine.end(),
                     [&](const auto& entry) { return today <= entry.until && glob_match(entry.test, test); });
}

/// Why the run might not have got as far as failing in `test`; empty if it did. No `test` means the whole
/// run.
std::string what_hides(const flake::Run& run, const std::string& test) {
  const auto failures = flake::symptoms(run);
  const auto own =
      std::find_if(failures.begin(), failures.end(), [&](const auto& each) { return each.test == test; });
  if (own != failures.end()) return "it fails in another way: " + own->message;
  const bool listed = run.report && std::any_of(run.report->cases.begin(), run.report->cases.end(),
                                                [&](const auto& each) { return printable(each.id) == test; });
  if (listed) return "";
  if (!run.problems.empty()) return run.problems.front().message;
  // In a run that passed, a test that is absent has not been written yet, and so cannot fail.
  if (test.empty() || failures.empty()) return "";
  return "the run fails without reaching that test: " + failures.front().message;
}

Trial try_flake(const flake::Spec& spec, const Request& request, checks::Context& context,
                const Attempt& attempt) {
  const auto run = flake::Subject(spec, context.runner, context.tree)
                       .run({.number = attempt.number, .seed = context.seed});
  const auto with_log = [&](const std::string& cause) {
    return cause.empty() ? "" : replace_all(cause, "\n", " ") + '\n' + last_lines(run.log, log_lines_shown);
  };
  if (run.could_not_start)
    return {.obstacle = with_log("the command did not start: " + run.outcome.describe())};

  Trial trial{.obstacle = with_log(what_hides(run, attempt.wanted ? attempt.wanted->subject : ""))};
  for (auto& failure : flake::symptoms(run)) {
    // With no report, a command's last words are all the message there is.
    const auto last_words = run.report ? "" : testreports::signature(last_lines(trim(run.log), 1));
    if (!last_words.empty()) failure.signature += ": " + last_words;
    trial.symptoms.push_back(
        {printable(failure.test),
         request.any_message ? "" : shorten(printable(failure.signature), longest_manner)});
  }
  return trial;
}

/// For a kind that judges a whole measurement at once: each error that it finds is a symptom.
Trial trial_of(const report::Check& result) {
  Trial trial{.runs = result.runs};
  for (const auto& finding : result.findings) {
    if (finding.level != report::Level::error) continue;
    if (result.verdict == report::Verdict::broken) {
      trial.symptoms.push_back({printable(finding.subject), finding.rule});
    } else if (trial.obstacle.empty()) {
      trial.obstacle = finding.message + '\n' + finding.detail;
    }
  }
  if (result.verdict == report::Verdict::inconclusive) trial.obstacle = "inconclusive: " + result.summary;
  return trial;
}

Trial try_record(const checks::Check& check, checks::Context& context) {
  const auto result = check.run(context);
  Trial trial = trial_of(result);
  // A command that crashes has other output too, which says nothing of the output it would have had.
  for (const auto& finding : result.findings) {
    if (finding.rule != checks::record::rules::exit_changed.id) continue;
    trial.symptoms = {{finding.subject, finding.rule}};
    trial.obstacle = finding.message;
  }
  return trial;
}

}  // namespace

Probe probe_for(const checks::Check& check, const Request& request) {
  if (const auto* hunt = dynamic_cast<const flake::FlakeCheck*>(&check)) {
    return {
        .model = flake_model(hunt->spec().runs),
        .unit = "run",
        .attempt = [&, hunt](auto& context,
                             auto& attempt) { return try_flake(hunt->spec(), request, context, attempt); },
        .excuses = [hunt](const auto& test,
                          Date today) { return is_quarantined(hunt->spec(), test, today); }};
  }
  return {.model = record_model(), .unit = "run", .attempt = [&](auto& context, auto&) {
            return try_record(check, context);
          }};
}

}  // namespace holdfast::bisect

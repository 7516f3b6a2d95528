#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/testing/hunt/check.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/test_command.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::size_t longest_manner = 300;
constexpr std::size_t log_lines_shown = 10;

bool is_quarantined(const Spec& spec, const std::string& test, Date today) {
  return std::ranges::any_of(spec.quarantine, [&](const auto& entry) {
    return today <= entry.until && glob_match(entry.test, test);
  });
}

/// Why the run might not have got as far as failing in `test`; empty if it did. No `test` means the whole
/// run.
std::string what_hides(const Run& run, const std::string& test) {
  const auto failures = failures_in(run);
  const auto own = std::ranges::find(failures, test, &RunFailure::test);
  if (own != failures.end()) return "it fails in another way: " + own->message;
  if (std::ranges::any_of(run.cases(), [&](const auto& each) { return printable(each.id) == test; }))
    return "";
  if (!run.problems.empty()) return run.problems.front().message;
  // In a run that passed, a test that is absent has not been written yet, and so cannot fail.
  if (test.empty() || failures.empty()) return "";
  return "the run fails without reaching that test: " + failures.front().message;
}

Trial try_flake(const Spec& spec, Context& context, int number, const std::optional<Symptom>& sought) {
  const auto run =
      TestCommand(spec, context.runner, context.tree).run({.number = number, .seed = context.seed});
  const auto with_log = [&](const std::string& cause) {
    return cause.empty() ? "" : replace_all(cause, "\n", " ") + '\n' + log_excerpt(run.log, log_lines_shown);
  };
  if (run.could_not_start)
    return {.obstacle = with_log("the command did not start: " + run.outcome.describe())};

  Trial trial{.obstacle = with_log(what_hides(run, sought ? sought->subject : ""))};
  for (auto& failure : failures_in(run)) {
    // With no report, a command's last words are all the message there is.
    const auto last_words = run.report ? "" : testreports::signature(last_lines(trim(run.log), 1));
    if (!last_words.empty()) failure.signature += ": " + last_words;
    trial.symptoms.push_back(
        {printable(failure.test), shorten(printable(failure.signature), longest_manner)});
  }
  return trial;
}

}  // namespace

TrialMethod suite_trial_method(const Spec& spec) {
  // The failure may come at any rate: these are even in the logarithm of the odds, from 0.25% to 95%.
  Model model{.affected = {{1, 2}},
              .unaffected = {{0, 0.96}, {0.002, 0.02}, {0.02, 0.02}},
              .sightings = 3,
              .patience = std::max(100, 5 * spec.runs),
              .attempts = 12};
  for (int step = -12; step <= 6; ++step) model.affected.push_back({1 / (1 + std::exp(-step / 2.0)), 1});
  return {.model = model,
          .attempt = [spec](auto& context, int number,
                            auto& sought) { return try_flake(spec, context, number, sought); },
          .manner_is_message = true,
          .excuses = [spec](auto& test, Date today) { return is_quarantined(spec, test, today); }};
}

}  // namespace holdfast::checks::flake

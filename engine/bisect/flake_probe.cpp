#include <algorithm>

#include <holdfast/base/text.hpp>
#include <holdfast/bisect/probe.hpp>
#include <holdfast/checks/flake/flake.hpp>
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
                const Evidence& evidence) {
  const auto run = flake::Subject(spec, context.runner, context.tree)
                       .run({.number = evidence.trials + 1, .seed = context.seed});
  const auto with_log = [&](const std::string& cause) {
    return cause.empty() ? "" : replace_all(cause, "\n", " ") + '\n' + log_excerpt(run.log, log_lines_shown);
  };
  if (run.could_not_start)
    return {.obstacle = with_log("the command did not start: " + run.outcome.describe())};

  Trial trial{.obstacle = with_log(what_hides(run, evidence.symptom ? evidence.symptom->subject : ""))};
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

}  // namespace

std::optional<Probe> flake_probe(const checks::Check& check, const Request& request) {
  const auto* hunt = dynamic_cast<const flake::FlakeCheck*>(&check);
  if (hunt == nullptr) return std::nullopt;
  const flake::Spec& spec = hunt->spec();
  return Probe{
      .model = flake_model(spec.runs),
      .attempt = [&](auto& context, auto& evidence) { return try_flake(spec, request, context, evidence); },
      .excuses = [&](auto& test, Date today) { return is_quarantined(spec, test, today); }};
}

}  // namespace holdfast::bisect

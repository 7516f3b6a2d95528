#include "engine/testing/run/tally.hpp"
#include "engine/testing/why/experiment.hpp"
#include "engine/testing/why/trials.hpp"
#include "engine/testing/why/why.hpp"

namespace holdfast::checks::flake::why {
namespace {

constexpr int least_replays = 3;
/// Enough if they all fail.
constexpr int few_replays = 5;
constexpr int most_replays = 20;

void reproduce(Trials& trials, const Sample& failure, std::optional<Cause> cause, Evidence& evidence) {
  evidence.command =
      trials.line_for(failure, cause, std::filesystem::temp_directory_path() / "holdfast-report.out");
  evidence.condition = failure.condition;
  Count& count = evidence.reproduced;
  for (int made = 0; made < most_replays && (made < least_replays ? !trials.interrupted() : trials.within(1));
       ++made) {
    if (count.failed >= few_replays && count.failed == made) return;
    count.add(trials.line_fails(failure, cause));
  }
}

}  // namespace

Evidence collect(const Spec& spec, Context& context, const Question& question) {
  Evidence evidence{.seed = context.seed};
  Trials trials(spec, context, question);
  context.progress.begin("looking for the test", 0);
  if (auto target = choose_target(trials, spec, question)) {
    std::vector tests{std::move(*target)};
    locate_tests(tests, trials.command().cwd(), context.top);
    evidence.test = tests.front().name.id;
    evidence.place = tests.front().place;
    trials.aim_at(tests.front().name);
    trials.cases.clear();
  }

  context.progress.begin("trying other orders", 0);
  Experiment experiment(trials, spec, question.variables, context.seed);
  experiment.look_for_order();
  const Arm* alone = experiment.alone();
  if (!experiment.has_telling_order()) {
    context.progress.begin("varying one thing at a time", 0);
    experiment.conduct(true);
  }
  auto narrowed = experiment.has_telling_order() ? narrow(trials, experiment, 0.9) : std::nullopt;
  if (!narrowed) {
    context.progress.begin("varying one thing at a time", 0);
    evidence.budget_ended = !experiment.conduct();
    const auto contrasts = experiment.contrasts();
    const Contrast* found = decisive(contrasts);
    if (found != nullptr && found->cause == Cause::order) narrowed = narrow(trials, experiment, 0.95);
  }
  evidence.contrasts = experiment.contrasts();
  evidence.untried = experiment.untried();
  evidence.threshold = experiment.threshold();
  evidence.ever_passed = experiment.ever_passed();
  if (narrowed) evidence.contrasts.insert(evidence.contrasts.begin(), narrowed->contrast);

  const Contrast* found = answer(evidence);
  const auto cause = found != nullptr ? std::optional(found->cause) : std::nullopt;
  std::optional<Sample> failure;
  if (narrowed) {
    failure = narrowed->culprits.pollute ? narrowed->sample : alone->failure;
    evidence.culprits = std::move(narrowed->culprits);
  } else if (const Arm* arm = experiment.failing_arm(found)) {
    failure = arm->failure;
  }
  context.progress.begin("reproducing", 0);
  if (failure) reproduce(trials, *failure, cause, evidence);
  context.progress.end();
  evidence.runs = trials.runs();
  evidence.lost = trials.lost();
  return evidence;
}

}  // namespace holdfast::checks::flake::why

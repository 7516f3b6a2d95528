#include <holdfast/checks/flake/places.hpp>
#include <holdfast/why/narrow.hpp>
#include <holdfast/why/target.hpp>
#include <holdfast/why/why.hpp>

namespace holdfast::why {
namespace {

constexpr int least_replays = 3;
constexpr int most_replays = 20;

void reproduce(Lab& lab, const Sample& failure, std::optional<Cause> cause, Evidence& evidence) {
  evidence.command = lab.line_for(failure, cause);
  for (int run = 0; run < most_replays && !lab.interrupted() && (run < least_replays || lab.within(1));
       ++run) {
    const auto failed = lab.line_fails(failure, cause);
    evidence.reproduced.runs += failed ? 1 : 0;
    evidence.reproduced.failed += failed == true ? 1 : 0;
  }
}

}  // namespace

Evidence collect(const checks::flake::Spec& spec, checks::Context& context, const Question& question) {
  Evidence evidence{.seed = context.seed};
  Lab lab(spec, context, question);
  context.progress.begin("looking for the test", 0);
  if (auto target = choose_target(lab, spec, question)) {
    std::vector tests{std::move(*target)};
    checks::flake::locate_tests(tests, lab.subject().cwd(), context.top);
    evidence.test = tests.front().name.id;
    evidence.place = tests.front().place;
    lab.aim_at(tests.front().name);
  }

  context.progress.begin("varying one thing at a time", 0);
  Experiment experiment(lab, spec, question.means, context.seed);
  evidence.budget_ended = !experiment.conduct();
  evidence.contrasts = experiment.contrasts();
  evidence.untried = experiment.untried();
  const Contrast* found = decisive(evidence.contrasts);
  const auto cause = found != nullptr ? std::optional(found->cause) : std::nullopt;
  const Arm* arm = experiment.failing_arm(found);
  std::optional<Sample> failure = arm != nullptr ? arm->failure : std::nullopt;

  if (cause == Cause::order) {
    context.progress.begin("narrowing down the order", 0);
    if (auto narrowed = narrow(lab, experiment)) {
      failure = narrowed->culprits.pollute ? narrowed->sample : experiment.alone()->failure;
      evidence.culprits = std::move(narrowed->culprits);
    }
  }
  context.progress.begin("reproducing", 0);
  if (failure) reproduce(lab, *failure, cause, evidence);
  context.progress.end();
  evidence.runs = lab.runs();
  return evidence;
}

}  // namespace holdfast::why

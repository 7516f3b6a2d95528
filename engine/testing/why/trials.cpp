#include "engine/testing/why/trials.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::checks::flake::why {
namespace {

/// No run here takes its order or its folder from the check, so that only what is varied differs.
RunOptions options_of(Condition condition, int number, std::uint64_t seed) {
  condition.shuffled = condition.shuffled.value_or(false);
  condition.folder = std::max(condition.folder, Condition::Folder::fresh);
  return {.number = number,
          .seed = seed,
          .condition = std::move(condition),
          .seed_everything = true,
          .keep_going = true};
}

}  // namespace

Trials::Trials(const Spec& spec, Context& context, const Question& question)
    : spec_(spec),
      context_(context),
      question_(question),
      // The reproducing command outlives this process, and so must what it needs.
      command_(spec, context.runner, context.tree, context.tree.root / ".holdfast" / "helpers"),
      budget_(context.runner, question.budget) {}

Run Trials::start(const RunOptions& options) {
  Run run = command_.run(options);
  if (run.outcome.ending == process::Ending::interrupted) budget_.stop();
  context_.progress.advance(++runs_);
  return run;
}

Run Trials::run(const Condition& condition) {
  return start(options_of(condition, runs_ + 1, seed_of_run(context_.seed, runs_ + 1)));
}

Sample Trials::sample(const Condition& condition) {
  const Run done = run(condition);
  Sample sample = sample_of(done, condition);
  if (interrupted()) return sample;
  ++lost_.runs;
  if (!sample.failed && lost_.failed++ == 0)
    lost_.message = done.outcome.describe() + "\n" + log_excerpt(done.log, 5);
  return sample;
}

std::optional<bool> Trials::verdict_on(const Run& run, const Condition& condition) const {
  if (interrupted() || run.could_not_start) return std::nullopt;
  if (!target_) return !failures_in(run).empty();
  const Tests tests = cases.empty() ? Tests{*target_} : cases;
  if (std::ranges::all_of(tests, [&](const TestName& test) { return result_of(run, test.id) != nullptr; }))
    return std::ranges::any_of(tests,
                               [&](const TestName& test) { return result_of(run, test.id)->failed > 0; });
  // Among a chosen few a crash is the test's own. In the whole suite it could be any test's.
  if (!condition.only.empty() && run.outcome.crashed()) return true;
  return std::nullopt;
}

std::vector<testreports::Case> Trials::list() {
  auto tests = command_.list();
  runs_ += tests.empty() ? 0 : 1;
  return tests;
}

void Trials::keep_for_later(const Condition& condition, Run run) {
  constexpr std::size_t most = 8;
  run.log.clear();
  survey_.emplace_back(condition, std::move(run));
  if (survey_.size() > most) survey_.pop_front();
}

std::vector<Sample> Trials::take_survey() {
  std::vector<Sample> samples;
  for (const auto& [condition, run] : std::exchange(survey_, {}))
    samples.push_back(sample_of(run, condition));
  return samples;
}

Sample Trials::sample_of(const Run& done, const Condition& condition) const {
  Sample sample{.condition = condition,
                .number = done.number,
                .failed = verdict_on(done, condition),
                .took = done.outcome.wall};
  sample.condition.seed = done.seed;
  for (const auto& failure : failures_in(done)) {
    const bool is_own = (target_ && failure.test == target_->id) ||
                        std::ranges::count(cases, failure.test, &TestName::id) > 0;
    if (is_own || (sample.message.empty() && (!target_ || failure.test.empty())))
      sample.message = failure.message;
  }
  if (!target_) return sample;
  auto* side = &sample.before;
  for (const auto& test : done.cases()) {
    if (test.id == target_->id) {
      side = &sample.after;
    } else if (test.passed + test.failed > 0) {
      side->push_back({test.id, test.name, test.group});
    }
  }
  return sample;
}

/// Where the exit status says it all, the line is shorter without a report.
bool Trials::needs_report(const Condition& condition) const {
  return !command_.asks_for_report() || (target_ && condition.only.empty());
}

std::string Trials::line_for(const Sample& failure, std::optional<Cause> cause,
                             const std::filesystem::path& report) const {
  const Condition& condition = failure.condition;
  auto options = options_of(condition, failure.number, condition.seed.value_or(1));
  options.seed_everything = cause == Cause::seed;
  options.keep_going = false;
  const bool reports = needs_report(condition);
  process::Command command = command_.command(options, reports ? report : "");
  command.env.erase("PWD");
  if (!reports) command.env.erase("HOLDFAST_REPORT");
  if (command_.adapter() && !contains(join(spec_.common.run, " "), "HOLDFAST_TREE"))
    command.env.erase("HOLDFAST_TREE");
  const bool new_folder = cause == Cause::temporary_folder;
  if (new_folder) command.env.erase("TMPDIR");

  if (condition.folder == Condition::Folder::reused) precede(command.argv);
  if (condition.starved_on) starve(command.argv, *condition.starved_on);
  if (condition.copies) {
    const std::string other = reports
                                  ? "HOLDFAST_REPORT=$HOLDFAST_REPORT.$i " +
                                        shell_join(command_.command(options, report.string() + ".other").argv)
                                  : R"("$@")";
    accompany(command.argv, fmt::format("for i in 1 2 3; do {} & done;", other));
  }
  const std::string line = (new_folder ? "TMPDIR=$(mktemp -d) " : "") + assignments(command.env) +
                           shell_join(command.argv) + (command.joins_streams ? " 2>&1" : "");
  const auto folder = (command.cwd / "").lexically_proximate(question_.here / "");
  return folder == "." ? line : fmt::format("(cd {} && {})", shell_quote(folder.string()), line);
}

std::optional<bool> Trials::line_fails(const Sample& failure, std::optional<Cause> cause) {
  // The line brings its own surroundings.
  const Condition plain{.only = failure.condition.only, .twice = failure.condition.twice};
  auto options = options_of(plain, failure.number, failure.condition.seed.value_or(1));
  options.adjust = [&](process::Command& command) {
    command.argv = process::shell(line_for(failure, cause, command.env.at("HOLDFAST_REPORT")));
    command.cwd = question_.here;
    command.env = {{"TMPDIR", command.env.at("TMPDIR")}};
  };
  const Run run = start(options);
  if (needs_report(failure.condition) || interrupted() || run.could_not_start)
    return verdict_on(run, failure.condition);
  return !run.outcome.succeeded();
}

}  // namespace holdfast::checks::flake::why

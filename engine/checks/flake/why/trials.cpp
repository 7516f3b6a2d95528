#include "engine/checks/flake/why/trials.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/driver.hpp"
#include "engine/process/system.hpp"

namespace holdfast::checks::flake::why {
namespace {

/// Eight busy loops, which share the run's process group and also end by themselves once it is gone.
constexpr std::string_view starve_script =
    R"(for i in 1 2 3 4 5 6 7 8; do (while kill -0 $$; do :; done &) >/dev/null 2>&1; done; exec "$@")";
constexpr std::string_view twice_script = R"("$@" >/dev/null 2>&1; exec "$@")";
constexpr int other_copies = 3;

void wrap(Words& argv, std::string_view script) {
  argv.insert(argv.begin(), {"sh", "-c", std::string(script), "sh"});
}

void starve(Words& argv, int cpu) {
  wrap(argv, starve_script);
  argv.insert(argv.begin(), {"taskset", "-c", std::to_string(cpu)});
}

/// Only the last copy is the sample. If any of them could fail it, a coin flip would seem to mind company.
void accompany(Words& argv, const std::string& start_others) {
  wrap(argv, fmt::format(R"({{ {} }} >/dev/null 2>&1; "$@"; s=$?; wait; exit $s)", start_others));
}

std::string assignments(const std::map<std::string, std::string>& env) {
  std::string text;
  for (const auto& [name, value] : env) text += fmt::format("{}={} ", name, shell_quote(value));
  return text;
}

RunOptions options_of(const Condition& condition, int number, std::uint64_t seed) {
  return {.number = number,
          .seed = seed,
          .shuffle = condition.shuffled,
          .seed_everything = true,
          .only = condition.only,
          .own_tmpdir = true,
          .twice = condition.twice,
          .keep_going = true};
}

}  // namespace

Trials::Trials(const Spec& spec, Context& context, const Question& question)
    : spec_(spec),
      context_(context),
      question_(question),
      // The reproducing command outlives this process, and so must what it needs.
      command_(spec, context.runner, context.tree, context.tree.root / ".holdfast" / "helpers"),
      reused_(process::scratch_folder()),
      started_(context.runner.now()) {}

bool Trials::within(double share) const {
  return !interrupted_ && context_.runner.now() - started_ < question_.budget * share;
}

Run Trials::start(const RunOptions& options) {
  Run run = command_.run(options);
  interrupted_ |= run.outcome.ending == process::Ending::interrupted;
  context_.progress.advance(++runs_);
  return run;
}

void Trials::impose(const Condition& condition, const RunOptions& options, process::Command& command) const {
  for (const auto& [name, value] : condition.env) command.env[name] = value;
  if (condition.folder == Condition::Folder::reused) command.env["TMPDIR"] = reused_.path().string();
  if (condition.starved) starve(command.argv, question_.variables.cpu.value_or(0));
  if (!condition.copies) return;
  std::string others;
  for (int copy = 1; copy <= other_copies; ++copy) {
    const int number = options.number + copy * 1'000'003;
    const auto report =
        std::filesystem::path(command.env.at("TMPDIR")) / fmt::format("holdfast-copy-{}.out", copy);
    const auto other =
        command_.command(options_of(condition, number, seed_of_run(context_.seed, number)), report);
    std::map<std::string, std::string> own;
    for (const char* name : {"HOLDFAST_RUN", "HOLDFAST_SEED", "HOLDFAST_REPORT"})
      own[name] = other.env.at(name);
    for (const auto& [name, value] : other.env) {
      if (contains(value, report.native())) own[name] = value;
    }
    others += assignments(own) + shell_join(other.argv) + " & ";
  }
  accompany(command.argv, others);
}

Run Trials::run(const Condition& condition) {
  auto options =
      options_of(condition, runs_ + 1, condition.seed.value_or(seed_of_run(context_.seed, runs_ + 1)));
  options.adjust = [&](process::Command& command) { impose(condition, options, command); };
  return start(options);
}

std::optional<bool> Trials::verdict_on(const Run& run, const Condition& condition) const {
  if (interrupted_ || run.could_not_start) return std::nullopt;
  if (!target_) return !failures_in(run).empty();
  if (const auto* test = result_of(run, target_->id)) return test->failed > 0;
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
    const bool is_own = target_ && failure.test == target_->id;
    if (is_own || (sample.message.empty() && (!target_ || failure.test.empty())))
      sample.message = failure.message;
  }
  if (!target_ || !done.report) return sample;
  auto* side = &sample.before;
  for (const auto& test : done.report->cases) {
    if (test.id == target_->id) {
      side = &sample.after;
    } else if (test.passed + test.failed > 0) {
      side->push_back({test.id, test.name, test.group});
    }
  }
  return sample;
}

void Trials::sample_while(const Condition& condition, const std::function<bool(int)>& wanted,
                          const std::function<void(Sample)>& take) {
  int made = 0;
  drive_one_by_one([&] { return wanted(made) ? std::optional(++made) : std::nullopt; },
                   [&](int) { return sample(condition); }, [&](int, Sample seen) { take(std::move(seen)); });
}

/// Where the exit status says it all, the line is shorter without a report.
bool Trials::needs_report(const Condition& condition) const {
  return !command_.asks_for_report() || (target_ && condition.only.empty());
}

std::string Trials::line_with_report(const Sample& failure, std::optional<Cause> cause,
                                     const std::filesystem::path& report) const {
  const Condition& condition = failure.condition;
  auto options = options_of(condition, failure.number, condition.seed.value_or(1));
  options.seed_everything = cause == Cause::seed;
  options.keep_going = false;
  const bool reports = needs_report(condition);
  process::Command command = command_.command(options, reports ? report : "");
  for (const auto& [name, value] : condition.env) command.env[name] = value;
  command.env.erase("PWD");
  if (!reports) command.env.erase("HOLDFAST_REPORT");
  if (command_.adapter() && !contains(join(spec_.common.run, " "), "HOLDFAST_TREE"))
    command.env.erase("HOLDFAST_TREE");
  const bool new_folder = cause == Cause::temporary_folder;
  if (new_folder) command.env.erase("TMPDIR");

  if (condition.folder == Condition::Folder::reused) wrap(command.argv, twice_script);
  if (condition.starved) starve(command.argv, question_.variables.cpu.value_or(0));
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

std::string Trials::line_for(const Sample& failure, std::optional<Cause> cause) const {
  return line_with_report(failure, cause, std::filesystem::temp_directory_path() / "holdfast-report.out");
}

std::optional<bool> Trials::line_fails(const Sample& failure, std::optional<Cause> cause) {
  auto options = options_of(failure.condition, failure.number, failure.condition.seed.value_or(1));
  options.adjust = [&](process::Command& command) {
    command.argv = process::shell(line_with_report(failure, cause, command.env.at("HOLDFAST_REPORT")));
    command.cwd = question_.here;
    command.env = {{"TMPDIR", command.env.at("TMPDIR")}};
  };
  const Run run = start(options);
  if (needs_report(failure.condition) || interrupted_ || run.could_not_start)
    return verdict_on(run, failure.condition);
  return !run.outcome.succeeded();
}

}  // namespace holdfast::checks::flake::why

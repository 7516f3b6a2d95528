#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/checks/driver.hpp"
#include "engine/checks/kept_outputs.hpp"
#include "engine/process/system.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/logs.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/step/check.hpp"
#include "engine/testing/step/recorder.hpp"

namespace holdfast::checks::step {
namespace {

using flake::Run;

/// Which of the suite's tests a shard runs.
struct Share {
  report::Shard shard{};  ///< for a runner that divides them itself
  flake::Tests tests{};   ///< else those of its list; none for all
  bool is_empty = false;
};

Share share_of(const flake::TestCommand& command, report::Shard shard) {
  if (shard.count == 1 || command.can_shard()) return {.shard = shard};
  std::map<std::string, flake::Tests> by_name;
  for (const auto& test : command.can_select() ? command.list() : std::vector<testreports::Case>{})
    by_name[test.name].push_back({test.id, test.name, test.group});
  std::size_t length = 0;
  for (const auto& [name, tests] : by_name) length += selection_length(tests.front());
  // Every shard comes to the same answer, since each sees the whole list.
  if (by_name.empty() || length / static_cast<std::size_t>(shard.count) > longest_selection)
    return {.is_empty = shard.index > 1};
  // A program with a harness of its own may refuse a selection. A list shows that, and runs no test.
  const flake::Tests probe{by_name.begin()->second.front(), by_name.rbegin()->second.front()};
  if (command.adapter()->selection.variable.empty() && command.list(probe).empty())
    return {.is_empty = shard.index > 1};
  Share share;
  int dealt = 0;
  for (const auto& [name, tests] : by_name) {
    if (dealt++ % shard.count + 1 == shard.index)
      share.tests.insert(share.tests.end(), tests.begin(), tests.end());
  }
  share.is_empty = share.tests.empty();
  return share;
}

/// From the top, with a final slash; empty for the top itself.
std::string folder_of(const flake::TestCommand& command, const Context& context) {
  const std::string folder = (command.cwd() / "").lexically_normal().lexically_relative(context.top);
  return folder == "." ? "" : folder;
}

std::string no_results_on_base(const CheckConfig& common, const Run& run) {
  const std::string advice = fmt::format(": give {} the command that builds and installs what they need",
                                         spelled_key(common, "setup"));
  return fmt::format("the tests do not run on the base ({}){}\n{}", run.outcome.describe(),
                     common.setup.empty() ? advice : "", log_excerpt(run.log, 10));
}

class Step {
 public:
  Step(const Spec& spec, Context& context)
      : spec_(spec),
        context_(context),
        head_(spec.suite, context.runner, context.tree),
        syntax_(head_.adapter() ? head_.adapter()->syntax : flake::SourceSyntax{}),
        changes_(flake::changed_sources(syntax_, context)),
        edits_(changes_ ? *changes_ : std::vector<ChangedFile>{}, syntax_, folder_of(head_, context)),
        outputs_(context.tree.root, command_for(spec.suite.common, context.tree)),
        seen_(starting_point()),
        recorder_(head_, edits_, outputs_, seen_),
        logs_(flake::log_folders(spec.suite, context.tree.root, 99)) {}

  Observations go() {
    share_ = share_of(head_, context_.shard);
    if (!share_.is_empty) run_suite_once();
    if (!share_.is_empty && !budget_.is_stopped()) run_again();
    if (spec_.protects_tests && !budget_.is_stopped()) protect_tests();
    outputs_.put_back();
    for (const auto& folder : logs_) folder.finish();
    seen_.ran_to_the_end |= share_.is_empty;
    flake::locate_tests(seen_.head.tests, head_.cwd(), context_.top);
    return std::move(seen_);
  }

 private:
  Observations starting_point() const {
    Observations seen{.can_select = head_.can_select(),
                      .can_shuffle = head_.can_shuffle() && spec_.suite.shuffle != false,
                      .can_repeat = head_.can_repeat(),
                      .knows_change = static_cast<bool>(changes_),
                      .in_ci = process::environment_value("CI").has_value()};
    seen.head = {.today = context_.today, .seed = context_.seed, .shard = context_.shard};
    if (const auto& runner = head_.adapter())
      seen.head.runner =
          runner->name + (spec_.suite.runner.empty() && !spec_.suite.runner_template ? " (detected)" : "");
    seen.knows_dropped = seen.knows_change && !syntax_.declaration.empty();
    if (!changes_) seen.base_problem = "there is no base: " + changes_.error();
    return seen;
  }

  flake::Tests with_prerequisites(flake::Tests tests) {
    if (tests.empty() || !head_.adapter() || !head_.adapter()->listing.names_programs) return tests;
    std::map<std::string, Words> prerequisites;
    for (const auto& test : recorder_.listed()) prerequisites[test.id] = test.prerequisites;
    std::set<std::string> chosen = flake::names_of(tests);
    for (std::size_t index = 0; index < tests.size(); ++index) {
      for (const auto& name : prerequisites[tests[index].id]) {
        if (chosen.insert(name).second) tests.push_back({name, name, name});
      }
    }
    return tests;
  }

  flake::RunOptions options_for(const Job& job) {
    const bool is_whole = job.setting == Setting::suite;
    // On the base a test may fall to another shard, so there the whole suite runs.
    const bool is_share = is_whole && job.side == Side::head;
    ++runs_;
    return {.number = runs_,
            .seed = seed_of_run(context_.seed, runs_),
            .condition = {.only = is_share ? share_.tests : with_prerequisites(recorder_.selection(job)),
                          .shuffled =
                              job.setting == Setting::shuffled || (is_whole && spec_.suite.shuffle == true),
                          .twice = job.setting == Setting::twice},
            .keep_going = true,
            .shard = is_share ? share_.shard : report::Shard{}};
  }

  void run_suite_once() {
    flake::RunOptions options = options_for({});
    options.echo = context_.progress.pass_through();
    outputs_.before_whole_run();
    Run run = head_.run(options);
    context_.progress.end();
    if (run.could_not_start) run.problems = {{&flake::rules::not_started, flake::start_failure(run)}};
    // Only the merge can tell whether all the shares together are too few.
    if (context_.shard.count > 1 && run.outcome.succeeded())
      std::erase_if(run.problems,
                    [](const auto& problem) { return problem.rule == &flake::rules::nothing_ran; });
    if (run.outcome.ending == process::Ending::interrupted || !run.problems.empty() || !run.report ||
        run.outcome.crashed())
      budget_.stop();
    run.could_not_start ? recorder_.add_problem(run) : recorder_.add_suite_run(run);
    seen_.was_green = run.outcome.succeeded();
    for (auto& folder : logs_) folder.add(run);
    budget_.restart(spec_.budget());
  }

  /// Without a base there is no telling whether the change edited a test, so nothing is excused.
  void ask_history() {
    if (!context_.policy.known_flakes || !seen_.knows_change) return;
    for (auto& test : seen_.followed) {
      if (!fails_in_suite(test) || test.total(Side::head, &Attempts::passed) == 0) continue;
      if (!excusable_) excusable_ = context_.policy.known_flakes();
      seen_.most_excused = excusable_->most;
      // The history has only the masked words.
      const std::string function = masked(function_of(test.name.id));
      const std::string signature = testreports::signature(
          masked(test.at(Side::head, Setting::suite).failures.begin()->second.message));
      for (auto known = excusable_->flakes.lower_bound(function);
           known != excusable_->flakes.end() && known->first.starts_with(function); ++known) {
        const auto day = known->second.find(signature);
        if (day == known->second.end() || function_of(known->first) != function ||
            day->second < test.last_flaked)
          continue;
        test.last_flaked = day->second;
        test.has_passed_since = excusable_->passed_since.contains(known->first);
      }
    }
  }

  /// A list costs less than another run of the suite. Returns whether it was asked for now.
  bool ask_for_list() {
    return !std::exchange(has_listed_, true) && share_.shard.count <= 1 &&
           recorder_.balance_by_list(flake::ids_of(share_.tests));
  }

  void run_again() {
    while (!budget_.is_stopped()) {
      ask_history();
      auto job = next_job(spec_, seen_, context_.choices.fail_fast);
      if (job && job->tests.empty() && !wants_a_pass(spec_, seen_) && ask_for_list())
        job = next_job(spec_, seen_, context_.choices.fail_fast);
      seen_.out_of_budget = job && budget_.is_spent();
      if (!job || seen_.out_of_budget) break;
      if (const auto run = make(*job)) take(*job, *run);
    }
    context_.progress.end();
  }

  void protect_tests() {
    // A shard does not know which tests the others have.
    if (!seen_.knows_dropped && seen_.base_problem.empty() && context_.shard.count == 1) {
      const Job census{Side::base, Setting::suite};
      if (!base_) prepare_base();
      const auto run = base_ ? make(census) : std::nullopt;
      context_.progress.end();
      if (run && !sides_->overlap()) recorder_.add_base_census(*run);
    }
    for (const auto& entry : spec_.accepts) {
      if (context_.policy.base_has && context_.policy.base_has(entry.place)) continue;
      for (auto& test : seen_.changed) {
        if (glob_match(entry.test, test.id)) test.accepted_for = entry.reason;
      }
    }
  }

  void prepare_base() {
    CheckConfig common = spec_.suite.common;
    common.setup_timeout = std::min(common.setup_timeout.value_or(budget_.left()), budget_.left());
    auto sides = context_.two_sides(common);
    if (!sides) {
      seen_.base_problem =
          !budget_.is_spent() ? sides.error() : "the budget ended while the base was being set up";
      return;
    }
    sides_ = std::move(*sides);
    base_.emplace(spec_.suite, context_.runner, sides_->tree(Role::base));
  }

  /// None if it went into getting the base ready, or was cut off.
  std::optional<Run> make(const Job& job) {
    if (job.side == Side::base && !base_) {
      prepare_base();
      activity_.clear();
      return std::nullopt;
    }
    announce(base_ ? "comparing with the base" : "running some tests again");
    const bool is_whole = job.side == Side::head && job.setting == Setting::suite;
    is_whole ? outputs_.before_whole_run() : outputs_.before_other_run();
    flake::RunOptions options = options_for(job);
    // A run of the change may finish, since it can show a failure, unless it takes so long that it hangs. One
    // of the base only places the blame.
    const Seconds hung = 4 * seen_.suite_time + Seconds(5);
    const Seconds limit = job.side == Side::head ? std::max(budget_.left(), hung) : budget_.left();
    options.adjust = [&](process::Command& command) {
      command.timeout = std::min(command.timeout.value_or(limit), limit);
    };
    if (job.side == Side::head) return head_.run(options);
    // Each run may select other tests, which may load other files.
    Run run;
    sides_->watch(Role::base, [&] { run = base_->run(options); });
    if (run.outcome.ending == process::Ending::timed_out && budget_.is_spent()) return std::nullopt;
    return run;
  }

  void announce(const std::string& activity) {
    if (std::exchange(activity_, activity) == activity) return context_.progress.advance(runs_);
    context_.progress.begin(fmt::format("{}: {}", spec_.suite.common.name, activity), 0);
    context_.progress.limit(budget_.left());
  }

  void take(const Job& job, const Run& run) {
    if (run.outcome.ending == process::Ending::interrupted) budget_.stop();
    if (budget_.is_stopped()) return;
    for (auto& folder : logs_) folder.add(run);
    if (job.side == Side::head)
      return job.setting == Setting::suite ? recorder_.add_suite_run(run)
                                           : recorder_.add_selected_run(job, run);
    if (const auto overlap = run.report ? sides_->overlap() : std::nullopt) {
      disown_base(*overlap);
    } else if (run.could_not_start || (!recorder_.add_base_run(job, run) && job.setting == Setting::suite)) {
      seen_.base_problem = no_results_on_base(spec_.suite.common, run);
    }
  }

  /// Its earlier runs excuse nothing either, and it is blamed for none of them.
  void disown_base(const Overlap& overlap) {
    seen_.base_problem = overlap.cause;
    seen_.cure = overlap.cure;
    seen_.shares_environment = overlap.rule == &side_rules::shared_environment;
    for (auto& test : seen_.followed) test.attempts.resize(std::min(test.attempts.size(), setting_count));
  }

  const Spec& spec_;
  Context& context_;
  flake::TestCommand head_;
  flake::SourceSyntax syntax_;
  Result<std::vector<ChangedFile>> changes_;
  flake::Edits edits_;
  KeptOutputs outputs_;
  Observations seen_;
  Recorder recorder_;
  std::vector<flake::LogFolder> logs_;
  std::unique_ptr<TwoSides> sides_;
  std::optional<flake::TestCommand> base_;
  std::optional<Excusable> excusable_;
  Share share_;
  Budget budget_{context_.runner, Seconds(0)};
  std::string activity_;
  int runs_ = 0;
  bool has_listed_ = false;
};

}  // namespace

Observations collect(const Spec& spec, Context& context) { return Step(spec, context).go(); }

}  // namespace holdfast::checks::step

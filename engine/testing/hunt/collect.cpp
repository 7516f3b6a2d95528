#include <algorithm>
#include <set>
#include <unordered_set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/driver.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/edits/edits.hpp"
#include "engine/testing/hunt/check.hpp"
#include "engine/testing/run/logs.hpp"
#include "engine/testing/run/quarantine.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {
namespace {

/// So many failures and no pass put a rate above 86%.
constexpr int failures_that_end_a_hunt = 20;
constexpr int failures_that_settle_a_new_test = 5;

std::string describe_runner(const Spec& spec, const TestCommand& command, bool seen_to_shuffle) {
  if (!command.adapter()) return "";
  const bool detected = spec.runner.empty() && !spec.runner_template;
  std::string text = command.adapter()->name + (detected ? " (detected)" : "");
  if (!command.shuffles()) return text + (spec.shuffle == true ? ", which holdfast cannot shuffle" : "");
  if (!command.adapter()->launch.is_direct && !seen_to_shuffle)
    return text + ", asked to shuffle, with no sign that it did";
  return text +
         (command.adapter()->order.replays ? ", shuffled by each run's seed" : ", shuffled with no seed");
}

std::vector<testreports::Case> results_of(const Run& run, const Tests& tests) {
  std::vector<testreports::Case> results;
  for (const auto& test : tests) {
    if (const auto* result = result_of(run, test.id)) results.push_back(*result);
  }
  return results;
}

class Hunt {
 public:
  Hunt(const Spec& spec, Context& context)
      : spec_(spec),
        context_(context),
        command_(spec, context.runner, context.tree),
        seen_({.today = context.today,
               .seed = context.seed,
               .shard = context.shard,
               .shuffled = command_.shuffles()}),
        budget_(context.runner, spec.budget),
        logs_(log_folders(spec, context.tree.root, spec.runs + spec.new_test_runs)) {}

  Observations go() {
    make_runs(spec_.common.name, context_.shard.index, spec_.runs, context_.shard.count);
    if (spec_.new_test_runs > 0 && seen_.runs > 0 && !budget_.is_stopped()) try_new_tests();
    let_quarantined_tests_pass();
    if (command_.can_repeat() && context_.shard.index == 1 && !seen_.tests.empty() && budget_.allows())
      try_second_runs();
    for (const auto& folder : logs_) folder.finish();
    seen_.runner = describe_runner(spec_, command_, seen_to_shuffle_);
    seen_.new_tests = ids_of(only_);
    locate_tests(seen_.tests, command_.cwd(), context_.top);
    return std::move(seen_);
  }

 private:
  Run run_as(int number, Condition condition, bool keep_going = false) const {
    return command_.run({.number = number,
                         .seed = seed_of_run(context_.seed, number),
                         .condition = std::move(condition),
                         .keep_going = keep_going});
  }

  /// Runs number `first`, `first + step`, … up to `last`, as many at once as there are jobs. Returns whether
  /// all were made.
  bool make_runs(const std::string& activity, int first, int last, int step) {
    if (first > last) return true;
    total_ = (last - first) / step + 1;
    const auto plan = [&] {
      // Lanes wait for each other at the end of a batch, so it is long.
      std::vector<int> numbers;
      for (; first <= last && std::ssize(numbers) < 256L * spec_.jobs; first += step)
        numbers.push_back(first);
      return numbers;
    };
    const auto folder = spec_.jobs > 1 ? Condition::Folder::fresh : Condition::Folder::inherited;
    const auto run = [&](int number, std::optional<int> /*cpu*/) {
      return run_as(number, {.only = only_, .folder = folder});
    };
    done_ = 0;
    context_.progress.begin(activity, total_);
    drive(budget_, plan, run, [&](int /*number*/, const Run& made) { take(made); },
          {.runner = &context_.runner,
           .cpus = std::vector<std::optional<int>>(static_cast<std::size_t>(spec_.jobs))});
    context_.progress.end();
    return done_ == total_;
  }

  void take(const Run& run) {
    // Once the command has been seen to start, a 127 is one more status that it can end with.
    const bool not_started =
        run.could_not_start && (seen_.runs == 0 || run.outcome.ending != process::Ending::exited);
    if (not_started) {
      tally_.add_problem(run, {&rules::not_started, start_failure(run)}, log_excerpt(run.log, 5));
    }
    if (not_started || run.outcome.ending == process::Ending::interrupted) {
      budget_.stop();
      return;
    }
    last_number_ = std::max(last_number_, run.number);
    if (only_.empty()) watch_order(run);
    only_.empty() ? tally_.add(run) : tally_.add_extra(run, only_);
    for (auto& folder : logs_) folder.add(run);
    const int failed = seen_.failing.count;
    context_.progress.advance(++done_, failed == 0 ? "" : fmt::format("{} failed", failed));
    const auto is_settled = [&](const TestName& name) {
      const TestTally& test = tally_.tally_of(name.id);
      return test.passed == 0 && test.failed >= failures_that_settle_a_new_test && !excuse_of(test).holds();
    };
    if (!only_.empty() && std::ranges::all_of(only_, is_settled)) budget_.stop();
    if (only_.empty() && seen_.runs == failures_that_end_a_hunt && done_ < total_ && always_fails())
      seen_.stopped_early = true;
    if (seen_.stopped_early) budget_.stop();
  }

  Excuse excuse_of(const TestTally& test) const {
    return excuse_for(spec_.quarantine, test.name.id, {test.passed, test.failed, test.crashed},
                      context_.today);
  }

  bool always_fails() const {
    if (seen_.tests.empty()) return seen_.failing.count == seen_.runs && seen_.statuses.size() == 1;
    return std::ranges::any_of(seen_.tests, [&](const TestTally& test) {
      return test.passed == 0 && test.failing.count == seen_.runs && !excuse_of(test).holds();
    });
  }

  /// A few runs may all fail by chance, so such a test runs until it passes or is shown never to.
  void let_quarantined_tests_pass() {
    bool selects = command_.can_select();
    for (int attempt = 0; attempt < failures_that_end_a_hunt && budget_.allows(); ++attempt) {
      Tests doubtful;
      for (const auto& test : seen_.tests) {
        if (excuse_of(test).is_unproven && test.through_subtests < test.failed) doubtful.push_back(test.name);
      }
      if (doubtful.empty()) return;
      const Run made = run_as(++last_number_, {.only = selects ? doubtful : Tests{}});
      if (made.outcome.ending == process::Ending::interrupted) budget_.stop();
      const auto results = results_of(made, doubtful);
      selects &= !results.empty();
      tally_.add_cases(made, results);
      for (auto& folder : logs_) folder.add(made);
    }
  }

  /// Finds tests that pass once in a process and fail the second time, which no number of fresh processes
  /// shows.
  void try_second_runs() {
    context_.progress.begin(spec_.common.name + ": twice in one process", 0);
    // The whole suite finds the suspects. Alone they must pass once, and fail both times that they run twice.
    Run last = run_as(++last_number_, {.shuffled = false, .twice = true}, true);
    std::set<std::string> failed;
    for (const auto& failure : failures_in(last)) failed.insert(failure.test);
    Tests suspects;
    for (const auto& test : seen_.tests) {
      if (test.failed == 0 && test.passed > 0 && failed.contains(test.name.id) &&
          !result_of(last, test.name.id)->through_subtests)
        suspects.push_back(test.name);
    }
    Words dismissed;
    if (suspects.empty() && failed.contains("") && seen_.unaccounted.empty())
      dismissed.push_back("the run (" + last.outcome.describe() + ")");
    for (const bool twice : {false, true, true}) {
      if (suspects.empty() || !command_.can_select()) break;
      last = run_as(++last_number_, {.only = suspects, .shuffled = false, .twice = twice}, true);
      std::erase_if(suspects, [&](const TestName& test) {
        const auto* result = result_of(last, test.id);
        const bool fits = result != nullptr && (result->failed > 0) == twice;
        if (!fits) dismissed.push_back(test.id);
        return !fits;
      });
    }
    if (!dismissed.empty()) {
      tally_.add_problem(
          {}, {&rules::second_run_unclear,
               join_some(dismissed, 5) +
                   " failed when the suite ran twice in one process, which no test explains alone"});
    }
    if (!suspects.empty()) tally_.add_cases(last, results_of(last, suspects));
    for (const auto& test : suspects) tally_.tally_of(test.id).fails_second_run = true;
  }

  /// A script between holdfast and the runner may drop the words that ask for a shuffle.
  void watch_order(const Run& run) {
    if (seen_to_shuffle_ || !command_.shuffles() || command_.adapter()->launch.is_direct) return;
    const auto& notice = command_.adapter()->order.notice;
    seen_to_shuffle_ = !notice.empty() && contains(run.log, notice);
    const auto& tests = seen_.tests;
    if (!run.report || run.report->cases.size() != tests.size()) return;
    for (std::size_t at = 0; at < tests.size(); ++at)
      seen_to_shuffle_ |= run.report->cases[at].id != tests[at].name.id;
  }

  /// Runs the base once, since that lists its tests under the same ids whatever the runner.
  Result<std::vector<TestName>> new_and_edited_tests() {
    if (!command_.can_select())
      return Failure{"selecting tests needs a runner: name one, or give a template with 'select'"};
    const auto sides = context_.two_sides(spec_.common);
    if (!sides) return Failure{sides.error()};
    const TestCommand base(spec_, context_.runner, (*sides)->tree(Role::base));
    Run run;
    (*sides)->watch(Role::base, [&] {
      run = base.run({.number = 0, .seed = context_.seed, .condition = {.shuffled = false}});
    });
    if (run.cases().empty()) {
      return Failure{
          fmt::format("the base listed no tests ({})\n{}", run.outcome.describe(), log_excerpt(run.log, 10))};
    }
    // Which version of a dependency it has makes no difference to a test's name.
    if (const auto overlap = (*sides)->overlap(); overlap && overlap->rule == &side_rules::same_file)
      return Failure{overlap->cause + ": " + overlap->cure};
    std::unordered_set<std::string_view> old;
    for (const auto& test : run.report->cases) old.insert(test.id);
    const SourceSyntax& syntax = command_.adapter()->syntax;
    const auto sources = changed_sources(syntax, context_);
    const auto traced = Edits(sources ? *sources : std::vector<ChangedFile>{}, syntax).trace(seen_.tests);
    std::vector<TestName> added;
    for (const auto& test : seen_.tests) {
      const bool needs_runs =
          test.passed > 0 || (test.failed > 0 && test.failed < failures_that_settle_a_new_test);
      const Edit edit = traced.of(test.name.id).edit;
      if (needs_runs && (old.contains(test.name.id) ? edit == Edit::edited : edit != Edit::moved))
        added.push_back(test.name);
    }
    std::ranges::sort(added, {}, &TestName::id);
    return added;
  }

  void try_new_tests() {
    const auto give_up = [&](std::string_view why) {
      const report::Finding text = with_log(why);
      tally_.add_problem({}, {&rules::new_tests_unknown, "new tests got no extra runs: " + text.message},
                         std::string(trim(text.detail)));
    };
    if (budget_.is_spent()) return give_up("the budget ended");
    auto added = new_and_edited_tests();
    if (!added) return give_up(added.error());
    only_ = std::move(*added);
    if (only_.empty()) return;
    // A shard that had no run of the suite does not know its tests.
    const int last = spec_.runs + spec_.new_test_runs;
    const bool all_made = make_runs(spec_.common.name + ": new tests", spec_.runs + context_.shard.index,
                                    last, std::min(context_.shard.count, spec_.runs));
    if (!budget_.is_stopped() && !all_made) {
      tally_.add_problem(
          {}, {&rules::too_few_runs, "the budget ended before new tests had all their extra runs"});
    }
  }

  const Spec& spec_;
  Context& context_;
  TestCommand command_;
  Observations seen_;
  Tally tally_{seen_};
  Budget budget_;
  std::vector<LogFolder> logs_;
  std::vector<TestName> only_;

  int done_ = 0;
  int total_ = 0;
  int last_number_ = 0;
  bool seen_to_shuffle_ = false;
};

std::vector<testreports::Report> reports_at(const std::filesystem::path& path) {
  std::vector<testreports::Report> parts;
  if (!std::filesystem::is_directory(path)) {
    parts.push_back(testreports::read_file(store::read_file(path, report_size_limit)));
    return parts;
  }
  // A folder of artifacts holds other things too.
  for (const auto& file : store::glob_files(path, "**")) {
    const std::string type = lower(file.extension().string());
    if (type == ".xml" || type == ".tap") {
      parts.push_back(testreports::read_file(store::read_file(file, report_size_limit)));
    } else if (type == ".json" || type == ".jsonl") {
      if (auto part = testreports::read_output(store::read_file(file, report_size_limit)))
        parts.push_back(std::move(*part));
    }
  }
  return parts;
}

}  // namespace

Observations collect(const Spec& spec, Context& context) { return Hunt(spec, context).go(); }

Observations collect_from(const Spec& spec, const Context& context,
                          const std::vector<std::filesystem::path>& runs) {
  Observations seen{.today = context.today, .downloaded = true};
  Tally tally(seen);
  for (const auto& path : runs) {
    Run run{.number = seen.runs + 1};
    attach_report(run, reports_at(path), spec);
    for (auto& problem : run.problems) problem.message = path.string() + ": " + problem.message;
    tally.add(run);
  }
  locate_tests(seen.tests, context.tree.root, context.top);
  return seen;
}

}  // namespace holdfast::checks::flake

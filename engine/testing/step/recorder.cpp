#include "engine/testing/step/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::step {
namespace {

using flake::EditedTest;
using flake::Run;
using flake::TracedEdits;
using testreports::Case;

class CasesById {
 public:
  explicit CasesById(const Run& run) {
    for (const auto& test : run.cases()) cases_.emplace(test.id, &test);
  }
  bool lists(const std::string& id) const { return cases_.contains(id); }
  /// Null unless it passed or failed.
  const Case* result(const std::string& id) const {
    const auto found = cases_.find(id);
    return found == cases_.end() || found->second->passed + found->second->failed == 0 ? nullptr
                                                                                       : found->second;
  }

 private:
  std::unordered_map<std::string_view, const Case*> cases_;
};

/// Among a chosen few, a crash belongs to the tests that it left with no result.
Case crash_of(const Followed& test, const Run& run) {
  return {.id = test.name.id,
          .failed = 1,
          .crashed = true,
          .message = run.outcome.describe(),
          .detail = log_excerpt(run.log, 12)};
}

/// That of the only test in the base's run that has the same name, in whatever file or suite.
std::string id_before_move(const Followed& test, const Run& run) {
  const std::string& name = test.former_name.empty() ? test.name.name : test.former_name;
  if (std::ranges::count(run.cases(), name, &Case::name) != 1) return test.name.id;
  return std::ranges::find(run.report->cases, name, &Case::name)->id;
}

/// Namesakes are numbered by their order, which the change may have shifted. A failure names its file.
const Case* namesake_on_base(const flake::TestTally& test, const Run& run) {
  const Case* found = nullptr;
  for (const auto& other : run.cases()) {
    if (other.name != test.name.name || other.group != test.name.group || other.passed + other.failed == 0)
      continue;
    if (other.failed == 0 && found == nullptr) found = &other;
    if (other.failed > 0 && flake::stem_of(other.place.file) == flake::stem_of(test.place.file))
      return &other;
  }
  return found;
}

/// Whether a test that the run does not list is one that the tree does not have.
bool lists_all_it_has(const Run& run, const flake::Tests& selected) {
  if (!run.report) return run.outcome.succeeded() && !selected.empty();
  const auto is_idle = [](const auto& problem) { return problem.rule == &flake::rules::nothing_ran; };
  if (!run.report->stray_failures.empty() || run.outcome.crashed() ||
      !std::ranges::all_of(run.problems, is_idle))
    return false;
  const auto cases = run.cases();
  if (selected.empty()) return std::ranges::any_of(cases, [](const Case& test) { return test.passed > 0; });
  // A file that does not load is listed as a failed test of another name.
  return std::ranges::all_of(cases, [&](const Case& test) {
    return test.failed == 0 || test.through_subtests ||
           std::ranges::count(selected, test.id, &flake::TestName::id) > 0;
  });
}

}  // namespace

void Recorder::count(Followed& test, const Job& job, const Run& run, const Case& result) const {
  Attempts& attempts = test.at(job.side, job.setting);
  // All the entries of one run are one attempt, which fails if any does: two of them may be namesakes. Only a
  // run that passes in spite of a failure shows a retry.
  const bool is_one_attempt = job.setting == Setting::twice ||
                              (result.repeatable && (result.failed == 0 || !run.outcome.succeeded()));
  attempts.failed += is_one_attempt ? std::min(result.failed, 1) : result.failed;
  attempts.passed += is_one_attempt ? (result.failed == 0 ? 1 : 0) : result.passed;
  if (result.failed == 0) return;
  attempts.crashed |= result.crashed;
  flake::add_failure(attempts.failures, run, result);
  if (job.side == Side::base || test.edit != Edit::possibly) return;
  // A failure inside the code of a new test shows which test this is.
  for (const auto& place : testreports::mentioned_places(result.detail)) {
    if (const EditedTest inside = edits_.at(place); inside.edit > test.edit)
      std::tie(test.edit, test.declared) = std::tie(inside.edit, inside.place);
  }
}

const std::vector<Case>& Recorder::listed() {
  outputs_.before_other_run();
  return listed_ ? *listed_ : listed_.emplace(command_.list());
}

void Recorder::find_programs_that_hold(TracedEdits& traced) {
  for (const auto& test : seen_.head.tests) {
    if (edits_.has_file_named_like(test.name))
      traced.by_id.try_emplace(test.name.id, EditedTest{Edit::possibly});
  }
  if (traced.untraced.empty()) return;
  std::map<std::string, std::vector<std::string>> tests_by_program;
  for (const auto& test : listed()) tests_by_program[test.place.file].push_back(test.id);
  // A test's bare name may also be that of a function which every program links.
  for (const auto* names : {&traced.untraced_symbols, &traced.untraced}) {
    const std::string exact = exact_pattern(*names);
    const auto any_name = Regex::compile(exact.substr(1, exact.size() - 2));
    if (!any_name || names->size() < traced.untraced.size()) continue;
    bool found = false;
    for (const auto& [program, ids] : tests_by_program) {
      // A program that is installed, or that each of its tests is listed for, is not where the new ones are.
      if (program.starts_with("/usr/") || ids.size() > 10 || text_in_program(program, *any_name).empty())
        continue;
      for (const auto& id : ids) traced.by_id.try_emplace(id, EditedTest{Edit::possibly});
      found = true;
    }
    if (found) return traced.untraced.clear();
  }
}

void Recorder::add_base_census(const Run& run) {
  ++seen_.base_runs;
  if (!lists_all_it_has(run, {})) return;
  seen_.knows_dropped = true;
  for (const auto& test : run.report->cases) {
    const auto place = tally_.places().find(test.id);
    const bool is_listed = place != tally_.places().end();
    if (test.passed + test.failed == 0 || (is_listed && seen_.head.tests[place->second].runs() > 0)) continue;
    seen_.changed.push_back({test.id, is_listed ? report::TestChange::skipped : report::TestChange::removed});
  }
}

void Recorder::follow_new_tests(const Run& run) {
  const auto& tests = seen_.head.tests;
  TracedEdits traced = edits_.trace(tests);
  if (command_.adapter() && command_.adapter()->listing.names_programs) find_programs_that_hold(traced);
  seen_.untraced.assign(traced.untraced.begin(), traced.untraced.end());
  seen_.changed.clear();
  for (const auto& [id, test] : traced.by_id) {
    if (test.change) seen_.changed.push_back({id, *test.change, test.place});
  }
  for (const auto& [id, place] : traced.removed)
    seen_.changed.push_back({id, report::TestChange::removed, place});

  const CasesById cases(run);
  for (const auto& test : tests) {
    const Case* result = cases.result(test.name.id);
    // A test that had a result before has been looked at already.
    if (result == nullptr || result->through_subtests || test.runs() > result->passed + result->failed)
      continue;
    const EditedTest found = traced.of(test.name.id);
    // A subtest may be one step of its parent, which is repeated whole.
    const auto slash = test.name.name.rfind('/');
    const std::size_t group_length = test.name.id.size() - test.name.name.size();
    const bool runs_in_parent = slash != std::string::npos &&
                                is_repeated(traced.of(test.name.id.substr(0, group_length + slash)).edit);
    if (result->failed == 0 && (!is_repeated(found.edit) || runs_in_parent)) continue;
    seen_.followed.push_back(
        {.name = test.name, .edit = found.edit, .declared = found.place, .former_name = found.former_name});
  }
  std::size_t length = 0;
  for (const auto& test : seen_.followed) length += selection_length(test.name);
  seen_.can_select &= length < longest_selection;

  constexpr std::size_t most_cases = 50;
  cases_of_.clear();
  for (const auto& test : tests) {
    if (test.failed > 0 && function_of(test.name.id) != test.name.id)
      cases_of_.emplace(function_of(test.name.id), 0);
  }
  for (std::size_t place = 0; place < tests.size() && !cases_of_.empty(); ++place) {
    const auto found = cases_of_.find(function_of(tests[place].name.id));
    if (found != cases_of_.end() && found->first != tests[place].name.id &&
        found->second.size() < most_cases &&
        (length += selection_length(tests[place].name)) < longest_selection)
      found->second.push_back(place);
  }
}

bool Recorder::balance_by_list(Words ids) {
  // A script may have more to do after its tests, and a coverage threshold fails with the tests' own status.
  static const Regex judges_whole(R"((?i)^-+(?:cov|collect-?coverage|fail-under))");
  const auto& runner = command_.adapter();
  if (!runner || !runner->launch.is_direct || needs_green_suite_ ||
      std::ranges::any_of(runner->launch.words, [](const auto& word) { return judges_whole.found_in(word); }))
    return false;
  if (ids.empty()) std::ranges::transform(listed(), std::back_inserter(ids), &Case::id);
  // A runner that stops at a failure may call the rest skipped.
  std::unordered_set<std::string_view> with_result;
  for (const auto& test : seen_.head.tests) {
    if (test.runs() == 0 && !command_.can_keep_going()) continue;
    with_result.insert(test.name.id);
    with_result.insert(std::string_view(test.name.name).substr(0, test.name.name.find('/')));
  }
  const auto has_result = [&](const std::string& id) { return with_result.contains(id); };
  seen_.ran_to_the_end |= !ids.empty() && std::ranges::all_of(ids, has_result);
  return true;
}

void Recorder::add_suite_run(const Run& run) {
  const std::size_t known = seen_.head.tests.size();
  tally_.add(run);
  const CasesById cases(run);
  // A name that takes the place of another is the same test, with something random in its name.
  const bool has_lost_one =
      std::ranges::any_of(seen_.followed, [&](const Followed& test) { return !cases.lists(test.name.id); });
  if ((!seen_.suite_has_passed || seen_.head.tests.size() > known) && !has_lost_one) follow_new_tests(run);
  for (auto& test : seen_.followed) {
    const bool is_missing = run.outcome.succeeded() && !cases.lists(test.name.id);
    test.comes_and_goes |= is_missing;
    test.is_listed_only_to_fail |= is_missing && fails_in_suite(test) &&
                                   (seen_.head.tests.size() == known || test.name.name == test.name.group);
    Attempts& attempts = test.at(Side::head, Setting::suite);
    attempts.spent += run.outcome.wall;
    if (const Case* result = cases.result(test.name.id)) {
      count(test, {}, run, *result);
    } else if (is_missing && test.is_listed_only_to_fail) {
      ++attempts.passed;
      ++tally_.tally_of(test.name.id).passed;
    } else {
      ++attempts.lost;
    }
  }
  seen_.suite_has_passed |= run.outcome.succeeded();
  seen_.ran_to_the_end |= run.outcome.succeeded();
  if (seen_.head.runs > 1) return;
  seen_.suite_time = run.outcome.wall;
  for (const auto& test : run.cases()) {
    // Less rounds to nothing in our reports.
    if (std::isfinite(1000 * test.seconds) && test.seconds >= 0.0005)
      seen_.seconds.emplace(test.id, test.seconds);
  }
}

void Recorder::add_selected_run(const Job& job, const Run& run) {
  const CasesById cases(run);
  std::vector<Case> results;
  for (const std::size_t index : job.tests) {
    Followed& test = seen_.followed[index];
    test.at(job.side, job.setting).spent += run.outcome.wall;
    const Case* result = cases.result(test.name.id);
    // A second time that never began cannot be what failed: the framework refused to repeat.
    const bool was_refused = job.setting == Setting::twice && command_.adapter()->repeating.reports_both &&
                             result != nullptr && result->passed + result->failed < 2;
    if (result != nullptr && !was_refused) {
      results.push_back(*result);
    } else if (run.outcome.crashed()) {
      results.push_back(crash_of(test, run));
    } else {
      ++test.at(job.side, job.setting).lost;
      continue;
    }
    count(test, job, run, results.back());
  }
  tally_.add_cases(run, results);
  if (job.setting != Setting::alone) return;
  Selected& same = selected_[job.tests];
  const bool is_clean = flake::status_is_accounted_for(run) && run.stray_failures().empty();
  is_clean ? void(same.was_clean = true) : void(same.troubled = run);
  // Only a failure that comes and goes is sure not to come from the selection. Any other may be that of a
  // later step of the command, which the suite's own failure had kept from running.
  // Where the change has touched none of the tests, it is for the suite's own run to show such a failure.
  const auto is_touched = [&](std::size_t index) { return is_repeated(seen_.followed[index].edit); };
  if (same.troubled && same.was_clean && std::ranges::any_of(job.tests, is_touched))
    tally_.add_failures_outside_tests(*std::exchange(same.troubled, {}));
  needs_green_suite_ |= same.troubled.has_value();
  if (needs_green_suite_) seen_.ran_to_the_end = seen_.suite_has_passed;
}

void Recorder::note_flakes_of_kin(const Run& run) {
  if (!run.report || cases_of_.empty()) return;
  std::map<std::string_view, std::map<std::string, std::string_view>> flakes;
  for (const auto& test : run.report->cases) {
    if (!cases_of_.contains(function_of(test.id)) || test.through_subtests) continue;
    Attempts& attempts = cases_on_base_[test.id];
    attempts.passed += test.passed;
    if (test.failed > 0) flake::add_failure(attempts.failures, run, test);
  }
  for (const auto& [id, attempts] : cases_on_base_) {
    for (const auto& [signature, failure] : attempts.failures) {
      if (attempts.passed > 0) flakes[function_of(id)].emplace(signature, id);
    }
  }
  for (auto& test : seen_.followed) {
    test.flakes_of_kin.clear();
    for (const auto& [signature, id] : flakes[function_of(test.name.id)]) {
      if (id != test.name.id) test.flakes_of_kin.push_back(signature);
    }
  }
}

bool Recorder::add_base_run(const Job& job, const Run& run) {
  ++seen_.base_runs;
  if (job.setting <= Setting::alone) note_flakes_of_kin(run);
  const CasesById cases(run);
  const bool is_complete = lists_all_it_has(run, selection(job));
  bool told = is_complete;
  for (const std::size_t index : job.tests) {
    Followed& test = seen_.followed[index];
    Attempts& attempts = test.at(job.side, job.setting);
    attempts.spent += run.outcome.wall;
    const flake::TestTally& on_head = tally_.tally_of(test.name.id);
    const bool is_numbered =
        on_head.position > 1 && !on_head.place.file.empty() && test.edit <= Edit::possibly;
    if (const Case* result =
            is_numbered ? namesake_on_base(on_head, run)
                        : cases.result(test.edit == Edit::moved ? id_before_move(test, run) : test.name.id)) {
      count(test, job, run, *result);
      told = true;
    } else if (test.is_listed_only_to_fail && is_complete && job.setting == Setting::suite) {
      ++attempts.passed;
    } else if (run.outcome.crashed() && job.setting != Setting::suite) {
      count(test, job, run, crash_of(test, run));
    } else {
      // A test may skip itself there for lack of something that only the user's own tree has.
      ++(is_complete && (is_repeated(test.edit) || !cases.lists(test.name.id)) ? attempts.absent
                                                                               : attempts.lost);
    }
  }
  return told;
}

flake::Tests Recorder::selection(const Job& job) const {
  if (job.setting == Setting::suite) return {};
  std::map<std::size_t, flake::TestName> ordered;
  const bool with_company = job.setting == Setting::with_edited || job.setting == Setting::shuffled;
  for (std::size_t index = 0; index < seen_.followed.size(); ++index) {
    const Followed& test = seen_.followed[index];
    if (std::ranges::binary_search(job.tests, index) || (with_company && is_repeated(test.edit)))
      ordered.emplace(tally_.places().at(test.name.id), test.name);
  }
  // Any case of a function can show its flake on the base.
  for (const std::size_t index : job.tests) {
    const Followed& test = seen_.followed[index];
    const auto kin = cases_of_.find(function_of(test.name.id));
    if (job.side == Side::head || job.setting != Setting::alone || kin == cases_of_.end() ||
        test.total(Side::head, &Attempts::passed) == 0)
      continue;
    for (const std::size_t place : kin->second) ordered.emplace(place, seen_.head.tests[place].name);
  }
  flake::Tests tests;
  for (auto& [place, name] : ordered) tests.push_back(std::move(name));
  return tests;
}

}  // namespace holdfast::checks::step

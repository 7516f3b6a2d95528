#include "engine/testing/run/tally.hpp"

#include <algorithm>
#include <unordered_set>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr int history_length = 60;
constexpr std::size_t messages_per_test = 8;
constexpr std::size_t kinds_per_hunt = 400;

/// All of a log or, if it is long, its start and its end. The start is cut by lines, so two logs stay
/// aligned.
std::string excerpt(std::string_view log) {
  constexpr std::size_t bytes = 96 << 10;
  if (log.size() <= bytes) return printable(log);
  std::size_t head = 0;
  for (int line = 0; line < 600 && head < bytes / 2; ++line)
    head = std::min(log.find('\n', head), bytes / 2) + 1;
  return printable(log.substr(0, head)) + "[…]\n" + printable(log_excerpt(log.substr(head), 100));
}

/// Past `most` kinds, further ones share an entry: messages may hold anything, and memory must stay bounded.
Occurrence& entry_of(Occurrences& all, const std::string& key, std::size_t most) {
  if (all.size() < most || all.contains(key)) return all[key];
  return all[all.rbegin()->first];
}

/// Counts `run`, and says whether its text is the one to keep.
bool note(Occurrence& occurrence, const Run& run) {
  const bool is_first = occurrence.runs.count == 0 || run.number < occurrence.runs.first;
  if (run.number != occurrence.runs.last) occurrence.runs.add(run);
  return is_first;
}

void merge_all(Occurrences& all, const Occurrences& part, std::size_t most) {
  for (const auto& [key, theirs] : part) {
    Occurrence& ours = entry_of(all, key, most);
    if (ours.runs.count == 0 || theirs.runs.first < ours.runs.first) {
      ours.message = theirs.message;
      ours.detail = theirs.detail;
    }
    ours.runs.merge(theirs.runs);
  }
}

void mark(std::string& history, std::size_t index, char letter) {
  if (history.size() <= index) history.resize(index + 1, '-');
  history[index] = letter;
}

void mark_result(std::string& history, int run, const testreports::Case& test) {
  const char letter = test.failed > 0 ? (test.passed > 0 ? 'r' : 'f') : test.passed > 0 ? 'p' : 's';
  if (run <= history_length) mark(history, static_cast<std::size_t>(run - 1), letter);
}

void count_as_attempts(TestTally& test, const std::vector<const TestTally*>& repeats) {
  int extra = 0, failed = test.failed;
  for (const auto* repeat : repeats) {
    extra += repeat->present;
    failed = std::max(failed, repeat->failed);
    test.crashed |= repeat->crashed;
    test.failures.insert(repeat->failures.begin(), repeat->failures.end());
    for (std::size_t run = 0; run < std::min(test.history.size(), repeat->history.size()); ++run) {
      if (repeat->history[run] != '-') test.history[run] = repeat->history[run] == 'p' ? 'r' : 'f';
    }
  }
  // One attempt that fails in its teardown too is listed twice, with a failure in each entry.
  test.failed = std::max(extra, failed);
  test.passed = std::max(test.present_in_green, test.present - failed);
  test.repeated = (*std::ranges::min_element(repeats, {}, &TestTally::position))->repeated;
  if (test.repeated.count > test.failing.count) test.failing = test.repeated;
  if (!test.failures.empty()) return;
  test.failures["retried"] = {test.repeated, std::string(testreports::unknown_attempt),
                              "The report lists the test more than once, and keeps no failure."};
}

}  // namespace

void add_failure(Occurrences& failures, const Run& run, const testreports::Case& test) {
  Occurrence& failure = entry_of(failures, testreports::signature(test.message), messages_per_test);
  if (note(failure, run)) failure = {failure.runs, test.message, test.detail};
}

void RunSet::add(const Run& run) {
  merge({.count = 1,
         .first = run.number,
         .last = run.number,
         .odd = run.number % 2,
         .first_seed = run.seed,
         .fingerprint = Random(static_cast<std::uint64_t>(run.number)).next()});
}

void RunSet::merge(const RunSet& other) {
  if (other.count == 0) return;
  if (count == 0 || other.first < first) {
    first = other.first;
    first_seed = other.first_seed;
  }
  last = std::max(last, other.last);
  count += other.count;
  odd += other.odd;
  fingerprint += other.fingerprint;
}

Tally::Tally(Observations& seen) : seen_(seen) {
  for (std::size_t at = 0; at < seen_.tests.size(); ++at) places_.try_emplace(seen_.tests[at].name.id, at);
}

TestTally& Tally::tally_of(const std::string& id) {
  const auto [place, is_new] = places_.try_emplace(id, seen_.tests.size());
  return is_new ? seen_.tests.emplace_back() : seen_.tests[place->second];
}

TestTally& Tally::count(const Run& run, const testreports::Case& test) {
  TestTally& tally = tally_of(test.id);
  if (tally.name.id.empty()) {
    tally.name = {test.id, test.name, test.group};
    tally.position = test.position;
  }
  if (tally.place.file.empty()) tally.place = test.place;
  tally.passed += test.passed;
  tally.failed += test.failed;
  tally.skipped += test.skipped;
  if (test.position > 1) tally.repeated.add(run);
  if (test.failed == 0) return tally;
  tally.through_subtests += test.through_subtests ? test.failed : 0;
  tally.failing.add(run);
  tally.crashed |= test.crashed;
  add_failure(tally.failures, run, test);
  return tally;
}

void Tally::add_problem(const Run& run, const Problem& problem, const std::string& detail) {
  const std::string key = std::string(problem.rule->id) + " " + testreports::signature(problem.message);
  Occurrence& occurrence = entry_of(seen_.problems, key, kinds_per_hunt);
  if (note(occurrence, run)) occurrence = {occurrence.runs, problem.message, detail};
}

void Tally::add_failures_outside_tests(const Run& run) {
  const auto add = [&](const std::string& key, const std::string& message) {
    Occurrence& occurrence = entry_of(seen_.unaccounted, key, kinds_per_hunt);
    if (note(occurrence, run)) occurrence = {occurrence.runs, message, log_excerpt(excerpt(run.log), 15)};
  };
  if (!status_is_accounted_for(run)) add(run.outcome.describe(), run.outcome.describe());
  for (const auto& stray : run.stray_failures()) add(testreports::signature(stray), stray);
}

void Tally::add(const Run& run) {
  ++seen_.runs;
  if (seen_.stale_reports.empty()) seen_.stale_reports = run.stale_reports;
  Occurrence& status = seen_.statuses[run.outcome.describe()];
  if (note(status, run)) status.detail = excerpt(run.log);
  for (const auto& problem : run.problems) add_problem(run, problem);
  add_failures_outside_tests(run);
  const bool failed = !failures_in(run).empty();
  if (failed) seen_.failing.add(run);
  if (!failed && !run.report && run.problems.empty()) seen_.unreported.add(run);
  const bool sound = run.report && run.report->defects.empty();
  seen_.reported += sound ? 1 : 0;
  seen_.green += sound && !failed ? 1 : 0;
  for (const auto& test : run.cases()) {
    TestTally& tally = count(run, test);
    tally.present += sound ? 1 : 0;
    tally.present_in_green += sound && !failed ? 1 : 0;
    mark_result(tally.history, run.number, test);
  }
}

void Tally::add_extra(const Run& run, const std::vector<TestName>& tests) {
  ++seen_.extra_runs;
  for (const auto& problem : run.problems) add_problem(run, problem);
  add_failures_outside_tests(run);
  if (!run.report) return;
  std::unordered_set<std::string_view> wanted;
  for (const auto& test : tests) wanted.insert(test.id);
  bool failed = false;
  for (const auto& test : run.report->cases) {
    // A runner may run more than was selected, and lists what it left out as skipped.
    if (wanted.erase(test.id) > 0 || test.failed > 0) count(run, test);
    failed |= test.failed > 0;
  }
  if (wanted.empty() || failed) return;
  const std::string missed(std::ranges::min(wanted));
  add_problem(run, {&rules::new_tests_unknown, "selecting the new tests did not run " + missed});
}

void Tally::add_cases(const Run& run, const std::vector<testreports::Case>& cases) {
  ++seen_.extra_runs;
  for (const auto& test : cases) mark_result(count(run, test).history, run.number, test);
}

void Tally::merge(const Observations& part) {
  seen_.runs += part.runs;
  seen_.extra_runs += part.extra_runs;
  seen_.reported += part.reported;
  seen_.green += part.green;
  seen_.failing.merge(part.failing);
  seen_.unreported.merge(part.unreported);
  merge_all(seen_.statuses, part.statuses, kinds_per_hunt);
  merge_all(seen_.unaccounted, part.unaccounted, kinds_per_hunt);
  merge_all(seen_.problems, part.problems, kinds_per_hunt);
  seen_.stopped_early |= part.stopped_early;
  seen_.today = std::max(seen_.today, part.today);
  if (seen_.new_tests.empty()) seen_.new_tests = part.new_tests;
  if (seen_.stale_reports.empty()) seen_.stale_reports = part.stale_reports;
  for (const auto& theirs : part.tests) {
    TestTally& ours = tally_of(theirs.name.id);
    ours.name = theirs.name;
    ours.position = theirs.position;
    if (ours.place.file.empty()) ours.place = theirs.place;
    ours.passed += theirs.passed;
    ours.failed += theirs.failed;
    ours.skipped += theirs.skipped;
    ours.present += theirs.present;
    ours.present_in_green += theirs.present_in_green;
    ours.failing.merge(theirs.failing);
    ours.crashed |= theirs.crashed;
    ours.fails_second_run |= theirs.fails_second_run;
    ours.through_subtests += theirs.through_subtests;
    ours.repeated.merge(theirs.repeated);
    merge_all(ours.failures, theirs.failures, messages_per_test);
    for (std::size_t index = 0; index < theirs.history.size(); ++index) {
      if (theirs.history[index] != '-') mark(ours.history, index, theirs.history[index]);
    }
  }
}

std::optional<Observations> with_retries_folded(const Observations& seen) {
  // A run that fails may stop early, so only a run that passed shows a count to vary.
  const auto is_attempt = [&](const TestTally& test) {
    return test.position > 1 && test.present_in_green < seen.green;
  };
  std::map<std::string, std::vector<const TestTally*>> attempts;
  for (const auto& test : seen.tests) {
    if (is_attempt(test)) attempts[test.name.id.substr(0, test.name.id.rfind(" #"))].push_back(&test);
  }
  if (attempts.empty()) return std::nullopt;
  Observations folded = seen;
  std::erase_if(folded.tests, is_attempt);
  for (auto& test : folded.tests) {
    const auto repeats = attempts.find(test.name.id);
    if (repeats == attempts.end()) continue;
    count_as_attempts(test, repeats->second);
    if (test.failing.count > folded.failing.count) folded.failing = test.failing;
  }
  return folded;
}

}  // namespace holdfast::checks::flake

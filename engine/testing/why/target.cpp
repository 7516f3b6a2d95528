#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/edits/edits.hpp"
#include "engine/testing/run/tally.hpp"
#include "engine/testing/why/experiment.hpp"
#include "engine/testing/why/trials.hpp"

namespace holdfast::checks::flake::why {
namespace {

using Tallies = std::vector<TestTally>;

constexpr double survey_share = 0.25;

void require_usable(const Run& run) {
  if (run.could_not_start)
    throw Error(
        fmt::format("the command did not start ({})\n{}", run.outcome.describe(), log_excerpt(run.log, 5)));
  if (run.outcome.succeeded() && !run.problems.empty()) throw Error(run.problems.front().message);
}

/// One test, or else the cases of one parametrised function.
Tallies named(const Tallies& tests, const std::string& name) {
  if (tests.empty())
    throw Error(fmt::format(
        "the command reported no tests, so '{}' cannot be singled out: leave it out, or name the runner",
        name));
  // From the strictest reading of the name to the loosest.
  const std::string dotted = as_dotted_id(name);
  for (const auto& pattern : {std::string(), name, "*." + name, "* " + name, dotted, dotted + "[*",
                              "*." + name + "[*", "*" + dotted + "*"}) {
    Tallies found;
    std::vector<std::string> ids;
    std::set<std::string> functions;
    for (const auto& test : tests) {
      const std::string& id = test.name.id;
      if (pattern.empty() ? id != name : !glob_match(pattern, id)) continue;
      ids.push_back(id);
      functions.emplace(function_of(id));
      if (test.runs() > 0) found.push_back(test);
    }
    if (functions.size() > 1)
      throw Error(fmt::format("'{}' fits {} tests: {}", name, ids.size(), join_some(ids, 5)));
    if (!found.empty()) return found;
    if (!ids.empty()) throw Error(ids.front() + " is skipped, so it cannot fail");
  }
  std::vector<std::string> ids;
  for (const auto& test : tests) ids.push_back(test.name.id);
  const std::string close = nearest(name, ids);
  throw Error(
      fmt::format("there is no test '{}'. {}", name,
                  close.empty() ? "The tests are " + join_some(ids, 5) : "Did you mean " + close + "?"));
}

/// Spares a run of the whole suite. A list may lack subtests, so only a whole name is taken from it, and only
/// if it selects the test that it names.
std::optional<TestTally> from_list(Trials& trials, const std::string& name) {
  if (name.empty() || !trials.command().can_select()) return std::nullopt;
  auto listed = trials.list();
  std::erase_if(listed, [&](const auto& test) { return test.id != name && test.name != name; });
  if (listed.size() != 1) return std::nullopt;
  Observations seen;
  Tally(seen).add(trials.run({.only = {{listed[0].id, listed[0].name, listed[0].group}}}));
  const auto found = std::ranges::find_if(seen.tests, [&](const auto& test) {
    return (test.name.id == listed[0].id || (listed[0].group.empty() && test.name.name == name)) &&
           test.runs() > 0;
  });
  return found == seen.tests.end() ? std::nullopt : std::optional(*found);
}

/// One that varies comes before one that always fails, and then the more failures the better.
std::optional<TestTally> flakiest(const Tallies& tests) {
  const auto found = std::ranges::max_element(
      tests, {}, [](const TestTally& test) { return std::pair(test.is_flaky(), test.failed); });
  return found == tests.end() || found->failed == 0 ? std::nullopt : std::optional(*found);
}

}  // namespace

std::optional<TestTally> choose_target(Trials& trials, const Spec& spec, const Question& question) {
  if (auto listed = from_list(trials, question.test)) return listed;
  Observations seen;
  Tally tally(seen);
  const auto survey = [&](const Condition& condition) {
    Run run = trials.run(condition);
    if (seen.runs == 0 && !trials.interrupted()) require_usable(run);
    if (!trials.interrupted()) tally.add(run);
    const bool is_plain = condition.env.empty() && condition.folder != Condition::Folder::reused &&
                          !condition.starved_on && !condition.copies;
    if (is_plain) trials.keep_for_later(condition, std::move(run));
  };
  survey({});
  // A crash leaves no report, so one run may not be enough to list the tests.
  while (seen.tests.empty() && seen.unreported.count == 0 && seen.runs < 5 && trials.within(survey_share))
    survey({});
  if (trials.interrupted()) return std::nullopt;
  const bool is_named = !question.test.empty();
  Tallies cases = is_named ? named(seen.tests, question.test) : Tallies{};
  if (cases.size() == 1) return cases.front();
  if (seen.tests.empty()) return std::nullopt;

  const auto likeliest = [&] {
    return is_named ? flakiest(named(seen.tests, question.test)) : flakiest(seen.tests);
  };
  const auto undecided = [&] {
    const auto test = likeliest();
    return (!test || test->passed == 0) && trials.within(survey_share);
  };
  while (seen.runs < std::min(spec.runs, 200) && undecided()) survey({.shuffled = seen.runs % 2 == 1});
  for (const auto& variation : surroundings({}, spec, question.variables)) {
    for (int attempt = 0; attempt < 3 && undecided(); ++attempt) survey(variation.condition);
  }
  if (!is_named) return likeliest();
  cases = named(seen.tests, question.test);
  TestTally target = flakiest(cases).value_or(cases.front());
  for (const auto& test : cases) {
    if (test.passed > 0 && target.passed > 0) trials.cases.push_back(test.name);
  }
  return target;
}

}  // namespace holdfast::checks::flake::why

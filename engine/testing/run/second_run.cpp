#include "engine/testing/run/second_run.hpp"

#include <array>

#include "engine/base/text.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::flake {

SecondRuns try_second_runs(const TestCommand& command, Tally& tally, int first_number, std::uint64_t seed) {
  // The whole suite finds the suspects. Alone they must pass once, and fail both times that they run twice.
  constexpr std::array runs_twice{true, false, true, true};
  std::vector<TestName> suspects;
  std::vector<std::string> dismissed;
  Run last;
  const auto run = [&](std::size_t step) {
    const int number = first_number + static_cast<int>(step);
    return command.run({.number = number,
                        .seed = seed_of_run(seed, number),
                        .condition = {.only = suspects, .shuffled = false, .twice = runs_twice.at(step)},
                        .keep_going = true});
  };
  const auto find_suspects = [&](const Run& whole) {
    std::set<std::string> failed;
    for (const auto& failure : failures_in(whole)) failed.insert(failure.test);
    for (const auto& test : tally.seen().tests) {
      if (test.failed == 0 && test.passed > 0 && failed.contains(test.name.id) &&
          !result_of(whole, test.name.id)->through_subtests)
        suspects.push_back(test.name);
    }
    if (suspects.empty() && failed.contains("") && tally.seen().unaccounted.empty())
      dismissed.push_back("the run (" + whole.outcome.describe() + ")");
  };
  for (std::size_t step = 0;
       step == 0 || (step < runs_twice.size() && !suspects.empty() && command.can_select()); ++step) {
    Run done = run(step);
    if (step == 0) find_suspects(done);
    std::erase_if(suspects, [&](const TestName& test) {
      const auto* result = result_of(done, test.id);
      const bool fits = result != nullptr && (result->failed > 0) == runs_twice.at(step);
      if (!fits) dismissed.push_back(test.id);
      return !fits;
    });
    last = std::move(done);
  }

  if (!dismissed.empty()) {
    tally.add_problem({},
                      {&rules::second_run_unclear,
                       join_some(dismissed, 5) +
                           " failed when the suite ran twice in one process, which no test explains alone"});
  }
  SecondRuns confirmed;
  std::vector<testreports::Case> results;
  for (const auto& test : suspects) {
    confirmed.insert(test.id);
    results.push_back(*result_of(last, test.id));
  }
  if (!results.empty()) tally.add_cases(last, results);
  return confirmed;
}

}  // namespace holdfast::checks::flake

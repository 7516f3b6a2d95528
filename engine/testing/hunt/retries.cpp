#include <algorithm>

#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {
namespace {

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

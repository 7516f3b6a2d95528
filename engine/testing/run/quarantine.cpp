#include "engine/testing/run/quarantine.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/stats/rates.hpp"

namespace holdfast::checks::flake {
namespace {

/// A test that fails at the entry's `max_rate` fails so often in a row once in a thousand times.
int failures_that_show_a_bug(const Quarantined& entry) {
  constexpr double least = 4, most = 20;
  if (!entry.max_rate || *entry.max_rate >= 1) return static_cast<int>(most);
  return static_cast<int>(std::clamp(std::ceil(std::log(0.001) / std::log(*entry.max_rate)), least, most));
}

Excuse excuse_by(const Quarantined& entry, const Outcomes& outcomes, Date today) {
  if (outcomes.crashed) return {&entry, Refusal::crashed};
  if (today > entry.until) return {&entry, Refusal::expired};
  if (outcomes.passed == 0) {
    if (entry.mute || outcomes.failed >= failures_that_show_a_bug(entry))
      return {&entry, Refusal::never_passes};
    return {.entry = &entry, .is_unproven = true};
  }
  // The same few failures in a row, and then a pass, must not count for more.
  const int failed = outcomes.failed - outcomes.prompting;
  const bool is_too_flaky = entry.max_rate && outcomes.failed >= failures_that_show_a_bug(entry) &&
                            stats::rate_interval(failed, failed + outcomes.passed).low > *entry.max_rate;
  return {&entry, is_too_flaky ? Refusal::above_max_rate : Refusal::none};
}

}  // namespace

Excuse excuse_for(const std::vector<Quarantined>& quarantine, const std::string& id, const Outcomes& outcomes,
                  Date today) {
  Excuse excuse;
  for (const auto& entry : quarantine) {
    if (outcomes.failed > 0 && !excuse.holds() && glob_match(entry.test, id))
      excuse = excuse_by(entry, outcomes, today);
  }
  return excuse;
}

}  // namespace holdfast::checks::flake

#pragma once
// What reading the output left in doubt, as far as a verdict depends on it.

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// `all_count` says that the rules are about whatever is printed, and not only about numbers that they name.
void raise_unread(const Spec& spec, const Observations& seen, bool all_count, report::Check& result);

/// For a number that is judged.
void raise_ambiguous(const Spec& spec, const Observations& seen, const Series& series, const Place& place,
                     report::Check& result);

}  // namespace holdfast::checks::bench

#pragma once
// Profiling slowdowns on both sides, and saying where they are.

#include "engine/profile/subject.hpp"

namespace holdfast::checks::bench::profile {

/// What explaining may add to a check.
inline constexpr Seconds time_to_explain{25};

struct Explanation {
  Subject subject{};
  std::optional<Comparison> comparison{};
  std::string obstacle{};  ///< why there is no comparison, with the remedy; any further lines are a log
  bool has_remedy = true;  ///< false if the benchmark is of a kind that no profiler here can see into
  std::string tool{};
  Sides<std::string> raw{};  ///< the profiler's files, as RawFiles has kept them
};

/// Profiles the subjects in their order, for as long as `limit` allows. It throws nothing, and the first
/// subject always gets an explanation, or the reason why there is none.
std::vector<Explanation> explain(const Spec& spec, Context& context, const std::vector<Subject>& subjects,
                                 Seconds limit);

/// Adds the profiles, and a finding for each different thing that they show, ahead of other warnings and
/// notes. A changed line that is to blame becomes the next step.
void describe(const std::vector<Explanation>& explanations, report::CheckResult& result);

}  // namespace holdfast::checks::bench::profile

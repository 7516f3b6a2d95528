#pragma once
// The verdict on a bench check, as enums and figures. It refers to the Spec and the Observations that it was
// made from.

#include <string_view>
#include <vector>

#include "engine/bench/judge/paired.hpp"
#include "engine/bench/observations.hpp"
#include "engine/checks/judgement.hpp"
#include "engine/stats/summary.hpp"
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

/// One rule on one number, in that number's unit.
struct Target {
  const NumberRule* hold = nullptr;
  const Series* series = nullptr;
  std::optional<double> max{};
  std::optional<double> min{};
  std::optional<PairedValues> paired{};
  numbers::Quantity threshold{};  ///< of the comparison, as written
  const Series* base = nullptr;
  double base_scale = 1;  ///< puts the base's values in head's unit
  bool is_speed = false;  ///< a time or a rate
  Method method{};        ///< of the stage that `paired` is from
};

/// Tells apart the ways in which one rule can apply.
enum class Reason {
  usual,
  collecting_failed,
  in_base,
  sides_differ,
  above_100_percent,
  long_digits,
  by_position,
  in_both_streams,
  list,
  lapsed,
  below_min,
  exact,
  outliers,
  out_of_runs,
  red_already,
  straggler,
  refused
};

/// Each rule fills in what it is about.
struct Evidence {
  const NumberRule* hold = nullptr;
  const Series* series = nullptr;
  Reason reason = Reason::usual;
  const Series* other = nullptr;  ///< the base's, or a namesake
  numbers::Quantity amount{};     ///< as the rule has it
  const Accept* accept = nullptr;
  const Target* target = nullptr;
  const report::Number* number = nullptr;
  std::optional<report::Comparison> comparison{};
  std::size_t count = 0;  ///< of pairs; or which control, from 0
};

/// How made-up runs came out of the real extractor and classifier; none if they were not read.
struct Controls {
  std::optional<stats::Stability> moved{};
  std::optional<stats::Stability> still{};
};

struct Judgement : Findings<Evidence> {
  std::vector<report::Number> numbers{};  ///< with their verdicts, but no `promise`
  std::vector<Target> targets{};
  std::optional<Controls> controls{};
  int fewest_pairs = 0;  ///< that can show a regression
};

/// The verdict, taking it that there will be no more runs.
Judgement judge(const Spec& spec, const Observations& seen);

/// Finds the numbers that each rule is about, and raises whatever stands in the way. Unless that is
/// `untrusted` or `broken`, the targets can be judged.
Judgement find_targets(const Spec& spec, const Observations& seen);
/// Judges the targets' limits, quotes and comparisons.
void judge_targets(const Spec& spec, const Observations& seen, Judgement& judged);
/// `all_count` says that the rules are about whatever is printed, and not only about numbers that they name.
void judge_unread_lines(const Spec& spec, const Observations& seen, bool all_count, Judgement& judged);
void judge_commas(const Observations& seen, const NumberRule* hold, const Series& series, Judgement& judged);

/// False for a number that another shard judges.
bool is_ours(const Observations& seen, const Series& series);
/// A value of `series` in the unit of a rule's quote.
double in_quoted_unit(double value, const Series& series, const NumberRule& hold);
/// Whether more runs could still change the verdict on its `max` or `min`.
bool has_open_limit(const Spec& spec, const Target& target);
/// For all the check's comparisons, also those of other shards.
PairedTest paired_test_of(const Spec& spec, const Observations& seen, const std::vector<Target>& targets);
/// Whether its program is the same on both sides, so that it is not compared.
bool is_identical(const Observations& seen, const Series& series);
/// The slowdown that an undecided comparison with this threshold must have excluded.
double bound_to_rule_out(const NumberRule& hold, double threshold);

// What the rules of `hold` reach.
bool is_process_number(std::string_view name);
/// Whether the rule's key is this number's name or, as a glob, reaches it.
bool reaches(const NumberRule& hold, const numbers::Reading& reading);
/// Those that could never fail, and whose number no other rule uses either.
std::vector<const NumberRule*> idle_rules(const Spec& spec);

}  // namespace holdfast::checks::bench

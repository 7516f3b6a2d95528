#include <holdfast/checks/bench/check.hpp>

#include <algorithm>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/calibration.hpp>
#include <holdfast/checks/bench/collect.hpp>
#include <holdfast/checks/bench/judge.hpp>
#include <holdfast/checks/bench/shards.hpp>
#include <holdfast/checks/bench/suite.hpp>
#include <holdfast/checks/bench/update.hpp>

namespace holdfast::checks::bench {

report::Check BenchCheck::run(Context& context) const {
  const Observations seen = collect(spec, context);
  if (context.owner != context.shard.index && !seen.schedule && !seen.mishap)
    return left_to_owner(spec.common, kind(), context);
  report::Check result = judge(spec, seen);
  if (context.shard.count > 1 && seen.schedule && !seen.mishap && !seen.least_budget)
    result.observations = numbers_to_judge(spec, seen);
  return result;
}

report::Check BenchCheck::calibrate(Context& context) const { return bench::calibrate(spec, context); }

bool BenchCheck::may_divide(const Tree& tree) const {
  if (!spec.compares() || spec.harness == "none" || whole_command_rule(spec) != nullptr) return false;
  // A program that `setup` has yet to build may be of any harness.
  const auto simple = simple_command(spec.common.run);
  const bool is_unbuilt =
      !spec.common.setup.empty() && simple && !simple->words.empty() && contains(simple->words.front(), "/");
  return is_unbuilt ||
         adapter_for(spec, spec.common.run, command_for(spec.common, tree).cwd).adapter != nullptr;
}

std::optional<report::Check> BenchCheck::update(Context& context) const {
  if (std::none_of(spec.holds.begin(), spec.holds.end(),
                   [](const Hold& hold) { return hold.quote.has_value(); }))
    return std::nullopt;
  return update_quotes(spec, context);
}

bool BenchCheck::needs_command() const {
  return spec.reads_output() || std::any_of(spec.holds.begin(), spec.holds.end(), [](const Hold& hold) {
           return hold.match || is_process_number(hold.key) ||
                  std::any_of(hold.ratio.begin(), hold.ratio.end(), is_process_number);
         });
}

}  // namespace holdfast::checks::bench

#include <holdfast/checks/bench/check.hpp>

#include <algorithm>

#include <holdfast/checks/bench/collect.hpp>
#include <holdfast/checks/bench/judge.hpp>
#include <holdfast/checks/bench/update.hpp>

namespace holdfast::checks::bench {

report::Check BenchCheck::run(Context& context) const { return judge(spec, collect(spec, context)); }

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

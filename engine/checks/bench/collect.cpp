#include <holdfast/checks/bench/collect.hpp>

#include <fmt/format.h>

#include <holdfast/base/random.hpp>
#include <holdfast/checks/bench/borrowing.hpp>
#include <holdfast/checks/bench/judge.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/checks/bench/sampler.hpp>

namespace holdfast::checks::bench {
namespace {

/// The size of the environment shifts the stack, and with it what shares a cache line. Padding that is
/// uniform over a page makes every shift equally likely on both sides, whatever the lengths of their paths.
constexpr std::size_t page_size = 4096;

/// The tree that the other side runs in; none after a mishap.
std::optional<Tree> other_tree(const Spec& spec, Context& context, Observations& seen) {
  if (!spec.rival.empty()) return context.tree;
  const auto base = context.trees.base(spec.common, spec.overlay);
  if (!base) {
    seen.mishap = {.rule = &rules::base_unusable,
                   .text = base.error(),
                   .next = "name a base that builds with --base REV"};
    return std::nullopt;
  }
  seen.base_commit = base->commit;
  if (const auto file = borrowed_path(spec, context, *base)) {
    seen.mishap = {
        .rule = &rules::same_file,
        .text = fmt::format("base and head would both use head's {}", *file),
        .next = "name it by a relative path, or through $HOLDFAST_TREE, so that each side uses its own"};
    return std::nullopt;
  }
  for (const auto& accept : spec.accepts) {
    if (context.in_base_config && context.in_base_config(accept.place))
      seen.lapsed_accepts.push_back(accept.place);
  }
  return *base;
}

}  // namespace

Observations collect(const Spec& spec, Context& context) {
  Observations seen{.seed = context.seed};
  std::vector<Sampler> sides;
  sides.emplace_back(spec, context, context.tree, Sampler::Role::head, seen);
  if (spec.compares()) {
    const auto tree = other_tree(spec, context, seen);
    if (!tree) return seen;
    sides.emplace_back(spec, context, *tree, Sampler::Role::base, seen);
  }

  Random random(context.seed);
  const auto run_each_side = [&](int number) {
    if (sides.size() == 1) return sides[0].run(number, 0);
    // A fixed order would blame head for any subject whose runs alternate.
    const std::size_t first = number == 0 ? 0 : random.below(2);
    return sides[first].run(number, 1 + random.below(page_size)) &&
           sides[1 - first].run(number, 1 + random.below(page_size));
  };

  context.progress.begin(spec.common.name, spec.compares() ? spec.max_runs : spec.runs);
  bool going = true;
  for (int warmed = 0; going && warmed < spec.warmup; ++warmed) going = run_each_side(0);
  const Seconds deadline = context.runner.now() + spec.budget;
  for (int number = 1; going; ++number) {
    going = run_each_side(number) &&
            (number < spec.runs ||
             (number < spec.max_runs && context.runner.now() < deadline && !settled(spec, seen)));
    context.progress.advance(number, spec.compares()      ? "at most"
                                     : number > spec.runs ? "a limit is still open"
                                                          : "");
  }
  context.progress.end();
  return seen;
}

}  // namespace holdfast::checks::bench

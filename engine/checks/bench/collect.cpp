#include "engine/checks/bench/collect.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/checks/bench/experiment.hpp"
#include "engine/checks/bench/rules.hpp"
#include "engine/checks/bench/wording.hpp"
#include "engine/checks/trees.hpp"

namespace holdfast::checks::bench {
namespace {

std::optional<std::string> shared_with_head(const Spec& spec, const Context& context, const Tree& base) {
  if (auto path = borrowed_path(spec.common, context, base)) return path;
  for (const auto& hold : spec.holds) {
    std::error_code ignored;
    if (hold.regress && !hold.size.empty() &&
        std::filesystem::equivalent(base.root / hold.size, context.tree.root / hold.size, ignored))
      return hold.size;
  }
  return std::nullopt;
}

/// The tree that the other side runs in; none after a mishap.
std::optional<Tree> other_tree(const Spec& spec, Context& context, Observations& seen) {
  if (!spec.rival.empty()) return context.tree;
  const auto base = context.trees.base(spec.common, spec.overlay);
  if (!base) {
    seen.mishap = {.rule = &rules::base_unusable,
                   .text = base.error(),
                   .next = context.git ? "name a base that builds with --base REV"
                                       : "run it in a git repository, or compare two commands"};
    return std::nullopt;
  }
  seen.base_commit = base->commit;
  seen.only_uncommitted = context.tree.commit.empty() && context.git && context.git->commit == base->commit;
  if (const auto file = shared_with_head(spec, context, *base)) {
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

/// Returns whether they all succeeded.
bool warm_up(const Spec& spec, std::vector<Arm>& arms, Observations& seen) {
  for (int warmed = 0; warmed < spec.warmup; ++warmed) {
    for (std::size_t side = 0; side < arms.size(); ++side) {
      const Sample sample = arms[side].sampler.run({{.argv = arms[side].sampler.common().run}}, {});
      arms[side].recorder.note(sample);
      if (!sample.fault) continue;
      seen.mishap = failed_run(spec, static_cast<Role>(side), 0, sample);
      return false;
    }
  }
  return true;
}

void run_whole(const Spec& spec, Context& context, const std::vector<Sampler>& samplers, Observations& seen) {
  std::vector<Arm> arms;
  arms.reserve(samplers.size());
  for (const auto& sampler : samplers)
    arms.push_back({sampler, Recorder(spec, arms.empty() ? Role::head : Role::base, seen)});
  const auto cpus = spec.compares() ? context.runner.cpus() : std::vector<int>{};
  seen.cpus = cpus.size();
  seen.benchmarks.push_back(
      {.has_limit = std::ranges::any_of(spec.holds, std::mem_fn(&NumberRule::has_limit))});
  if (!warm_up(spec, arms, seen)) return;
  Experiment(spec, context, arms, seen, context.runner.now()).conduct(cpus);
}

/// The output may be that of a harness which has an adapter, though the command did not show it.
std::optional<RanWhole> hidden_harness(const Spec& spec, const Observations& seen) {
  const auto names = harness_choices();
  const bool could_be_named = spec.compares() && spec.harness.empty() && whole_command_rule(spec) == nullptr;
  if (!could_be_named || std::ranges::count(names, seen.format) == 0) return std::nullopt;
  return RanWhole{RanWhole::Cause::behind_script, seen.format};
}

}  // namespace

Observations collect(const Spec& spec, Context& context) {
  Observations seen{.seed = context.seed};
  std::vector<Sampler> samplers{{spec, context, context.tree, Role::head}};
  const bool is_suite =
      adapter_for(spec, spec.common.run, samplers[0].command({}, {}).cwd).adapter != nullptr;
  const bool is_owner = context.owner == context.shard.index;
  if (!is_suite && !is_owner) return seen;
  if (spec.compares()) {
    const auto tree = other_tree(spec, context, seen);
    if (!tree) return seen;
    samplers.emplace_back(spec, context, *tree, Role::base);
  }

  if (const NumberRule* rule = whole_command_rule(spec); is_suite && rule != nullptr) {
    seen.ran_whole = {RanWhole::Cause::whole_command_rule, rule->key};
  } else if (is_suite) {
    Observations apart = seen;
    seen.ran_whole = run_apart(spec, context, samplers, apart);
    if (!seen.ran_whole) seen = std::move(apart);
  }
  if (!seen.schedule && is_owner) run_whole(spec, context, samplers, seen);
  if (!is_suite) seen.ran_whole = hidden_harness(spec, seen);
  context.progress.end();
  return seen;
}

}  // namespace holdfast::checks::bench

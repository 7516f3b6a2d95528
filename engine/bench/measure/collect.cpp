#include "engine/bench/measure/collect.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/bench/measure/experiment.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

/// Null after a collection_error.
std::unique_ptr<TwoSides> make_sides(const Spec& spec, Context& context, Observations& seen) {
  auto sides = context.two_sides(spec.common, spec.overlay);
  if (!sides) {
    seen.collection_error = {.rule = &rules::base_unusable,
                             .text = sides.error(),
                             .next = context.origin.git
                                         ? "name a base that builds with --base REV"
                                         : "run it in a git repository, or compare two commands"};
    return nullptr;
  }
  const Tree& base = (*sides)->tree(Role::base);
  seen.base_commit = base.commit;
  seen.only_uncommitted =
      context.tree.commit.empty() && context.origin.git && context.origin.git->commit == base.commit;
  for (const auto& hold : spec.holds) {
    std::error_code ignored;
    if (!hold.regress || hold.size.empty() || base.root == context.tree.root ||
        !std::filesystem::equivalent(base.root / hold.size, context.tree.root / hold.size, ignored))
      continue;
    seen.collection_error = {
        &side_rules::same_file, "base and head would both measure " + hold.size,
        "name it by a relative path, and build it in " + spelled_key(spec.common, "setup")};
    return nullptr;
  }
  for (const auto& accept : spec.accepts) {
    if (context.policy.base_has && context.policy.base_has(accept.place))
      seen.lapsed_accepts.push_back(accept.place);
  }
  return std::move(*sides);
}

/// The first run of each side is watched, so a comparison has one whatever `warmup` says. Returns whether to
/// go on.
bool warm_up(const Spec& spec, const Context& context, std::vector<Arm>& arms, TwoSides* sides,
             Observations& seen) {
  if (spec.common.run.empty()) return true;
  for (int warmed = 0; warmed < std::max(spec.warmup, sides != nullptr ? 1 : 0); ++warmed) {
    for (std::size_t side = 0; side < arms.size(); ++side) {
      Sample sample;
      watched(sides, side, [&] {
        if (may_skip(spec, context, sides)) sides->attribute_to("");
        sample = arms[side].sampler.run({{.argv = arms[side].sampler.common().run}}, {});
      });
      arms[side].recorder.note(sample);
      if (!sample.fault) continue;
      seen.collection_error = failed_run(spec, static_cast<Role>(side), 0, sample);
      return false;
    }
    if (!confirm_apart(std::exchange(sides, nullptr), seen)) return false;
  }
  return true;
}

void run_whole(const Spec& spec, Context& context, const std::vector<Sampler>& samplers, TwoSides* sides,
               Observations& seen) {
  std::vector<Arm> arms;
  arms.reserve(samplers.size());
  for (const auto& sampler : samplers)
    arms.push_back({sampler, Recorder(spec, arms.empty() ? Role::head : Role::base, seen)});
  const auto cpus = spec.compares() ? context.runner.cpus() : std::vector<int>{};
  seen.cpus = cpus.size();
  seen.benchmarks.push_back(
      {.has_limit = std::ranges::any_of(spec.holds, std::mem_fn(&NumberRule::has_limit))});
  BenchmarkRuns& whole = seen.benchmarks.back();
  // Nothing is known of a command that is run whole, so it is only held to a CPU on request.
  if (!spec.pairing || whole.has_limit || !spec.compares()) whole.stages = {{}};
  if (!warm_up(spec, context, arms, sides, seen)) return;
  // The run need not open a file whose size is the number.
  whole.is_identical =
      may_skip(spec, context, sides) && !spec.common.run.empty() &&
      std::ranges::all_of(spec.holds, [](const NumberRule& hold) { return hold.size.empty(); }) &&
      sides->ran_the_same("", {});
  Experiment(spec, context, arms, seen, context.runner.now()).conduct(cpus);
}

/// A benchmark that the change edits may do other work now, however the code below it does.
void find_edited_sources(const Spec& spec, Context& context, Observations& seen) {
  static const Regex about_benchmarks(R"((?i)bench|perf|[_.]test\.|(?:^|/)test_)"), first_word(R"(\w[\w ]*)");
  const auto files = context.changes([&](const std::string& path) {
    const std::string own = (context.top / path).lexically_relative(context.tree.root);
    const auto covers_it = [&](const std::string& pattern) { return path_match(pattern, own); };
    return about_benchmarks.found_in(path) && std::ranges::none_of(spec.overlay, covers_it);
  });
  for (const auto& file : files ? *files : std::vector<ChangedFile>{}) {
    for (const auto& series : seen.head.series()) {
      const auto word =
          first_word.find(series.first.benchmark.empty() ? series.name() : series.first.benchmark);
      if (!word.empty() && contains(file.after, word[0]))
        seen.edited_sources.emplace(series.name(), file.path);
    }
  }
}

/// The output may be that of a harness which has an adapter, though the command did not show it.
std::optional<RanWhole> hidden_harness(const Spec& spec, const Observations& seen) {
  const auto names = harness_choices();
  const bool could_be_named = spec.compares() && spec.harness.empty() && whole_command_rule(spec) == nullptr;
  if (!could_be_named || std::ranges::count(names, seen.format) == 0) return std::nullopt;
  return RanWhole{RanWhole::Cause::behind_script, seen.format};
}

}  // namespace

void watched(TwoSides* sides, std::size_t side, const std::function<void()>& work) {
  sides != nullptr ? sides->watch(static_cast<Role>(side), work) : work();
}

bool may_skip(const Spec& spec, const Context& context, const TwoSides* sides) {
  return sides != nullptr && !spec.measures_all && !context.choices.measures_all && !spec.common.scheduled;
}

bool confirm_apart(TwoSides* sides, Observations& seen) {
  if (sides == nullptr) return true;
  sides->stop_watching();
  const auto overlap = sides->overlap();
  if (overlap) seen.collection_error = {overlap->rule, overlap->cause, overlap->cure};
  return !overlap;
}

Observations collect(const Spec& spec, Context& context) {
  Observations seen{.seed = context.seed};
  std::vector<Sampler> samplers{{spec, context, context.tree, Role::head}};
  const bool is_suite =
      adapter_for(spec, spec.common.run, samplers[0].command({}, {}).cwd).adapter != nullptr;
  const bool is_owner = context.owner == context.shard.index;
  if (!is_suite && !is_owner) return seen;
  std::unique_ptr<TwoSides> sides;
  if (spec.compares() && spec.rival.empty()) {
    sides = make_sides(spec, context, seen);
    if (!sides) return seen;
    samplers.clear();
    for (const Role role : {Role::head, Role::base})
      samplers.emplace_back(spec, context, sides->tree(role), role);
  } else if (spec.compares()) {
    samplers.emplace_back(spec, context, context.tree, Role::base);
  }

  if (const NumberRule* rule = whole_command_rule(spec); is_suite && rule != nullptr) {
    seen.ran_whole = {RanWhole::Cause::whole_command_rule, rule->key};
  } else if (is_suite) {
    Observations apart = seen;
    seen.ran_whole = run_apart(spec, context, samplers, sides.get(), apart);
    if (!seen.ran_whole) seen = std::move(apart);
  }
  if (!seen.schedule && is_owner) run_whole(spec, context, samplers, sides.get(), seen);
  if (sides) find_edited_sources(spec, context, seen);
  if (!is_suite) seen.ran_whole = hidden_harness(spec, seen);
  context.progress.end();
  return seen;
}

}  // namespace holdfast::checks::bench

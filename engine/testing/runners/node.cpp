#include "engine/testing/runners/runner.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr std::string_view node_preload =
#include <quoted/holdfast_node.cjs.inc>
    ;

/// A test's subtests run only with it, and then all of them do.
Words select_node(const Tests& tests) {
  std::set<std::string> names;
  for (const auto& test : tests)
    names.insert(test.group.empty() || test.group == "test" ? test.name : test.group);
  return {"--test-name-pattern=" + exact_pattern(names)};
}

/// The shuffle reaches into the runner's internals, which a mere guess at the runner does not warrant.
void shuffle_if_named(RunnerAdapter& runner, const Spec& spec, const std::filesystem::path& /*cwd*/) {
  runner.order.shuffles_unasked = !spec.runner.empty();
}

}  // namespace

RunnerAdapter node_runner() {
  return {.name = "node",
          .recognises = command_like("node (?:.* )?--test"),
          .reporting = {.ask = {{"--test-reporter=tap"}, {"--test-reporter"}}, .failure_code = 1},
          .order = {.shuffle = {{"--require=$HOLDFAST_HELPERS/holdfast_node.cjs"}, {"--test-random"}},
                    .seed = {{"--random-seed=$HOLDFAST_SEED"}, {"--random-seed"}}},
          .workers = {.off = {{"--test-concurrency=1"}}, .options = {"--test-concurrency"}},
          .shard = {{"--test-shard=$HOLDFAST_SHARD/$HOLDFAST_SHARDS"}, {"--test-shard"}},
          .selection = {.words = select_node, .narrow = without_options({"--test-name-pattern"})},
          .helper = {"holdfast_node.cjs", node_preload},
          .syntax = javascript_syntax(),
          .adding = {.options_variable = "NODE_OPTIONS", .after = "--test"},
          .adapt = shuffle_if_named};
}

}  // namespace holdfast::checks::flake

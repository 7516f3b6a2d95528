#include "engine/checks/context.hpp"

#include <set>

#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::checks;

TEST_CASE("only holdfast's own variables are expanded, and never inside a script", "[checks]") {
  const Tree tree{.root = "/a b"};
  const RunVariables variables{.run = 3, .seed = 9, .report = "/r"};
  const CheckConfig argv{
      .run = {"x", "--out=$HOLDFAST_REPORT", "${HOLDFAST_RUN}0", "$HOME", "$HOLDFAST_RUNS", "${HOLDFAST_RUN"},
      .env = {{"T", "$HOLDFAST_TREE/x"}}};
  const auto command = command_for(argv, tree, variables);
  CHECK(command.argv ==
        std::vector<std::string>{"x", "--out=/r", "30", "$HOME", "$HOLDFAST_RUNS", "${HOLDFAST_RUN"});
  CHECK(command.env.at("T") == "/a b/x");
  CHECK(command.env.at("HOLDFAST_SEED") == "9");
  CHECK(command_for({.run = process::shell("ls $HOLDFAST_TREE")}, tree, variables).argv[2] ==
        "ls $HOLDFAST_TREE");
}

TEST_CASE("every run has its own seed, which replays as a first run", "[checks]") {
  std::set<std::uint64_t> seeds;
  for (int run = 0; run < 5000; ++run) seeds.insert(seed_of_run(42, run));
  CHECK(seeds.size() == 5000);
  CHECK(*seeds.begin() >= 1);
  CHECK(*seeds.rbegin() <= 99999);
  CHECK(seed_of_run(seed_of_run(42, 17), 1) == seed_of_run(42, 17));
}

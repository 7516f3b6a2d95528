#include "engine/profile/comparison.hpp"

#include <cmath>

#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::checks::bench::profile;

namespace {

constexpr std::string_view program = R"(int hash(int n) {
  return n * 31;
}
int clear(int n) {
  return fill(n);
}
int scan(int n) {
  return hash(n);
}
int encode(int n) {
  clear(n);
  return scan(n);
}
int rounds = 2;
int repeat(int n) {
  return scan(n) * rounds;
}
)";

using Costs = std::map<std::string, double>;

/// The benchmark calls `encode`, and `edited` is a line of the program with what the change makes of it.
struct Scene {
  std::pair<std::string, std::string> edited{};
  Costs base{{"encode", 100}, {"encode scan", 900}};
  Costs head{};
  Slowdown slowdown{.change = 0.5, .base_ns = 1000, .is_linked = true};
  Clock clock = Clock::instructions;
  double head_iterations = 1;
  std::pair<std::string, std::string> also_edited{"", ""};
  std::string other_file{};
  double head_cpu = 1;   ///< for each of its samples, beside the base's
  Sides<Costs> calls{};  ///< by caller and callee

  Recording recording(const Costs& costs, const Costs& counts, double iterations) const {
    Recording made{.clock = clock,
                   .iterations = clock == Clock::instructions ? iterations : 0,
                   .has_symbols_only = true};
    made.stacks.push_back({{{"main"}, {"encode"}}, 5000 / iterations});
    for (const auto& [names, cost] : costs) {
      Stack& stack = made.stacks.emplace_back(Stack{{{"main"}, {"harness"}}, cost * iterations});
      for (const auto name : split(names, ' ')) stack.frames.push_back({std::string(name)});
      made.samples += clock == Clock::cpu ? stack.cost : 0;
    }
    for (const auto& [names, count] : counts) {
      const auto ends = split(names, ' ');
      made.calls.push_back({{std::string(ends.at(0))}, {std::string(ends.at(1))}, count * iterations});
    }
    return made;
  }

  Comparison compared() const {
    std::string after = replace_all(program, edited.first, edited.second);
    if (!also_edited.first.empty()) after = replace_all(after, also_edited.first, also_edited.second);
    Sources of_base("/base", {"a.c"}, [](const std::string&) { return std::string(program); });
    Sources of_head("/head", {"a.c"}, [&](const std::string&) { return std::string(after); });
    const Change change = read_change(
        {{"a.c", std::string(program), after}, {other_file.empty() ? "README.md" : other_file, "", "new"}});
    Sides<Recording> recordings{recording(base, calls.base, 1), recording(head, calls.head, head_iterations)};
    recordings.base.cpu_seconds = recordings.base.samples;
    recordings.head.cpu_seconds = recordings.head.samples * head_cpu;
    return compare(recordings, resolve(recordings, "^harness$", change, of_base, of_head), change, slowdown);
  }
};

std::string blamed(const Scene& scene) {
  const Comparison found = scene.compared();
  return found.cause == Cause::changed_function ? found.culprit->cost.name : "";
}

const std::pair<std::string, std::string> harmless_edit{"clear(n);", "clear(n + 0);"};

}  // namespace

TEST_CASE("a changed function is charged with what it calls, for one iteration", "[profile]") {
  const Scene scene{.edited = {"return scan(n);", "scan(n);\n  return scan(n);"},
                    .head = {{"encode", 100}, {"encode scan", 1800}},
                    .head_iterations = 7};
  const Comparison found = scene.compared();
  REQUIRE(found.cause == Cause::changed_function);
  CHECK(found.culprit->callee == "scan");
  const auto& first = found.functions.at(0);
  CHECK(std::tie(first.name, first.place.line, first.changed) == std::tuple("encode", 12, true));
  CHECK(std::pair(std::lround(first.base), std::lround(first.head)) == std::pair(1000L, 1900L));
  CHECK_FALSE(found.functions.at(1).changed);
  CHECK(found.frames.size() == 3);
}

TEST_CASE("the same instructions blame no function, though the change touches one", "[profile]") {
  Scene scene{.edited = harmless_edit, .head = {{"encode", 103}, {"encode scan", 900}}};
  CHECK(scene.compared().cause == Cause::same_instructions);
  CHECK_FALSE(scene.compared().culprit);
  scene.head["encode"] = 400;
  CHECK(blamed(scene) == "encode");
}

TEST_CASE("time that layout could have added is not put down to a changed caller", "[profile]") {
  Scene scene{.edited = harmless_edit, .head = {{"encode", 100}, {"encode scan", 1400}}, .clock = Clock::cpu};
  CHECK(scene.compared().cause == Cause::spread_out);
  scene.slowdown.is_linked = false;
  CHECK(blamed(scene) == "encode");
  scene.slowdown.is_linked = true;
  scene.edited = {"return scan(n);", "return scan(2 * n);"};
  CHECK(blamed(scene) == "encode");
}

TEST_CASE("time off the CPU blames no function, though a changed one is all that runs", "[profile]") {
  Scene scene{.edited = {"return hash(n);", "return hash(n + 0);"}, .clock = Clock::cpu};
  scene.head = {{"encode", 100}, {"encode scan", 1400}};
  CHECK(blamed(scene) == "scan");
  scene.slowdown.busy.head = 0.7;
  CHECK(scene.compared().cause == Cause::waiting);
  scene.slowdown.busy.head = 1;
  scene.head_cpu = 2;
  CHECK(scene.compared().cause == Cause::waiting);
}

TEST_CASE("a busy machine does not turn computing into waiting", "[profile]") {
  using Slowdown = decltype(Scene::slowdown);
  CHECK_FALSE(Slowdown{.change = 99, .busy = {.base = 1, .head = 0.45}}.is_waiting());
  CHECK_FALSE(Slowdown{.change = 0.2, .busy = {.base = 0.4, .head = 0.4}}.is_waiting());
  CHECK(Slowdown{.change = 1, .busy = {.base = 0.8, .head = 0.4}}.is_waiting());
  CHECK(Slowdown{.change = 1, .busy = {.base = 0.02, .head = 0.02}}.is_waiting());
}

TEST_CASE("growth that chance could give a few samples blames no function", "[profile]") {
  Scene scene{.edited = {"return hash(n);", "return hash(n + 0);"},
              .base = {{"encode", 20}, {"encode scan", 20}},
              .head = {{"encode", 20}, {"encode scan", 24}},
              .slowdown = {.change = 0.1},
              .clock = Clock::cpu};
  CHECK(scene.compared().cause == Cause::spread_out);
  scene.base = {{"encode", 2000}, {"encode scan", 2000}};
  scene.head = {{"encode", 2000}, {"encode scan", 2400}};
  CHECK(blamed(scene) == "scan");
}

TEST_CASE("growth in an untouched function is said to be there", "[profile]") {
  const Comparison found = Scene{.edited = {"int hash", "int unused() {\n}\nint hash"},
                                 .head = {{"encode", 100}, {"encode scan", 1800}}}
                               .compared();
  REQUIRE(found.cause == Cause::untouched_function);
  CHECK(found.culprit->cost.name == "scan");
}

TEST_CASE("a function is matched across the sides whether or not it is inlined", "[profile]") {
  Scene scene{.edited = {"n * 31", "n * slow(31)"}, .head = {{"encode", 100}, {"encode scan", 1400}}};
  CHECK(blamed(scene) == "hash");
  CHECK(scene.compared().culprit->host == "scan");
  scene.head = {{"encode", 100}, {"encode scan", 400}, {"encode scan hash", 1000}};
  CHECK(blamed(scene) == "hash");
  CHECK(std::lround(scene.compared().culprit->cost.base) == 900);

  // Now it only stops being inlined, and the growth is elsewhere.
  scene.head = {{"encode", 600}, {"encode scan", 400}, {"encode scan hash", 500}};
  scene.base["encode clear"] = scene.head["encode clear"] = 1;
  CHECK(scene.compared().functions.at(0).name == "encode");
  CHECK(blamed(scene).empty());
}

TEST_CASE("a renamed function keeps its cost in the base", "[profile]") {
  const Comparison found =
      Scene{.edited = {"scan", "search"}, .head = {{"encode", 100}, {"encode search", 1400}}}.compared();
  CHECK(found.functions.at(0).name == "search");
  CHECK(std::lround(found.functions.at(0).base) == 900);
}

TEST_CASE(
    "a changed caller is blamed for dearer code below it only if nothing else changed, or it changed the "
    "call",
    "[profile]") {
  Scene scene{.edited = harmless_edit, .head = {{"encode", 100}, {"encode scan", 2700}}};
  CHECK(blamed(scene) == "encode");
  scene.other_file = "Makefile";
  REQUIRE(scene.compared().cause == Cause::untouched_function);
  CHECK(scene.compared().culprit->changed_caller == "encode");
  scene.edited = {"return scan(n);", "return scan(3 * n);"};
  CHECK(blamed(scene) == "encode");
}

TEST_CASE("a rewording is not blamed beside another edit", "[profile]") {
  Scene scene{.edited = {"n * 31", "31 * n"},
              .base = {{"encode scan hash", 900}},
              .head = {{"encode scan hash", 2700}}};
  CHECK(blamed(scene) == "hash");
  scene.also_edited = {"return scan(n);", "return scan(3 * n);"};
  CHECK(blamed(scene) == "encode");
}

TEST_CASE("a changed constant is blamed through the function that reads it", "[profile]") {
  Scene scene{.edited = {"rounds = 2", "rounds = 6"},
              .base = {{"encode repeat scan", 900}},
              .head = {{"encode repeat scan", 2700}},
              .also_edited = harmless_edit};
  const Comparison found = scene.compared();
  REQUIRE(found.cause == Cause::changed_function);
  CHECK(std::tie(found.culprit->cost.name, found.culprit->constant, found.culprit->blamed_line->line) ==
        std::tuple("repeat", "rounds", 14));
  CHECK_FALSE(found.functions.at(0).changed);
}

TEST_CASE("of several changed functions that grew, none is blamed where the benchmark stops its clock",
          "[profile]") {
  Scene scene{.edited = {"fill(n)", "fill(9 * n)"},
              .base = {{"encode clear", 500}, {"encode scan", 500}},
              .head = {{"encode clear", 4500}, {"encode scan", 1000}},
              .also_edited = {"hash(n);", "hash(2 * n);"}};
  CHECK(blamed(scene) == "clear");
  scene.slowdown.has_untimed_work = true;
  CHECK(scene.compared().cause == Cause::several_functions);
}

TEST_CASE("a changed function that is only called more often leaves the blame to its caller", "[profile]") {
  Scene scene{.edited = {"n * 31", "n * 31 + 0"},
              .base = {{"encode scan", 100}, {"encode scan hash", 900}},
              .head = {{"encode scan", 100}, {"encode scan hash", 2700}},
              .also_edited = {"return hash(n);", "return hash(n) + hash(n) + hash(n);"},
              .calls = {{{"scan hash", 1}}, {{"scan hash", 3}}}};
  CHECK(blamed(scene) == "scan");
  scene.head["encode scan hash"] = 9000;
  CHECK(blamed(scene) == "hash");
}

TEST_CASE("of two changed functions that may be inlined in one, neither is blamed", "[profile]") {
  Scene scene{.edited = {"n * 31", "n * slow(31)"}, .base = {{"encode", 1000}}, .head = {{"encode", 2000}}};
  CHECK(blamed(scene) == "hash");
  scene.also_edited = {"fill(n)", "fill(2 * n)"};
  const Comparison found = scene.compared();
  REQUIRE(found.cause == Cause::untouched_function);
  CHECK(found.culprit->maybe_inlined == std::vector<std::string>{"clear", "hash"});
}

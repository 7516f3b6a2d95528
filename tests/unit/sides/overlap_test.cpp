// What each kind of check makes of two sides that are not apart.
#include "engine/numbers/failed_requests.hpp"
#include "step/project.hpp"
#include "support/catch.hpp"
#include "support/suite.hpp"

namespace holdfast::testing {
namespace {

using report::Verdict;

checks::Overlap overlap_of(const report::Rule& rule) { return {&rule, "they overlap", "part them"}; }

TEST_CASE("a suite is judged only once its sides are shown to be apart", "[sides]") {
  const std::string harness = GENERATE("google-benchmark", "none");
  const bool overlaps = GENERATE(false, true);
  SuiteMachine machine;
  machine.add("BM_a");
  if (overlaps) machine.sides.overlap = overlap_of(checks::side_rules::same_file);
  const auto result = machine.check("harness: " + harness);
  CHECK(result.verdict == (overlaps ? Verdict::untrusted : Verdict::held));
  CHECK((result.next == "part them") == overlaps);
  // A suite's listing, and one run.
  CHECK(machine.sides.watched == (harness == "none" ? std::array{1, 1} : std::array{2, 2}));
}

TEST_CASE("a base that overlaps, however late that shows, excuses nothing", "[sides]") {
  const auto* rule = GENERATE(&checks::side_rules::same_file, &checks::side_rules::shared_environment);
  const int runs_before_overlap = GENERATE(1, 8, 100'000);
  ScriptedProject project;
  project.add("TestOld", unlucky(0.5));
  project.overlap = overlap_of(*rule);
  project.runs_before_overlap = runs_before_overlap;
  const auto result = project.check();
  const bool is_apart = runs_before_overlap == 100'000;
  CHECK(standing(result, "TestOld") == (is_apart ? "held base" : "untrusted unknown"));
  CHECK((finding(result, rule->id) == nullptr) == is_apart);
  CHECK(standing(checks::step::pool({project.check("{}", {1, 2}), project.check("{}", {2, 2})}), "TestOld")
            .starts_with(is_apart ? "held" : "untrusted"));
}

TEST_CASE("only whole paths are redirected", "[sides]") {
  const checks::Tree tree{.redirects = {{"/w", "/base"},
                                        {"/w/cache", "/w/cache"},
                                        {"/shims", "/layer", checks::Redirect::Kind::precedes}}};
  CHECK(redirected(tree, "/w -I/w/a --in=/w/b:/w '/w' file:///w/c") ==
        "/base -I/base/a --in=/base/b:/base '/base' file:///base/c");
  const std::string other = "/work /w.old /x/w ./w http://host/w /w/cache/a /shims/python";
  CHECK(redirected(tree, other) == other);
  CHECK(redirected_variable(tree, "PATH", "/shims:/w/bin:/bin") == "/layer:/shims:/base/bin:/bin");
  CHECK(redirected_variable(tree, "HOME", "/w") == "/w");
}

TEST_CASE("each load tool's failed requests are counted", "[sides]") {
  const auto count = [](std::string_view text) {
    double sum = 0;
    for (const auto& failure : numbers::failed_requests({{"stdout", text}})) sum += failure.count;
    return sum;
  };
  CHECK(count("  Socket errors: connect 1, read 2, write 0, timeout 4\n  Non-2xx or 3xx responses: 10\n") ==
        17);
  CHECK(count("Failed requests:        3\nNon-2xx responses:      4\n") == 7);
  CHECK(count("Status code distribution:\n  [200]\t9 responses\n  [503]\t2 responses\n\nError distribution:\n"
              "  [500]\tGet \"u\": EOF\n") == 502);
  CHECK(count("     http_req_failed....: 25.00% ✓ 5   ✗ 15\n") == 5);
  CHECK(count("    checks_failed......: 10.00% 2 out of 20\n    \x1b[2mhttp_req_failed..\x1b[0m: 5.00%  1 "
              "out of 20\n") == 3);
  CHECK(count(R"({"http_req_failed": {"passes": 6, "fails": 1}})") == 6);
  CHECK(count("Failed requests:        0\n  [200]\t9 responses\nhttp_req_failed..: 0.00%  0 out of 20\n") ==
        0);
}

}  // namespace
}  // namespace holdfast::testing

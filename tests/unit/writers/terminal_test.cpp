#include "engine/base/text.hpp"
#include "engine/report/terminal/terminal_parts.hpp"
#include "support/catch.hpp"

using namespace holdfast;

TEST_CASE("columns line up whatever their script or colour", "[writers]") {
  CHECK(writers::align_columns({{"日本", "", "x"}, {"\x1b[31mé\x1b[0m", "", "y"}}, " ") ==
        " 日本  x\n \x1b[31mé\x1b[0m     y\n");
}

TEST_CASE("a sparkline spans its samples, and keeps a lone spike", "[writers]") {
  CHECK(writers::sparkline({1, 8, 4}) == "▁█▄");
  CHECK(writers::sparkline({2, 2}) == "▁▁");
  std::vector<double> many(400, 1);
  many[201] = 2;
  CHECK(writers::sparkline(many) == "▁▁▁▁▁▁▁▁█▁▁▁▁▁▁▁");
}

TEST_CASE("a gate's report ends with the next step of its gravest check", "[writers]") {
  using report::Verdict;
  const report::Report report{
      .command = "check",
      .verdict = Verdict::broken,
      .checks = {
          {.name = "a", .verdict = Verdict::untrusted, .next = "first"},
          {.name = "b", .verdict = Verdict::broken, .summary = "\x1b[2Jx\n::error::y", .next = "second"}}};
  const std::string text = writers::terminal(report, {});
  CHECK(text.ends_with("RESULT: broken (1 broken, 1 untrusted)\nNext: second\n"));
  CHECK_FALSE(contains(text, "\x1b"));
  CHECK_FALSE(contains(text, "\n::"));
}

#include "engine/base/json.hpp"

#include <cmath>
#include <fstream>
#include <limits>
#include <set>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/report/json.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::report;

namespace {

/// Positional, so that the compiler complains here when the model gains a member.
Report report_with_everything() {
  const Place place{"src/a.cpp", 3, 4};
  const Comparison comparison{{1.5, 2.5}, 2, 0.1 + 0.2, -0.01, 0.5, 0.05, true, 20, 8, Doubt::noise};
  CheckResult check{"parser",
                    "bench",
                    Verdict::broken,
                    "UNSTABLE",
                    "summary",
                    7,
                    "description",
                    false,
                    true,
                    {"sh", "-c", "true"},
                    std::numeric_limits<std::uint64_t>::max(),
                    12.5,
                    place,
                    "next",
                    {{"over-limit", Level::error, "about", "message", place, "p50", "detail\n", "next",
                      "https://example.org/7"}},
                    {{"p50",
                      "ms",
                      2,
                      1,
                      3,
                      1.0,
                      "unstable",
                      {1, 2, 3},
                      "stdout",
                      9,
                      Verdict::skipped,
                      "max 1 ms",
                      0.0,
                      1.0,
                      comparison,
                      Pairing::together,
                      comparison,
                      {1, 1.1},
                      false}},
                    {{"A.b", "FLAKY", 3, 2, 1, 0.05, 0.85, true, place, "boom", "pfrs-", Blame::base,
                      Verdict::held, 12.5, 40, TestChange::added}},
                    {{"planted", true, "seen"}},
                    {{"label", "value"}},
                    {{"title", {"a"}, {{"1"}}}},
                    Culprit{"abc", 0.97},
                    R"({"runs":[1,{"z":null,"a":2.5}]})",
                    {{"p50",
                      "callgrind",
                      "instructions",
                      {{"parse", {"src/a.cpp", 3}, 1, 2, true, 3, 4}},
                      {{"parse", 1, 1, 2, true}},
                      "base.out",
                      "head.out"}}};
  check.claim = {ClaimKind::fix, "test_a", true};
  check.next_argv = {"holdfast", "why"};
  check.findings.front().entries = {
      {"quarantine", "unit", "p50", "test_a", "5%", "2027-03-01", "9%", "why", true}};
  return {"1.2.3",
          "check",
          Verdict::broken,
          false,
          GitState{"abc", "main", true, "def", "problem"},
          {"linux", "x86_64", 2, "1.2.3"},
          "base",
          Shard{2, 3},
          "digest",
          {check},
          1'800'000'000,
          true};
}

void keys_written(const Json& json, const std::string& path, std::set<std::string>& paths) {
  if (json.is_array() && !json.empty()) keys_written(json[0], path, paths);
  if (!json.is_object() || path.ends_with("observations")) return;
  for (const auto& item : json.items())
    keys_written(item.value(), *paths.insert(path + "." + item.key()).first, paths);
}

void keys_described(const Json& schema, const Json& node, const std::string& path,
                    std::set<std::string>& paths) {
  if (node.contains("$ref")) {
    keys_described(schema, schema.at(Json::json_pointer(node["$ref"].get<std::string>().substr(1))), path,
                   paths);
  }
  if (node.contains("items")) keys_described(schema, node["items"], path, paths);
  if (!node.contains("properties")) return;
  CHECK(node["additionalProperties"] == false);
  for (const auto& item : node["properties"].items()) {
    CHECK(item.value().contains("description"));
    keys_described(schema, item.value(), *paths.insert(path + "." + item.key()).first, paths);
  }
}

std::string refusal_after(std::string_view from, std::string_view to) {
  const auto read = from_json(replace_all(to_json(report_with_everything()), from, to));
  return read ? "accepted" : read.error();
}

}  // namespace

TEST_CASE("a report survives JSON", "[report]") {
  const auto original = report_with_everything();
  const auto read = *from_json(to_json(original));
  CHECK(to_json(read) == to_json(original));
  const auto& check = read.checks.at(0);
  CHECK(check.seed == original.checks[0].seed);
  CHECK(check.observations == original.checks[0].observations);
  CHECK(check.numbers.at(0).comparison->change == 0.1 + 0.2);
  CHECK(check.numbers.at(0).min_limit == 0.0);
  CHECK(check.numbers.at(0).verdict == Verdict::skipped);
  CHECK(read.git == original.git);

  const Report bare{.checks = {{.findings = {{}}, .numbers = {{}}, .tests = {{}}}}};
  CHECK(to_json(*from_json(to_json(bare))) == to_json(bare));
}

TEST_CASE("the schema describes exactly the keys that are written", "[report]") {
  const auto schema = Json::parse(std::ifstream(HOLDFAST_REPORT_SCHEMA));
  std::set<std::string> written;
  std::set<std::string> described;
  Report report = report_with_everything();
  report.merged = true;
  report.checks[0].project = report.checks[0].label = "api";
  keys_written(Json::parse(to_json(report)), "", written);
  keys_described(schema, schema, "", described);
  CHECK(written == described);
  CHECK(written.contains(".checks.numbers.comparison.low"));
}

TEST_CASE("text and numbers that JSON cannot hold still give a readable report", "[report]") {
  auto original = report_with_everything();
  original.checks[0].summary = "\xff x";
  original.checks[0].numbers[0].median = std::numeric_limits<double>::infinity();
  const auto text = to_json(original);
  CHECK(from_json(text)->checks[0].summary == "\uFFFD x");
  CHECK(to_json(*from_json(text)) == text);
}

TEST_CASE("a damaged report is refused, with the place of the damage", "[report]") {
  CHECK(refusal_after("\"runs\": 7", "\"runs\": -7") ==
        "not a holdfast report: checks[0].runs must be a whole number, not negative");
  CHECK(refusal_after("\"runs\": 7", "\"runs\": 4294967303") ==
        "not a holdfast report: checks[0].runs must be below 2147483648");
  CHECK(refusal_after("\"complete\"", "\"other\"") == "not a holdfast report: complete is missing");
  CHECK(refusal_after("\"error\"", "\"fatal\"") ==
        "not a holdfast report: checks[0].findings[0].level must be one of note, warning, error");
  CHECK(refusal_after("\"numbers\": [", "\"numbers\": [7,") ==
        "not a holdfast report: checks[0].numbers[0] must be an object");
  CHECK(refusal_after("\"tests\": [", "\"tests\": 7, \"other\": [") ==
        "not a holdfast report: checks[0].tests must be a list");
  CHECK(contains(from_json(std::string(201, '[') + std::string(201, ']')).error(), "200 levels"));
  CHECK(contains(refusal_after("\"arch\"", "\"other\""), "machine.arch is missing"));
  CHECK(contains(refusal_after("\"schema\": 1", "\"schema\": 2"), "has schema 2"));
  CHECK(from_json("[]").error() == "not a holdfast report: the top level must be an object");
  CHECK(refusal_after("\n", "\r\n") == "accepted");
}

TEST_CASE("reading a report with a changed byte fails or gives a report, and never throws", "[report]") {
  const auto text = to_json(report_with_everything());
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    auto changed = text;
    changed[random.below(changed.size())] = "\"{}[]-0e.,nx"[random.below(12)];
    CHECK_NOTHROW(static_cast<void>(from_json(changed)));
  }
}

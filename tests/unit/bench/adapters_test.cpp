#include <algorithm>
#include <functional>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include "engine/store/files.hpp"
#include "support/catch.hpp"

namespace holdfast::checks::bench {
namespace {

/// Answers every command with `answer`, and writes `report` to any scratch file that a flag names.
class CannedBuild : public Build {
 public:
  std::function<std::string(const Words&)> answer = [](const Words&) { return ""; };
  std::string report;
  std::map<std::string, std::string> variables;

  const std::filesystem::path& cwd() const override { return folder_.path(); }
  const std::filesystem::path& scratch() override { return folder_.path(); }
  std::string variable(const std::string& name) const override {
    return variables.contains(name) ? variables.at(name) : "";
  }
  process::Captured run(const Invocation& invocation) override {
    for (const auto& word : invocation.argv) {
      if (const auto at = word.find("=" + scratch().string()); at != std::string::npos)
        store::write_file(word.substr(at + 1), report);
    }
    return {.out = answer(invocation.argv)};
  }
  std::vector<std::filesystem::path> relink(const std::filesystem::path& /*executable*/,
                                            const std::optional<Invocation>& /*rebuild*/) override {
    return {};
  }

 private:
  store::TemporaryFolder folder_{std::filesystem::temp_directory_path()};
};

Words words_in(std::string_view line) {
  const auto words = split(line, ' ');
  return {words.begin(), words.end()};
}

std::string harness_of(std::string_view line, const Build& build) {
  for (const auto& harness : harnesses()) {
    if (harness.recognises(words_in(line), build.cwd())) return std::string(harness.name);
  }
  return "";
}

std::unique_ptr<Adapter> adapter_named(std::string_view name, std::string_view line) {
  return std::ranges::find(harnesses(), name, &Harness::name)->make(words_in(line));
}

std::string line_of(const Invocation& invocation) { return join(invocation.argv, " "); }

}  // namespace

TEST_CASE("pytest, vitest and JMH are recognised, and their look-alikes are not", "[bench]") {
  const CannedBuild build;
  store::write_file(build.cwd() / "package.json", R"({"scripts": {"plain": "vitest bench --run",
      "chained": "tsc && vitest bench", "filtered": "vitest bench -t a", "built": "vitest bench", "prebuilt": "tsc"}})");
  store::write_file(build.cwd() / "benchmarks.jar", "PK META-INF/BenchmarkList");
  store::write_file(build.cwd() / "app.jar", "PK META-INF/MANIFEST.MF");
  for (const auto* line :
       {"pytest", ".venv/bin/python3.12 -X dev -m pytest b", "uv run --group bench pytest"})
    CHECK(harness_of(line, build) == "pytest-benchmark");
  for (const auto* line : {"npx vitest bench", "node_modules/.bin/vitest bench a", "npm run plain"})
    CHECK(harness_of(line, build) == "vitest");
  for (const auto* line : {"java -Xmx1g -jar benchmarks.jar", "java -cp a:b org.openjdk.jmh.Main"})
    CHECK(harness_of(line, build) == "jmh");
  for (const auto* line :
       {"python3 b.py -m pytest", "echo pytest", "npx vitest run", "npm run chained", "npm run filtered",
        "npm run built", "npm run absent", "java -jar app.jar", "java -jar"})
    CHECK(harness_of(line, build).empty());
}

TEST_CASE("pytest's benchmarks are named as the output that is read will name them", "[bench]") {
  CannedBuild build;
  build.variables["PYTHONPATH"] = "src";
  build.report = R"([{"id": "b.py::test_a[1]", "name": "a[1]"}])";
  const auto console = adapter_named("pytest-benchmark", "pytest");
  const auto listed = console->list(build).benchmarks;
  CHECK(listed.at(0).name == "a[1]");
  CHECK(console->select(listed, {}).env.at("PYTHONPATH") == "src:" + build.scratch().string());
  const auto json = adapter_named("pytest-benchmark", "pytest --benchmark-json $HOLDFAST_REPORT");
  CHECK(json->list(build).benchmarks.at(0).name == "b.py::test_a[1]");

  build.report = "[]";
  CHECK_THROWS_AS(adapter_named("pytest-benchmark", "pytest")->list(build), Error);
}

TEST_CASE("a Catch2 selection replaces the user's test spec and keeps the flags' values", "[bench]") {
  CannedBuild build;
  build.answer = [](const Words& argv) {
    return argv.back() != "--help" ? "a, [b]\n\"#c\"\n"
                                   : "  -s, --success      include <all>\n"
                                     "  -c, --section <section name>   specify\n"
                                     "  --benchmark-samples <samples>  number\n"
                                     "  --benchmark-warmup-time        amount of time\n"
                                     "  <benchmarkWarmupTime>          spent\n";
  };
  const auto adapter = adapter_named("catch2", "./b -s [x],[y] -c part --benchmark-samples=7");
  const auto listed = adapter->list(build).benchmarks;
  CHECK(line_of(adapter->select(listed, Seconds(0.03))) ==
        R"(./b -s -c part --benchmark-samples=7 "a\, \[b\]","#c" --benchmark-warmup-time 10)");
  CHECK(adapter->name_in({.benchmark = "sum", .scope = "a, [b] part"}) == listed.at(0).name);
}

TEST_CASE("a script is known by the harness that it imports", "[bench]") {
  const CannedBuild build;
  store::write_file(build.cwd() / "a.mjs", "import { Bench } from 'tinybench';");
  store::write_file(build.cwd() / "b.js", "const { run } = require(\"mitata\");");
  store::write_file(build.cwd() / "c.js", "// Faster than tinybench.");
  store::write_file(build.cwd() / "package.json",
                    R"({"scripts": {"a": "node a.mjs", "built": "tsc && node a.mjs"}})");
  CHECK(harness_of("npm run a", build) == "tinybench");
  CHECK(harness_of("node --expose-gc b.js", build) == "mitata");
  for (const auto* line : {"node c.js", "bun a.mjs", "npm run built"}) CHECK(harness_of(line, build).empty());
}

TEST_CASE("Google Benchmark lists its names as text, whatever the user's format", "[bench]") {
  CannedBuild build;
  build.answer = [](const Words& argv) {
    const auto last = std::find_if(argv.rbegin(), argv.rend(),
                                   [](const auto& word) { return word.starts_with("--benchmark_format"); });
    return last->ends_with("json") ? "{\n}\n" : "BM_One\n";
  };
  CHECK(adapter_named("google-benchmark", "b --benchmark_format=json")->list(build).benchmarks.at(0).name ==
        "BM_One");
}

TEST_CASE("a Go selection leaves out the names that go on after a slash", "[bench]") {
  for (const bool has_skip_flag : {true, false}) {
    CannedBuild build;
    build.answer = [&](const Words& argv) {
      if (!has_skip_flag && argv.back().starts_with("-test.skip"))
        throw Error("flag provided but not defined");
      return "BenchmarkA/b 1 5 ns/op\nBenchmarkA/b-c 1 5 ns/op\nBenchmarkA/b/c 1 5 ns/op\n";
    };
    const auto adapter = adapter_named("go", "./bench.sh");
    const auto listed = adapter->list(build).benchmarks;
    CHECK(line_of(adapter->select({listed.at(0)}, {})) ==
          std::string("./bench.sh -test.bench=^(BenchmarkA)$/^(b)$") +
              (has_skip_flag ? " -test.skip=^(BenchmarkA)$/^(b)$/^" : ""));
    for (const auto& whole_name : {listed.at(1), listed.at(2)})
      CHECK(!contains(line_of(adapter->select({whole_name}, {})), "-test.skip"));
  }
}

TEST_CASE("a vitest selection replaces the user's filters", "[bench]") {
  CannedBuild build;
  build.report =
      R"({"files": [{"groups": [{"fullName": "a.bench.js > s", "benchmarks": [{"name": "x+y"}]}]}]})";
  const auto adapter = adapter_named("vitest", "npx vitest bench --run src -t x --pool forks");
  const auto listed = adapter->list(build).benchmarks;
  CHECK(line_of(adapter->select(listed, {})) ==
        R"(npx vitest bench --run --pool forks --testNamePattern=^ ?(s (> )?x\+y)$ a.bench.js --no-cache)");
  CHECK(adapter->select(listed, {}).env.empty());
  CHECK(line_of(adapter_named("vitest", "npm run b")->whole(Seconds(1)).at(0)) == "npm run b -- --no-cache");
}

TEST_CASE("a JMH selection excludes all else, and names do not depend on the package's spelling", "[bench]") {
  CannedBuild build;
  build.answer = [](const Words&) { return "# a warning\nBenchmarks: \ncom.a.Sum.run\n"; };
  const auto adapter = adapter_named("jmh", "java -jar b.jar Sum -f3 -rf json -wi 2");
  const auto listed = adapter->list(build).benchmarks;
  const auto selected = adapter->select(listed, Seconds(1));
  CHECK(line_of(selected) ==
        R"(java -jar b.jar Sum -f3 -rf json -wi 2 -e ^(?!^(com\.a\.Sum\.run)$) -w 400ms -r 200ms)");
  CHECK(selected.env.at("JAVA_TOOL_OPTIONS") == "-Djmh.ignoreLock=true");
  for (const auto* printed : {"Sum.run", "c.a.Sum.run", "com.a.Sum.run"})
    CHECK(adapter->name_in({.benchmark = printed}) == listed.at(0).name);
}

}  // namespace holdfast::checks::bench

TEST_CASE("a plain line belongs to the benchmark that its label names", "[bench]") {
  const auto row = std::ranges::find(holdfast::checks::bench::harnesses(), "google-benchmark",
                                     &holdfast::checks::bench::Harness::name);
  const auto adapter = row->make({"./bench"});
  CHECK(adapter->name_in({.name = "parse"}) == "parse");
  holdfast::numbers::Reading of_a_harness{.name = "BM_parse:cpu"};
  of_a_harness.benchmark = "BM_parse";
  CHECK(adapter->name_in(of_a_harness) == "BM_parse");
}

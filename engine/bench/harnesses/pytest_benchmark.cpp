#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include "engine/checks/launchers.hpp"
#include "engine/numbers/extraction_builder.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

constexpr std::string_view pytest_benchmark_plugin =
#include <quoted/holdfast_pytest_benchmark.py.inc>
    ;

/// The plugin does the work: only pytest knows its own flags, and what addopts adds to them.
class PytestBenchmark : public Adapter {
 public:
  explicit PytestBenchmark(Words command) : command_(std::move(command)) {}

  Listing list(Build& build) override {
    store::write_file(build.scratch() / "holdfast_pytest_benchmark.py", pytest_benchmark_plugin);
    const auto own_path = build.variable("PYTHONPATH");
    python_path_ = (own_path.empty() ? "" : own_path + ":") + build.scratch().string();
    bytecode_ = build.scratch() / "bytecode";

    const auto file = build.scratch() / "benchmarks.json";
    const auto listed = build.run(with({"--collect-only", "--holdfast-list=" + file.string()}, std::nullopt));
    const Json rows = *parse_json(store::read_file(file, 64 << 20));
    if (rows.empty()) throw Error("pytest would run no benchmark of pytest-benchmark");

    const char* printed = reports_json() ? "id" : "name";
    Listing listing{.startup = listed.outcome.wall};
    std::set<std::string> seen;
    for (const auto& row : rows) {
      const auto id = row.value("id", "");
      if (seen.insert(id).second)
        listing.benchmarks.push_back({id, numbers::as_name(row.value(printed, ""))});
    }
    return listing;
  }

  /// Other tests run too: one may ask for the fixture only as it runs, and the list would not show it.
  std::vector<Invocation> whole(Seconds length) const override { return {with({}, length)}; }

  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    Words flags;
    for (const auto& benchmark : benchmarks) flags.push_back("--holdfast-select=" + benchmark.id);
    Invocation invocation = with(flags, length);
    // Not for the list or the whole run, which are watched for the sources that they open.
    invocation.env["HOLDFAST_BYTECODE"] = bytecode_;
    return invocation;
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    return ProfiledRun{select({benchmark}, length), Runtime::python};
  }

  /// pytest-benchmark's own default.
  std::optional<Seconds> longest() const override { return Seconds(1); }

 private:
  /// The JSON names a benchmark by its node id, whatever --benchmark-name says.
  bool reports_json() const {
    static const Regex to_us(R"(--benchmark-json[= ]\S*HOLDFAST_REPORT)");
    return to_us.found_in(join(command_, " "));
  }

  Invocation with(const Words& flags, std::optional<Seconds> length) const {
    Invocation invocation{
        .argv = command_, .env = {{"PYTHONPATH", python_path_}}, .supplies_clock = length.has_value()};
    auto& argv = invocation.argv;
    argv.insert(argv.end(), {"-p", "holdfast_pytest_benchmark"});
    argv.insert(argv.end(), flags.begin(), flags.end());
    if (length) argv.push_back(fmt::format("--holdfast-length={:f}", length->count()));
    return invocation;
  }

  Words command_;
  std::string python_path_;
  std::filesystem::path bytecode_;
};

}  // namespace

Harness pytest_benchmark_harness() {
  return {"pytest-benchmark", launches_pytest, adapter_of<PytestBenchmark>};
}

}  // namespace holdfast::checks::bench

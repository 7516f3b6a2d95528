// A script that uses tinybench or mitata. Neither has flags, so the helper is told everything by variables.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/harnesses/node_helper.hpp"
#include "engine/checks/launchers.hpp"
#include "engine/numbers/extraction_builder.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

class NodeScript : public Adapter {
 public:
  NodeScript(std::string_view package, Seconds usual_length, Words command)
      : package_(package), usual_length_(usual_length), command_(std::move(command)) {}

  Listing list(Build& build) override {
    node_options_ = node_helper_options(build, package_);
    const auto file = build.scratch() / "benchmarks.jsonl";
    Invocation lister = timed(shortest());
    lister.env["HOLDFAST_BENCH_LIST"] = file;
    Listing listing{.startup = build.run(lister).outcome.wall};
    for (const auto& parts : listed_by_node_helper(file))
      listing.benchmarks.push_back({parts.back(), numbers::as_name(parts.back())});
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {timed(length)}; }

  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    Json names;
    for (const auto& benchmark : benchmarks) names.push_back(benchmark.id);
    Invocation invocation = timed(length);
    invocation.env["HOLDFAST_BENCH_ONLY"] = dump_json(names, -1);
    return invocation;
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    return ProfiledRun{select({benchmark}, length), Runtime::node};
  }

  Seconds shortest() const override { return Seconds(0.05); }
  std::optional<Seconds> longest() const override { return usual_length_; }

 private:
  Invocation timed(std::optional<Seconds> length) const {
    Invocation invocation{
        .argv = command_, .env = {{"NODE_OPTIONS", node_options_}}, .supplies_clock = length.has_value()};
    if (length) invocation.env["HOLDFAST_BENCH_MS"] = fmt::format("{:g}", length->count() * 1000);
    return invocation;
  }

  std::string_view package_;
  Seconds usual_length_;
  Words command_;
  std::string node_options_;
};

bool runs_script_with(std::string_view package, const Words& command, const std::filesystem::path& cwd) {
  static const Regex node(R"((?:^|/)(?:node|tsx)$)"), script(R"(\.[cm]?[jt]s$)");
  const Regex imports(fmt::format(R"((?:from|require\(|import\()\s*["']{}["'])", package));
  const Launched launched = launched_by(command, cwd);
  // What a package's script does first, such as a build, would be done again for every run.
  if (launched.words.empty() || !node.found_in(launched.words.front()) ||
      contains(npm_script(launched.script, cwd), "&&") || !npm_script("pre" + launched.script, cwd).empty())
    return false;
  return std::ranges::any_of(launched.words, [&](const std::string& word) {
    constexpr std::uintmax_t longest_script = 4 << 20;
    std::error_code missing;
    return script.found_in(word) && std::filesystem::file_size(cwd / word, missing) < longest_script &&
           imports.found_in(store::read_file(cwd / word, longest_script));
  });
}

}  // namespace

Harness tinybench_harness() {
  return {"tinybench",
          [](const Words& command, const std::filesystem::path& cwd) {
            return runs_script_with("tinybench", command, cwd);
          },
          [](Words command) -> std::unique_ptr<Adapter> {
            return std::make_unique<NodeScript>("tinybench", Seconds(1), std::move(command));
          }};
}

Harness mitata_harness() {
  return {"mitata",
          [](const Words& command, const std::filesystem::path& cwd) {
            return runs_script_with("mitata", command, cwd);
          },
          [](Words command) -> std::unique_ptr<Adapter> {
            return std::make_unique<NodeScript>("mitata", Seconds(0.7), std::move(command));
          }};
}

}  // namespace holdfast::checks::bench

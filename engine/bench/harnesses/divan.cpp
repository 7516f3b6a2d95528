#include "engine/numbers/formats/divan.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/cargo.hpp"

namespace holdfast::checks::bench {
namespace {

/// The leaves of the tree. No filter reaches the branches "t=N", one for each count of threads.
std::vector<Benchmark> divan_benchmarks(std::string_view listed, const std::string& program) {
  static const Regex threads(R"(^t=\d+$)");
  std::vector<Benchmark> benchmarks;
  numbers::DivanTree tree("");
  std::size_t depth = 0;
  for (const auto line : split_lines(listed)) {
    const auto branch = numbers::DivanTree::branch_in(line);
    if (!branch) {
      if (depth == 0) tree = numbers::DivanTree(trim(line));
      if (trim(line).empty()) depth = 0;
      continue;
    }
    const auto name = trim(branch->text);
    if (threads.found_in(name) && !benchmarks.empty()) {
      benchmarks.back().name.clear();
      continue;
    }
    if (branch->depth > depth && depth > 0 && !benchmarks.empty()) benchmarks.pop_back();
    depth = branch->depth;
    const auto path = tree.enter(depth, name);
    if (!name.ends_with("  (ignored)")) benchmarks.push_back({path, path, program});
  }
  return benchmarks;
}

class Divan : public Adapter {
 public:
  explicit Divan(BenchProgram program) : program_(std::move(program)) {}

  /// --list leaves out a benchmark's arguments. --test shows them, at the price of one iteration each.
  Listing list(Build& build) override {
    program_.refuse({"--list", "--test"});
    has_own_time_ = program_.has_any({"--min-time", "--max-time", "--sample-count", "--sample-size"});
    for (const auto* name : {"DIVAN_MIN_TIME", "DIVAN_MAX_TIME", "DIVAN_SAMPLE_COUNT", "DIVAN_SAMPLE_SIZE"})
      has_own_time_ = has_own_time_ || program_.start.env.contains(name) || !build.variable(name).empty();
    return {.benchmarks =
                divan_benchmarks(build.run(program_.with({"--test"})).out, program_.start.argv.front())};
  }

  std::vector<Invocation> whole(Seconds length) const override { return {program_.with(lasting(length))}; }

  /// Filters add up, so the user's own go. They have narrowed the list already.
  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    const auto rest =
        program_.without({"--skip"})
            .without_filters({"--color", "--sort", "--sortr", "--timer", "--sample-count", "--sample-size",
                              "--threads", "--min-time", "--max-time", "--skip-ext-time", "--items-count",
                              "--bytes-count", "--bytes-format", "--chars-count", "--cycles-count"});
    auto added = lasting(length);
    if (!rest.has_any({"--exact"})) added.emplace_back("--exact");
    added.emplace_back("--");
    for (const auto& benchmark : benchmarks) added.push_back(benchmark.id);
    return rest.with(added);
  }

 private:
  /// Left alone it takes 100 samples: too long for slow code, and a moment for quick code. Its clock also
  /// runs while it calibrates itself, so a --max-time of `length` would leave the first benchmark one cold
  /// sample.
  Words lasting(std::optional<Seconds> length) const {
    if (!length || has_own_time_) return {};
    constexpr double calibration = 0.04;
    return {"--sample-count=10", fmt::format("--min-time={:g}", length->count() + calibration),
            fmt::format("--max-time={:g}", length->count() + 1)};
  }

  BenchProgram program_;
  bool has_own_time_ = false;
};

}  // namespace

std::unique_ptr<Adapter> divan_adapter(BenchProgram program) {
  return std::make_unique<Divan>(std::move(program));
}

Harness divan_harness() {
  return {"divan",
          [](const Words& command, const std::filesystem::path& cwd) {
            return cargo_bench_word(command) && uses_crate(cwd, "divan");
          },
          [](Words command) { return rust_adapter(std::move(command), divan_adapter); }};
}

}  // namespace holdfast::checks::bench

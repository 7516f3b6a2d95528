#include <algorithm>
#include <atomic>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/cargo.hpp"

namespace holdfast::checks::bench {
namespace {

/// A filter sees a benchmark's whole id, but the list has titles, which are cut after 100 bytes.
std::string criterion_pattern(std::string_view title) {
  const bool is_cut = title.size() >= 100 && title.ends_with("...");
  if (is_cut) title.remove_suffix(3);
  return backslashed(title, R"(\^$.|?*+()[]{})") + (is_cut ? ".*" : "");
}

/// Titles that differ only by Criterion's " #2" share an id, so they can only run together.
std::vector<Benchmark> criterion_benchmarks(std::string_view listed, const std::string& program) {
  static const Regex row(R"(^(.+): bench(?:mark)?$)");
  static const Regex namesake(R"(^(.+) #\d+$)");
  std::vector<Benchmark> benchmarks;
  std::map<std::string_view, std::size_t> places;
  for (const auto line : split_lines(listed)) {
    const auto match = row.find(line);
    if (match.empty()) continue;
    const auto again = namesake.find(match[1]);
    const auto title = !again.empty() && places.contains(again[1]) ? again[1] : match[1];
    if (const auto [place, is_new] = places.try_emplace(title, benchmarks.size()); is_new) {
      benchmarks.push_back({std::string(title), std::string(title), program});
    } else {
      benchmarks[place->second].name.clear();
    }
  }
  return benchmarks;
}

class Criterion : public Adapter {
 public:
  /// Baselines are Criterion's own comparison, and would have runs share their files.
  explicit Criterion(BenchProgram program) : program_(std::move(program)) {
    program_ = program_.without({"--save-baseline", "-s", "--baseline", "-b", "--baseline-lenient"});
  }

  Listing list(Build& build) override {
    program_.refuse({"--list", "--test", "--profile-time", "--load-baseline"});
    homes_ = build.scratch() / "criterion";
    process::Captured listed;
    try {
      listed = build.run(with({"--list"}, program_));
    } catch (const Error&) {
      is_before_0_4_ = true;
      listed = build.run(with({"--list"}, program_));
    }
    return {criterion_benchmarks(listed.out, program_.start.argv.front()), listed.outcome.wall};
  }

  std::vector<Invocation> whole(Seconds length) const override { return {with(shortened(length), program_)}; }

  /// It takes one filter, and the user's own has narrowed the list already. Only 0.5 and later have --exact.
  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    auto rest = program_.without_filters({"--color", "--colour", "-c", "--format", "--sample-size",
                                          "--warm-up-time", "--measurement-time", "--nresamples",
                                          "--noise-threshold", "--confidence-level", "--significance-level",
                                          "--plotting-backend", "--output-format"});
    std::erase(rest.arguments, "--exact");
    Words patterns;
    for (const auto& benchmark : benchmarks) patterns.push_back(criterion_pattern(benchmark.id));
    auto added = shortened(length);
    added.push_back("^(" + join(patterns, "|") + ")$");
    return with(added, rest);
  }

  Seconds shortest() const override { return is_before_0_4_ ? Seconds(1) : Adapter::shortest(); }

 private:
  Words shortened(std::optional<Seconds> length) const {
    Words flags;
    const auto unless_set = [&](const char* flag, auto value) {
      if (!program_.has_any({flag})) flags.push_back(fmt::format("{}={}", flag, value));
    };
    // Resampling only finds the interval around the estimate that we read.
    unless_set("--nresamples", 10);
    if (!length || program_.has_any({"--measurement-time", "--quick"})) return flags;
    const auto time = [&](double seconds) { return is_before_0_4_ ? std::ceil(seconds) : seconds; };
    unless_set("--measurement-time", time(length->count()));
    unless_set("--warm-up-time", time(length->count() / 4));
    unless_set("--sample-size", 10);
    return flags;
  }

  Invocation with(Words added, const BenchProgram& program) const {
    if (!program.has_any({"--noplot", "-n"})) added.emplace_back("--noplot");
    if (!is_before_0_4_ && !program.has_any({"--discard-baseline"})) added.emplace_back("--discard-baseline");
    auto invocation = program.with(added);
    // Naming a home also spares each run a call of `cargo metadata`.
    static std::atomic<std::size_t> made = 0;
    invocation.env["CRITERION_HOME"] = homes_ / fmt::format("{:08}", is_before_0_4_ ? ++made : 0);
    return invocation;
  }

  BenchProgram program_;
  std::filesystem::path homes_;
  /// Those versions take only whole seconds, and always save a baseline.
  bool is_before_0_4_ = false;
};

}  // namespace

std::unique_ptr<Adapter> criterion_adapter(BenchProgram program) {
  return std::make_unique<Criterion>(std::move(program));
}

Harness criterion_harness() {
  return {"criterion",
          [](const Words& command, const std::filesystem::path& cwd) {
            return cargo_bench_word(command) && uses_crate(cwd, "criterion");
          },
          [](Words command) { return rust_adapter(std::move(command), criterion_adapter); }};
}

}  // namespace holdfast::checks::bench

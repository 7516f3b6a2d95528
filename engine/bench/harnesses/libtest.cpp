#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/cargo.hpp"

namespace holdfast::checks::bench {
namespace {

Words libtest_benchmarks(std::string_view listed) {
  static const Regex row(R"(^(.+): bench(?:mark)?$)");
  Words names;
  for (const auto line : split_lines(listed)) {
    if (const auto match = row.find(line); !match.empty()) names.emplace_back(match[1]);
  }
  return names;
}

/// It cannot be shortened: it measures until its figures settle, for 0.1 to 3 seconds.
class Libtest : public Adapter {
 public:
  explicit Libtest(BenchProgram program) : program_(std::move(program)) {}

  Listing list(Build& build) override {
    program_.refuse({"--list"});
    const auto listed = build.run(program_.with({"--list"}));
    const auto names = libtest_benchmarks(listed.out);
    Words ignored;
    if (!names.empty() && !program_.has_any({"--ignored", "--include-ignored"}))
      ignored = libtest_benchmarks(build.run(program_.with({"--list", "--ignored"})).out);
    Listing listing{.startup = listed.outcome.wall};
    for (const auto& name : names) {
      if (std::ranges::find(ignored, name) == ignored.end())
        listing.benchmarks.push_back({name, name, program_.start.argv.front()});
    }
    return listing;
  }

  std::vector<Invocation> whole(Seconds /*length*/) const override { return {program_.with({})}; }

  /// Filters add up, so the user's own go. They have narrowed the list already.
  Invocation select(const std::vector<Benchmark>& benchmarks,
                    std::optional<Seconds> /*length*/) const override {
    const auto rest =
        program_.without({"--skip"})
            .without_filters({"--color", "--format", "--logfile", "--shuffle-seed", "--test-threads", "-Z"});
    Words added;
    if (!rest.has_any({"--exact"})) added.emplace_back("--exact");
    for (const auto& benchmark : benchmarks) added.push_back(benchmark.id);
    return rest.with(added);
  }

 private:
  BenchProgram program_;
};

}  // namespace

std::unique_ptr<Adapter> libtest_adapter(BenchProgram program) {
  return std::make_unique<Libtest>(std::move(program));
}

/// The last of Rust's rows, so it takes every other `cargo bench`.
Harness libtest_harness() {
  return {"libtest",
          [](const Words& command, const std::filesystem::path& /*cwd*/) {
            return cargo_bench_word(command).has_value();
          },
          [](Words command) { return rust_adapter(std::move(command), libtest_adapter); }};
}

}  // namespace holdfast::checks::bench

#include "engine/bench/harnesses/cargo.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/result.hpp>

namespace holdfast::checks::bench {
namespace {

/// Cargo's messages do not tell a target's harness, and asking an unknown one would start its benchmarks.
MakeRustAdapter harness_inside(const CargoTarget& target) {
  static const Regex libtest("Run benchmarks instead of tests");
  static const Regex criterion("CRITERION_HOME|is a Criterion\\.rs benchmark");
  static const Regex divan("DIVAN_MAX_TIME");
  const auto& executable = target.program.start.argv.front();
  if (!text_in_program(executable, libtest).empty()) return libtest_adapter;
  if (!text_in_program(executable, criterion).empty()) return criterion_adapter;
  if (!text_in_program(executable, divan).empty()) return divan_adapter;
  throw Error(fmt::format("the target {} uses none of Criterion, divan and libtest", target.id));
}

/// The functions that hold the loop in Criterion, divan and libtest.
constexpr std::string_view rust_loop_frames =
    R"(^(?:criterion::(?:bencher::)?Bencher::iter|divan::\w+::BenchContext::|test::bench::(?:ns_iter_inner|iter)$))";

class CargoBench : public Adapter {
 public:
  explicit CargoBench(Words command) : cargo_{.argv = std::move(command)} {}

  Listing list(Build& build) override {
    Listing all;
    for (const auto& target : build_cargo_targets(cargo_, build)) {
      auto adapter = harness_inside(target)(target.program);
      const auto listing = adapter->list(build);
      if (listing.benchmarks.empty()) continue;
      for (const auto& benchmark : listing.benchmarks)
        all.benchmarks.push_back({target.id + " " + benchmark.id, benchmark.name, target.id});
      all.startup = std::max(all.startup, listing.startup);
      parts_.push_back({target.id, target.program.start.argv.front(), std::move(adapter)});
    }
    return all;
  }

  std::vector<Invocation> whole(Seconds length) const override {
    std::vector<Invocation> invocations;
    for (const auto& part : parts_) {
      for (auto& invocation : part.adapter->whole(length)) invocations.push_back(std::move(invocation));
    }
    return invocations;
  }

  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    auto inner = benchmarks;
    for (auto& benchmark : inner) benchmark.id.erase(0, benchmark.program.size() + 1);
    return part_of(benchmarks.at(0).program).adapter->select(inner, length);
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    return ProfiledRun{.invocation = select({benchmark}, length),
                       .harness_frames = std::string(rust_loop_frames)};
  }

  /// Criterion's defaults take eight seconds, and divan's less than a short run.
  std::optional<Seconds> longest() const override { return std::max(Seconds(0.5), shortest()); }

  Seconds shortest() const override {
    std::optional<Seconds> least;
    for (const auto& part : parts_)
      least = std::min(least.value_or(Seconds::max()), part.adapter->shortest());
    return least.value_or(Adapter::shortest());
  }

  bool is_linked() const override { return true; }

  std::vector<std::filesystem::path> layouts(const std::string& program, Build& build) override {
    auto rebuild = cargo_;
    rebuild.argv.insert(
        rebuild.argv.begin() + static_cast<std::ptrdiff_t>(*cargo_bench_word(cargo_.argv) + 1), "--no-run");
    return build.relink(part_of(program).executable, rebuild);
  }

 private:
  struct Part {
    std::string id;
    std::filesystem::path executable;
    std::unique_ptr<Adapter> adapter;
  };

  const Part& part_of(const std::string& program) const {
    for (const auto& part : parts_) {
      if (part.id == program) return part;
    }
    throw Error(fmt::format("the target {} has no benchmarks", program));
  }

  Invocation cargo_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Adapter> rust_adapter(Words command, MakeRustAdapter behind_script) {
  if (cargo_bench_word(command)) return std::make_unique<CargoBench>(std::move(command));
  return behind_script({.start = {.argv = std::move(command)}});
}

}  // namespace holdfast::checks::bench

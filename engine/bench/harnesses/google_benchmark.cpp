#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

class GoogleBenchmark : public Adapter {
 public:
  explicit GoogleBenchmark(Words command) : command_(std::move(command)) {}

  Listing list(Build& build) override {
    has_own_time_ =
        has_flag(command_, "--benchmark_min_time") || !build.variable("BENCHMARK_MIN_TIME").empty();
    const Invocation lister =
        with({"--benchmark_list_tests=true", "--benchmark_format=console"}, std::nullopt);
    const auto listed = build.run(lister);
    // The first start also pays for a cold disk cache.
    Listing listing{.startup = std::min(listed.outcome.wall, build.run(lister).outcome.wall)};
    for (const auto& name : distinct_lines(listed.out))
      listing.benchmarks.push_back({name, name, command_.front()});
    takes_count_ = !has_own_time_ && offers_count(build);
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {with({}, length)}; }

  /// The last filter wins, and the user's own has narrowed the list already.
  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    std::set<std::string> names;
    for (const auto& benchmark : benchmarks) names.insert(benchmark.id);
    // In the extended syntax of POSIX, a lone "]" or "}" is itself, and may not be escaped.
    static const Regex escaped(R"(\\(\\)|\\([\]}]))");
    Words flags{"--benchmark_filter=" + escaped.replace_all(exact_pattern(names), R"(\1\1\2)")};
    // The search for a count nearly doubles a run. A sample needs it, since it also takes up what a first
    // call costs. A count would override a benchmark's own time.
    const Benchmark& first = benchmarks.front();
    if (takes_count_ && !first.is_sample && benchmarks.size() == 1 && first.iteration > Seconds(0) &&
        !contains(first.name, "/min_") && !cpu_measure(first.name).empty())
      flags.push_back(fmt::format("--benchmark_min_time={:.0f}x",
                                  std::ceil(std::min(default_length / first.iteration, 1e9))));
    return with(flags, length);
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& folder) const override {
    const auto report = folder / "benchmark.json";
    ProfiledRun run{
        .invocation = select({benchmark}, length),
        .harness_frames = R"(^benchmark::(?:RunSpecifiedBenchmarks|internal::RunInThread|(?:\w+::)+Run)$)",
        .pause = "PauseTiming"};
    // The last flag wins, so the user's own time gives way here.
    run.invocation.argv.insert(
        run.invocation.argv.end(),
        {fmt::format("--benchmark_min_time={}", length.count()), "--benchmark_repetitions=1",
         "--benchmark_out_format=json", "--benchmark_out=" + report.string()});
    if (cpu_measure(benchmark.name).empty()) return run;
    run.loop = {"benchmark::State::StartKeepRunning()", "benchmark::State::FinishKeepRunning()", [report] {
                  static const Regex iterations(R"("iterations": (\d+))");
                  const std::string text = store::read_file(report, 64 << 20);
                  const auto match = iterations.find(text);
                  return match.empty() ? 0 : std::stod(std::string(match[1]));
                }};
    return run;
  }

  /// With its search for an iteration count, a run then spans several of the kernel's time slices.
  Seconds shortest() const override { return Seconds(0.01); }
  /// A time that the benchmark sets itself, or that is shared out among threads, is not its CPU time.
  std::string cpu_measure(const std::string& benchmark) const override {
    static const Regex other_clock(R"(/(manual_time|threads:([2-9]|\d\d+))(/|$))");
    return other_clock.found_in(benchmark) ? "" : "cpu";
  }
  bool is_linked() const override { return true; }

  std::vector<std::filesystem::path> layouts(const std::string& program, Build& build) override {
    return build.relink(build.cwd() / program, std::nullopt);
  }

 private:
  static constexpr Seconds default_length{0.5};

  /// From version 1.8 on.
  bool offers_count(Build& build) const try {
    return contains(build.run(with({"--benchmark_list_tests=true", "--help"}, std::nullopt)).out,
                    "<integer>x");
  } catch (const Error&) {
    return false;
  }

  Invocation with(const Words& flags, std::optional<Seconds> length) const {
    Invocation invocation{.argv = command_};
    invocation.argv.insert(invocation.argv.end(), flags.begin(), flags.end());
    // Versions before 1.8 refuse a unit, and later ones only remark on its absence.
    if (length && !has_own_time_)
      invocation.argv.push_back(fmt::format("--benchmark_min_time={}", length->count()));
    return invocation;
  }

  Words command_;
  bool has_own_time_ = false;
  bool takes_count_ = false;
};

bool is_google_benchmark(const Words& command, const std::filesystem::path& cwd) {
  // Written with classes, so that a program that links this file does not match.
  static const Regex marks(R"(\[--benchmark_list_test[s]|libbenchmar[k](_main)?d?\.so)");
  return contains(command.front(), "/") && !text_in_program(cwd / command.front(), marks).empty();
}

}  // namespace

Harness google_benchmark_harness() {
  return {"google-benchmark", is_google_benchmark, adapter_of<GoogleBenchmark>};
}

}  // namespace holdfast::checks::bench

#pragma once
// A made-up machine with a made-up benchmark suite on it, which answers as Google Benchmark and `go test` do.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "support/scripted.hpp"

namespace holdfast::testing {

inline const std::vector<std::string> go_test{"go", "test", "-bench=."};

/// The circumstances of one benchmark's run.
struct Setting {
  bool base = false;
  bool pinned = false;
  bool together = false;
  bool whole = false;  ///< the others run in the same process
  double seconds = 0;
  int layout = 0;
};

struct Measured {
  double time = 100;   ///< ns, with a CPU to itself
  double waiting = 0;  ///< the part of `time` that is off the CPU
  double cpus = 1;     ///< how many the process keeps busy
  double queued = 0;   ///< how much longer a neighbour on its CPU makes it take, as a fraction
  bool crashes = false;
  std::string row{};  ///< printed in place of its figures
};

using Model = std::function<Measured(const Setting&)>;

class SuiteMachine : public process::Runner {
 public:
  std::vector<std::pair<std::string, Model>> benchmarks;
  std::set<std::string> only_in_head;
  std::set<std::string> only_in_base;
  std::vector<std::string> rival;  ///< a command that stands for the base. No layouts are then linked
  double noise = 0.01;
  Seconds startup{0.001};
  std::map<std::string, std::vector<Setting>> runs;
  std::vector<process::Command> commands;
  ScriptedSides sides;
  checks::Progress progress;
  checks::Context context{
      .runner = *this, .progress = progress, .sides = sides, .tree = {.root = "/head"}, .seed = 1};

  void add(
      const std::string& name, Model model = [](const Setting&) { return Measured{}; }) {
    benchmarks.emplace_back(name, std::move(model));
  }

  std::unique_ptr<checks::Check> configured(const std::string& keys,
                                            const std::vector<std::string>& run = {"suite"}) {
    checks::bench::Spec spec{{.name = "c", .run = run, .configured = true}};
    spec.rival = rival;
    auto check = std::make_unique<checks::bench::BenchCheck>(spec);
    configure(*check, keys);
    return check;
  }

  /// `keys` is added to a rule of 5% on every benchmark.
  report::CheckResult check(const std::string& keys = "", const std::vector<std::string>& run = {"suite"}) {
    const std::string harness = contains(keys, "harness:") || contains(join(run, " "), "go test")
                                    ? ""
                                    : "harness: google-benchmark\n";
    return configured(harness + (contains(keys, "hold:") ? "" : "hold: {'*': {regress: 5%}}\n") + keys, run)
        ->run(context);
  }

  process::Outcome run(const process::Command& command, const process::Sink& out,
                       const process::Sink&) override {
    commands.push_back(command);
    const auto& argv = command.argv;
    Setting setting{.base = command.cwd == "/base" || (!rival.empty() && argv[0] == rival[0]),
                    .pinned = command.pinned,
                    .together = together_,
                    .layout = layouts_[argv[0]]};
    if (argv[0] == "go") return run_go(command, out);
    if (argv.back() == "--help") {
      out(takes_count ? "[--benchmark_min_time=`<integer>x` OR `<float>s` ]"
                      : "[--benchmark_min_time=<min_time>]");
      return {};
    }
    const bool is_go = argv[0].ends_with(".test");
    const auto filter = flag(argv, is_go ? "-test.bench=" : "--benchmark_filter=").value_or(".");
    const std::string length =
        flag(argv, is_go ? "-test.benchtime=" : "--benchmark_min_time=").value_or("0.5");
    // A count of iterations, each of about 100 ns.
    setting.seconds = std::stod(length) * (length.ends_with('x') ? 1e-7 : 1);
    setting.whole = !filter.starts_with("^(");
    const bool lists = flag(argv, "--benchmark_list_tests").has_value();

    process::Outcome outcome{.wall = startup, .cpu = startup};
    if (!lists) out(is_go ? "pkg: p\n" : "Benchmark Time CPU Iterations\n");
    for (const auto& [name, model] : benchmarks) {
      if (!Regex(filter).found_in(name) || (setting.base ? only_in_head : only_in_base).contains(name))
        continue;
      if (lists) {
        out(name + "\n");
        continue;
      }
      runs[name].push_back(setting);
      const Measured measured = model(setting);
      const double time = measured.time * (1 + noise * (2 * random_.uniform() - 1));
      const double cpu = time * (1 - measured.waiting);
      const bool suffixed = !setting.pinned && !flag(argv, "-test.cpu=1");
      out(!measured.row.empty() ? fmt::format("{} {}\n", name, measured.row)
          : is_go               ? fmt::format("{}{} 1000 {:.2f} ns/op\n", name, suffixed ? "-4" : "", time)
                                : fmt::format("{} {:.2f} ns {:.2f} ns 1000\n", name,
                                              time + cpu * (together_ ? 1 : measured.queued), cpu));
      outcome.wall += Seconds(setting.seconds) * (1 + measured.queued);
      outcome.queued += Seconds(setting.seconds) * measured.queued;
      outcome.cpu += Seconds(setting.seconds) * measured.cpus * (1 - measured.waiting);
      if (measured.crashes) outcome.code = 1;
    }
    clock_ += outcome.wall;
    return outcome;
  }

  Seconds now() const override { return clock_; }
  /// With one CPU, two tasks at once are always the sides of a pair.
  std::vector<int> cpus() const override { return {3}; }
  void concurrently(const std::vector<std::function<void()>>& tasks) override {
    together_ = tasks.size() == 2;
    Runner::concurrently(tasks);
    together_ = false;
  }

  bool go_can_shuffle = true;
  bool takes_count = false;  ///< as Google Benchmark does from 1.8 on

 private:
  static std::optional<std::string> flag(const std::vector<std::string>& argv, std::string_view start) {
    std::optional<std::string> last;
    for (const auto& word : argv) {
      if (word.starts_with(start)) last = word.substr(start.size());
    }
    return last;
  }

  process::Outcome run_go(const process::Command& command, const process::Sink& out) {
    if (command.argv[1] == "list" && !flag(command.argv, "-deps")) out(command.cwd.string() + "\n");
    const auto seed = flag(command.argv, "-ldflags=-w -randlayout=");
    if (seed) layouts_[*(std::find(command.argv.begin(), command.argv.end(), "-o") + 1)] = std::stoi(*seed);
    return {.code = seed && !go_can_shuffle ? 2 : 0};
  }

  Random random_{7};
  Seconds clock_{};
  bool together_ = false;
  std::map<std::string, int> layouts_;  ///< by binary
};

/// Head takes `factor` times as long as the base.
inline Model slower_by(double factor) {
  return [factor](const Setting& setting) { return Measured{.time = setting.base ? 100 : 100 * factor}; };
}

inline const report::Number& number(const report::CheckResult& check, std::string_view name) {
  for (const auto& each : check.numbers) {
    if (each.name == name) return each;
  }
  throw Error(fmt::format("there is no number {}; the check says: {}", name, check.summary));
}

}  // namespace holdfast::testing

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"

namespace holdfast::checks::bench {
namespace {

using Catch2Flags = std::set<std::string, std::less<>>;

/// The flags that take a value, a custom main()'s among them. The left column of the help may wrap.
Catch2Flags catch2_valued_flags(std::string_view help) {
  static const Regex valued(R"(((?:-[\w-]+,? )+)<)");
  std::string column;
  for (const auto line : split_lines(help)) {
    if (line.starts_with("  -") || line.starts_with("  <"))
      column.append(line[2] == '-' ? "\n" : " ").append(line.substr(2, line.find("  ", 2) - 2));
  }
  Catch2Flags flags;
  for (const auto& match : valued.find_all(column)) {
    for (const auto flag : split(trim(match[1]), ' ')) flags.emplace(flag.substr(0, flag.find(',')));
  }
  return flags;
}

/// What it runs is a test case, with however many benchmarks that holds.
class Catch2 : public Adapter {
 public:
  explicit Catch2(Words command) : command_(std::move(command)) {}

  Listing list(Build& build) override {
    while (start_ < command_.size() && is_script(command_[start_], build.cwd())) ++start_;
    Words ask(command_.begin(), command_.begin() + static_cast<std::ptrdiff_t>(start_));
    ask.emplace_back("--help");
    const auto help = build.run({.argv = ask}).out;
    valued_ = catch2_valued_flags(help);
    if (!valued_.contains("--benchmark-samples"))
      throw Error("the program has none of Catch2's benchmark flags");

    auto argv = without({"-r", "--reporter", "-o", "--out", "-v", "--verbosity", "--order"});
    argv.insert(argv.end(), {"--order", "decl"});
    if (contains(help, "--list-test-names-only")) {
      // Version 2 exits with the number of tests that it listed.
      argv.insert(argv.begin(), {"sh", "-c", R"("$@" --list-test-names-only || true)", "sh"});
    } else {
      argv.insert(argv.end(), {"--list-tests", "--verbosity", "quiet"});
    }
    const auto listed = build.run({.argv = argv});

    // Every process that meets a benchmark first spends about two seconds on measuring its clock.
    Listing listing{.startup = listed.outcome.wall + Seconds(2)};
    for (auto name : distinct_lines(listed.out)) {
      if (name.starts_with("\"#") && name.ends_with('"')) name = name.substr(1, name.size() - 2);
      listing.benchmarks.push_back(
          {name, cases_.emplace(unwrapped(name), name).first->second, command_.front()});
    }
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {timed(command_, length)}; }

  /// The user's test spec has narrowed the list, and goes: beside ours, its alternatives would all run.
  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    Words names;
    for (const auto& benchmark : benchmarks) {
      // The quotes keep a leading dash or "exclude:" from meaning anything.
      names.push_back('"' + backslashed(benchmark.id, R"(\,[]"~)") + '"');
    }
    auto argv = without({test_spec, "-f", "--input-file", "--shard-count", "--shard-index"});
    argv.push_back(join(names, ","));
    return timed(std::move(argv), length);
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    return ProfiledRun{.invocation = select({benchmark}, length),
                       .harness_frames = "^Catch::Benchmark::Detail::BenchmarkFunction::model::"};
  }

  Seconds shortest() const override { return Seconds(0.03); }

  /// The test case, which the scope has before its sections. Its benchmarks are told apart by their order.
  std::string name_in(const numbers::Reading& reading) const override {
    for (auto heading = unwrapped(reading.scope); !heading.empty(); heading.pop_back()) {
      if (const auto found = cases_.find(heading); found != cases_.end()) return found->second;
    }
    return reading.benchmark;
  }

  bool is_linked() const override { return true; }

  std::vector<std::filesystem::path> layouts(const std::string& program, Build& build) override {
    return build.relink(build.cwd() / program, std::nullopt);
  }

 private:
  static constexpr const char* test_spec = "";

  /// Wrapping a long heading adds blanks and hyphens.
  static std::string unwrapped(std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '-'; });
    return text;
  }

  /// As in `sh bench.sh`, where the second word is no test spec.
  static bool is_script(const std::string& word, const std::filesystem::path& cwd) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(cwd / word, ignored);
  }

  /// Catch2 takes a flag's value after a colon too.
  static std::string flag_of(const std::string& word) {
    return word.starts_with('-') ? word.substr(0, word.find_first_of("=:")) : test_spec;
  }

  Words without(const Catch2Flags& unwanted) const {
    Words argv;
    for (std::size_t at = 0; at < command_.size(); ++at) {
      const bool keep = at < start_ || !unwanted.contains(flag_of(command_[at]));
      if (keep) argv.push_back(command_[at]);
      if (!valued_.contains(command_[at]) || ++at == command_.size()) continue;
      if (keep) argv.push_back(command_[at]);
    }
    return argv;
  }

  Invocation timed(Words argv, std::optional<Seconds> length) const {
    const auto offer = [&](const std::string& flag, long value) {
      const auto is_it = [&](const std::string& word) { return flag_of(word) == flag; };
      if (valued_.contains(flag) && std::ranges::none_of(command_, is_it))
        argv.insert(argv.end(), {flag, std::to_string(value)});
    };
    // Resampling only gives the mean its bounds, which are not read.
    offer("--benchmark-resamples", 100);
    if (length) {
      // No flag sets a time, so a sample is taken to last a millisecond, up to the default of 100.
      const long milliseconds = std::clamp(std::lround(length->count() * 1000), 10L, 100L);
      offer("--benchmark-samples", milliseconds);
      offer("--benchmark-warmup-time", milliseconds / 3);
    }
    return {.argv = std::move(argv)};
  }

  Words command_;
  std::size_t start_ = 1;  ///< of Catch2's own arguments
  Catch2Flags valued_;
  std::map<std::string, std::string> cases_;  ///< by their unwrapped names
};

bool is_catch2_benchmark(const Words& command, const std::filesystem::path& cwd) {
  // The type that wraps a benchmark. Its name outlasts stripping, and only a program with a BENCHMARK has it.
  static const Regex mark(R"(5Catch9Benchmark6Detail17BenchmarkFunction5mode[l])");
  return contains(command.front(), "/") && !text_in_program(cwd / command.front(), mark).empty();
}

}  // namespace

Harness catch2_harness() { return {"catch2", is_catch2_benchmark, adapter_of<Catch2>}; }

}  // namespace holdfast::checks::bench

// `go test -bench`. Each package is compiled once, and its test binary is then run as `go test` would run it.
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/go_build.hpp"

namespace holdfast::checks::bench {
namespace {

/// The words after `go test`, sorted by where they go.
struct GoArguments {
  Words build{};
  Words test{};  ///< as the test binary spells them
  Words packages{};
  std::string linker_flags{};
};

/// Flags that GOFLAGS gives a build reach `go` by themselves, but those for the test binary must be passed
/// on.
GoArguments sort_go_arguments(Words command, const std::string& inherited) {
  static const Regex for_test(
      R"(^--?(?:test\.)?(?:bench\w*|count|cpu|failfast|parallel|short|shuffle|skip|timeout|v)(?:=|$))");
  auto place = command.begin() + 2;
  for (const auto word : split(inherited, ' ')) {
    if (for_test.found_in(word)) place = command.emplace(place, word) + 1;
  }
  static const Regex flag(R"((?s)^--?(?:test\.)?([^=]+)(=(.*))?$)");
  const auto among = [](std::string_view names, const std::string& name) {
    return contains(names, " " + name + " ");
  };
  constexpr std::string_view test_switches = " benchmem failfast fullpath short v ";
  constexpr std::string_view test_options = " bench benchtime count cpu parallel shuffle skip timeout ";
  constexpr std::string_view build_switches = " a asan buildvcs modcacherw msan race trimpath ";
  constexpr std::string_view build_options = " asmflags gcflags mod modfile overlay p pgo tags toolexec ";
  constexpr std::string_view other_options = " ldflags run vet ";
  GoArguments sorted;
  for (auto word = command.begin() + 2; word != command.end(); ++word) {
    const auto match = flag.find(*word);
    if (match.empty()) {
      sorted.packages.push_back(*word);
      continue;
    }
    const std::string name(match[1]);
    if (name == "args") {
      sorted.test.insert(sorted.test.end(), word + 1, command.end());
      break;
    }
    const bool takes_value =
        among(test_options, name) || among(build_options, name) || among(other_options, name);
    std::string value(match[2]);
    if (takes_value && value.empty() && word + 1 != command.end()) value = "=" + *++word;
    if (among(test_switches, name) || among(test_options, name)) {
      sorted.test.push_back(fmt::format("-test.{}{}", name, value));
    } else if (among(build_switches, name) || among(build_options, name)) {
      sorted.build.push_back(fmt::format("-{}{}", name, value));
    } else if (name == "ldflags" && !value.empty()) {
      sorted.linker_flags = value.substr(1);
    } else if (!takes_value && name != "json") {
      throw Error(fmt::format("holdfast does not know what `go test` does with -{}", name));
    }
  }
  return sorted;
}

bool is_go_test(const Words& command, const std::filesystem::path& /*cwd*/) {
  return std::filesystem::path(command.front()).filename() == "go" && command.size() > 1 &&
         command[1] == "test";
}

class GoTest : public Adapter {
 public:
  explicit GoTest(Words command) : command_(std::move(command)) {}

  Listing list(Build& build) override {
    if (is_go_test(command_, {})) {
      arguments_ = sort_go_arguments(command_, build.variable("GOFLAGS"));
      supply_clock(build);
      compile_packages(build);
    } else {
      programs_.emplace_back("", Invocation{.argv = command_});
    }
    if (!is_go_test(command_, {}) && has_flag({build.variable("GOFLAGS")}, "-benchtime"))
      throw Error("GOFLAGS sets -benchtime: put it in the command instead");
    Listing listing{.sources = is_go_test(command_, {}) ? go_sources(go({"list"}), arguments_.packages, build)
                                                        : GoSources{}};
    for (const auto& [package, program] : programs_) {
      // -list does not know sub-benchmarks. With one CPU, the names get no suffix.
      const auto listed =
          build.run(with(program, {"-test.benchtime=1x", "-test.count=1", "-test.cpu=1"}, std::nullopt));
      std::set<std::string> seen;
      for (const auto& reading : numbers::extract({{"stdout", listed.out}}, {.format = "go"}).readings) {
        if (!seen.insert(reading.benchmark).second) continue;
        names_.insert(reading.benchmark);
        listing.benchmarks.push_back(
            {fmt::format("{} {}", package, reading.benchmark), reading.benchmark, package});
      }
    }
    std::erase_if(programs_, [&](const auto& program) {
      return std::ranges::none_of(
          listing.benchmarks, [&](const Benchmark& benchmark) { return benchmark.program == program.first; });
    });
    can_skip_ = std::ranges::any_of(names_, [&](const auto& name) { return is_prefix_of_another(name); }) &&
                takes_skip_flag(build);
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override {
    std::vector<Invocation> invocations;
    invocations.reserve(programs_.size());
    for (const auto& [package, program] : programs_) invocations.push_back(with(program, {}, length));
    return invocations;
  }

  /// Go matches a pattern against each level of a name apart. With no start-up time listed, nothing is
  /// batched.
  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    const Benchmark& benchmark = benchmarks.front();
    Words levels;
    for (const auto level : split(benchmark.name, '/')) levels.push_back(exact_pattern({std::string(level)}));
    const auto program =
        std::ranges::find_if(programs_, [&](const auto& each) { return each.first == benchmark.program; });
    Words flags{"-test.bench=" + join(levels, "/")};
    // That pattern also takes every name that goes on after a slash, as routes and paths do.
    if (can_skip_ && is_prefix_of_another(benchmark.name))
      flags.push_back("-test.skip=" + join(levels, "/") + "/^");
    return with(program->second, flags, length, benchmark.iteration);
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    // Behind a script, `go test` would leave its binary in the project.
    if (benchmark.program.empty()) throw Error("`go test` is behind a script: make it the check's `run`");
    Invocation invocation = select({benchmark}, std::nullopt);
    invocation.argv.insert(invocation.argv.end(),
                           {fmt::format("-test.benchtime={}s", length.count()), "-test.count=1"});
    return ProfiledRun{invocation, Runtime::go, R"(^testing\.B\.(?:runN|RunParallel)$)", std::nullopt,
                       "StopTimer"};
  }

  /// The name ends in -N for N CPUs, but not when it is held to one.
  std::string name_in(const numbers::Reading& reading) const override {
    const std::string& printed = reading.benchmark;
    return names_.contains(printed) ? printed : printed.substr(0, printed.rfind('-'));
  }

  bool is_linked() const override { return true; }

  std::vector<std::filesystem::path> layouts(const std::string& package, Build& build) override {
    if (package.empty()) return {};
    // Padding gives both sides the same offsets, but these are a sample. Where half of all layouts are slow,
    // eight can give one side six of them and the other two.
    auto binaries = link(build, 32, [&](int /*layout*/, const std::filesystem::path& binary) {
      return compiler(package, binary, clock_flag_, fmt::format(" -w -randlayout={}", ++last_seed_[package]));
    });
    // The linker has that flag from Go 1.23.
    can_shuffle_ |= !binaries.empty();
    if (can_shuffle_ || clock_flag_.empty()) return binaries;
    return link(build, 8, [&](int layout, const std::filesystem::path& binary) {
      // An odd number of functions reaches each alignment within a cache line.
      return compiler(package, binary, go_clock_overlay(command_.front(), build, 17 * layout), " -w");
    });
  }

  bool draws_layouts() const override { return can_shuffle_; }

 private:
  /// None if any of them fails.
  std::vector<std::filesystem::path> link(
      Build& build, int count,
      const std::function<Invocation(int, const std::filesystem::path&)>& linker) try {
    std::vector<std::filesystem::path> binaries;
    std::vector<Invocation> links;
    for (int layout = 1; layout <= count; ++layout)
      links.push_back(linker(layout, binaries.emplace_back(new_binary(build))));
    build.run_all(links);
    return binaries;
  } catch (const Error&) {
    return {};
  }

  Words go(std::initializer_list<std::string> words) const {
    Words argv{command_.front()};
    argv.insert(argv.end(), words);
    argv.insert(argv.end(), arguments_.build.begin(), arguments_.build.end());
    return argv;
  }

  void supply_clock(Build& build) {
    // With -cpu a benchmark has several results, and with its own -overlay a build takes no other.
    if (has_flag(arguments_.test, "-test.cpu") || has_flag(arguments_.build, "-overlay") ||
        has_flag({build.variable("GOFLAGS")}, "-overlay"))
      return;
    clock_flag_ = go_clock_overlay(command_.front(), build);
  }

  bool is_prefix_of_another(const std::string& name) const {
    const auto next = names_.lower_bound(name + "/");
    return next != names_.end() && next->starts_with(name + "/");
  }

  /// It came with Go 1.20.
  bool takes_skip_flag(Build& build) const try {
    build.run(with(programs_.front().second, {"-test.bench=^$", "-test.skip=."}, std::nullopt));
    return true;
  } catch (const Error&) {
    return false;
  }

  std::filesystem::path new_binary(Build& build) {
    return build.scratch() / fmt::format("{}.test", ++binaries_);
  }

  Invocation compiler(const std::string& package, const std::filesystem::path& binary,
                      const std::string& overlay_flag, const std::string& more_linker_flags = "") const {
    Words argv = go({"test", "-c", "-vet=off", "-o", binary.string()});
    const std::string linker_flags(trim(arguments_.linker_flags + more_linker_flags));
    if (!linker_flags.empty()) argv.push_back("-ldflags=" + linker_flags);
    if (!overlay_flag.empty()) argv.push_back(overlay_flag);
    argv.push_back(package);
    return {.argv = argv};
  }

  std::filesystem::path compile(const std::string& package, Build& build) {
    auto binary = new_binary(build);
    try {
      build.run(compiler(package, binary, clock_flag_));
    } catch (const Error&) {
      // Go takes no overlay for a toolchain in its module cache, for one.
      if (std::exchange(clock_flag_, "").empty()) throw;
      build.run(compiler(package, binary, clock_flag_));
    }
    return binary;
  }

  /// A package goes by its path from the check's folder, since one outside a module has no other name in
  /// common between the builds.
  void compile_packages(Build& build) {
    Words argv = go({"list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}"});
    argv.insert(argv.end(), arguments_.packages.begin(), arguments_.packages.end());
    for (const auto& folder : distinct_lines(build.run({.argv = argv}).out)) {
      const std::string package =
          "./" + std::filesystem::path(folder).lexically_proximate(build.cwd()).string();
      Invocation program{.argv = {compile(package, build).string(), "-test.run=^$"},
                         .cwd = folder,
                         .supplies_clock = !clock_flag_.empty(),
                         .program = package};
      program.argv.insert(program.argv.end(), arguments_.test.begin(), arguments_.test.end());
      programs_.emplace_back(package, std::move(program));
    }
  }

  /// `go test` takes the binary's spelling too, so a script gets the same flags.
  static Invocation with(Invocation program, const Words& flags, std::optional<Seconds> length,
                         Seconds iteration = {}) {
    const bool has_own_time =
        has_flag(program.argv, "-test.benchtime") || has_flag(program.argv, "-benchtime");
    // Go's default. With a count, it need not work its way up to that.
    if (iteration > Seconds(0) && !length) length = Seconds(1);
    if (length && !has_own_time) {
      program.argv.push_back(
          iteration > Seconds(0)
              ? fmt::format("-test.benchtime={:.0f}x", std::ceil(std::min(*length / iteration, 1e9)))
              : fmt::format("-test.benchtime={}s", length->count()));
    }
    program.argv.insert(program.argv.end(), flags.begin(), flags.end());
    return program;
  }

  Words command_;
  GoArguments arguments_;
  std::vector<std::pair<std::string, Invocation>>
      programs_;  ///< by package; behind a script, one with no name
  std::set<std::string> names_;
  std::string clock_flag_;                ///< empty if the clock cannot be supplied
  std::map<std::string, int> last_seed_;  ///< by package
  bool can_shuffle_ = false;
  bool can_skip_ = false;
  int binaries_ = 0;
};

}  // namespace

Harness go_harness() { return {"go", is_go_test, adapter_of<GoTest>}; }

}  // namespace holdfast::checks::bench

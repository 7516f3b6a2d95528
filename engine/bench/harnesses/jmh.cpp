#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

/// "Class.method": the console drops or abbreviates the package, by what the other rows have in common.
std::string jmh_short_name(std::string_view name) {
  const auto method = name.rfind('.');
  if (method == std::string_view::npos || method == 0) return std::string(name);
  return std::string(name.substr(name.rfind('.', method - 1) + 1));
}

/// What it runs is a method, in all its modes and with all its parameters.
class Jmh : public Adapter {
 public:
  explicit Jmh(Words command) : command_(std::move(command)) {}

  Listing list(Build& build) override {
    // JMH refuses to start beside another JMH. The variable reaches a JVM behind a script too.
    java_options_ = trim(build.variable("JAVA_TOOL_OPTIONS") + " -Djmh.ignoreLock=true");
    const auto listed = build.run(with({"-l"}, std::nullopt));
    Listing listing{.startup = listed.outcome.wall};
    bool in_list = false;
    for (const auto& line : distinct_lines(listed.out)) {
      if (in_list) listing.benchmarks.push_back({line, jmh_short_name(line)});
      in_list = in_list || line == "Benchmarks:";
    }
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {with({}, length)}; }

  /// One more pattern would add to the user's own, so all else is excluded.
  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    std::set<std::string> names;
    for (const auto& benchmark : benchmarks) names.insert(benchmark.id);
    return with({"-e", fmt::format("^(?!{})", exact_pattern(names))}, length);
  }

  Seconds shortest() const override { return Seconds(1); }
  /// Its defaults take minutes.
  std::optional<Seconds> longest() const override { return Seconds(5); }
  std::string name_in(const numbers::Reading& reading) const override {
    return jmh_short_name(reading.benchmark);
  }

 private:
  Invocation with(const Words& flags, std::optional<Seconds> length) const {
    Invocation invocation{.argv = command_, .env = {{"JAVA_TOOL_OPTIONS", java_options_}}};
    auto& argv = invocation.argv;
    argv.insert(argv.end(), flags.begin(), flags.end());
    if (!length) return invocation;
    // JMH refuses a flag that is given twice.
    const auto offer = [&](const std::string& flag, const std::string& value) {
      const Regex given("^-?" + flag + R"((=|\d|$))");
      if (std::ranges::none_of(command_, [&](const auto& word) { return given.found_in(word); }))
        argv.insert(argv.end(), {flag, value});
    };
    // The counts of iterations stay, since a single shot's meaning depends on them. They are five and five by
    // default, and the JIT gets twice as long as the measuring.
    const long iteration = std::max(1L, std::lround(length->count() * 1000 / 5));
    offer("-f", "1");
    offer("-w", fmt::format("{}ms", 2 * iteration));
    offer("-r", fmt::format("{}ms", iteration));
    return invocation;
  }

  Words command_;
  std::string java_options_;
};

/// A jar holds its files' names uncompressed.
bool is_jmh_jar(const std::filesystem::path& jar) {
  constexpr std::string_view mark = "META-INF/BenchmarkList";
  bool found = false;
  std::string window;
  try {
    store::read_pieces(jar, [&](std::string_view piece) {
      window.erase(0, window.size() - std::min(window.size(), mark.size()));
      found = found || contains(window.append(piece), mark);
    });
  } catch (const Error&) {
    return false;
  }
  return found;
}

bool is_jmh(const Words& command, const std::filesystem::path& cwd) {
  if (std::filesystem::path(command.front()).filename() != "java") return false;
  const auto jar = std::find(command.begin(), command.end() - 1, "-jar") + 1;
  if (jar != command.end()) return is_jmh_jar(cwd / *jar);
  return std::ranges::find(command, "org.openjdk.jmh.Main") != command.end();
}

}  // namespace

Harness jmh_harness() { return {"jmh", is_jmh, adapter_of<Jmh>}; }

}  // namespace holdfast::checks::bench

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

bool is_npm_run(const Words& command) {
  return command.size() >= 3 && command[0] == "npm" && command[1] == "run";
}

/// vitest refuses a flag that is given twice.
void erase_vitest_flag(Words& argv, std::string_view flag) {
  for (auto at = argv.begin(); at != argv.end();) {
    const bool with_next = *at == flag && at + 1 != argv.end();
    at = at->substr(0, at->find('=')) == flag ? argv.erase(at, at + (with_next ? 2 : 1)) : at + 1;
  }
}

/// A word after an unknown flag may be its value, so it stays. If it was a filter, more files are loaded.
Words without_file_filters(const Words& command) {
  static const Regex takes_value(R"(^-[^=]*$)");
  static const Regex takes_none(R"(^--(|run|no-.*)$)");
  const auto start = std::ranges::find(command, is_npm_run(command) ? "--" : "bench");
  Words argv;
  for (auto at = command.begin(); at != command.end(); ++at) {
    if (at <= start || at->starts_with('-') || (takes_value.found_in(at[-1]) && !takes_none.found_in(at[-1])))
      argv.push_back(*at);
  }
  return argv;
}

/// A benchmark's id is "FILE > SUITE > NAME", and its program is the file.
class Vitest : public Adapter {
 public:
  explicit Vitest(Words command) : command_(std::move(command)) {
    if (is_npm_run(command_) && !has_flag(command_, "--")) command_.emplace_back("--");
  }

  /// `vitest list` knows no benchmarks, so the suite runs with stand-ins.
  Listing list(Build& build) override {
    node_options_ = node_helper_options(build);
    skip_launcher(build);
    has_tests_ = npm_version("vitest", build.cwd()) >= std::pair(5, 0);

    const auto file = build.scratch() / "benchmarks.json";
    auto argv = command_;
    erase_vitest_flag(argv, "--outputJson");
    if (!has_tests_) argv.push_back("--outputJson=" + file.string());
    Invocation lister = timed(argv, shortest());
    lister.env["HOLDFAST_BENCH_LIST"] = file;
    Listing listing{.startup = build.run(lister).outcome.wall};
    try {
      listing.benchmarks =
          has_tests_ ? benchmarks_added(file) : benchmarks_in(*parse_json(store::read_file(file, 64 << 20)));
    } catch (const Json::exception&) {
      throw Error("vitest's report is not in a known form");
    }
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {timed(command_, length)}; }

  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    const auto& file = benchmarks.front().program;
    std::set<std::string> names;
    for (const auto& benchmark : benchmarks)
      names.insert(benchmark.id.substr(0, has_tests_ ? benchmark.id.rfind(separator) : std::string::npos)
                       .substr(file.size() + separator.size()));
    auto argv = without_file_filters(command_);
    for (const auto* flag : {"-t", "--testNamePattern", "--test-name-pattern"}) erase_vitest_flag(argv, flag);
    // vitest matches the names joined by blanks, in some versions after one more.
    const auto pattern = replace_all(exact_pattern(names).substr(1), separator, " (> )?");
    argv.insert(argv.end(), {"--testNamePattern=^ ?" + pattern, file});
    return timed(std::move(argv), length);
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    return ProfiledRun{select({benchmark}, length), Runtime::node};
  }

  /// It follows a warm-up, which is left to the JIT.
  Seconds shortest() const override { return Seconds(0.05); }
  bool can_repeat() const override { return true; }
  /// tinybench's own default.
  std::optional<Seconds> longest() const override { return Seconds(has_tests_ ? 1 : 0.5); }

 private:
  static constexpr std::string_view separator = " > ";

  /// npm takes a fifth of a second to start, and would only find the program.
  void skip_launcher(Build& build) {
    const auto program = build.cwd() / "node_modules/.bin/vitest";
    if ((!is_npm_run(command_) && command_.front() != "npx") || !std::filesystem::exists(program)) return;
    const Launched launched = launched_by(command_, build.cwd());
    if (launched.script.empty() && command_.at(1) != "vitest") return;
    environment_ = {{"PATH", program.parent_path().native() + ":" + build.variable("PATH")},
                    {"npm_lifecycle_event", launched.script.empty() ? "npx" : launched.script}};
    command_ = launched.words;
    command_.front() = program;
  }

  /// The parts are its file, its test's titles and its name.
  static std::vector<Benchmark> benchmarks_added(const std::filesystem::path& file) {
    std::vector<Benchmark> benchmarks;
    for (const auto& parts : listed_by_node_helper(file))
      benchmarks.push_back({join(parts, separator), numbers::as_name(parts.back()), parts.front()});
    return benchmarks;
  }

  static std::vector<Benchmark> benchmarks_in(const Json& report) {
    std::vector<Benchmark> benchmarks;
    std::set<std::string> seen;
    for (const auto& file : report.at("files")) {
      for (const auto& group : file.at("groups")) {
        const auto path = group.at("fullName").get<std::string>();
        for (const auto& row : group.at("benchmarks")) {
          const auto name = row.at("name").get<std::string>();
          const auto id = fmt::format("{}{}{}", path, separator, name);
          if (seen.insert(id).second)
            benchmarks.push_back({id, numbers::as_name(name), path.substr(0, path.find(separator))});
        }
      }
    }
    return benchmarks;
  }

  Invocation timed(Words argv, std::optional<Seconds> length) const {
    Invocation invocation{.argv = std::move(argv), .env = environment_, .supplies_clock = length.has_value()};
    // Two runs at once would write one cache file.
    if (!has_flag(command_, "--no-cache") && !has_flag(command_, "--cache"))
      invocation.argv.emplace_back("--no-cache");
    if (length) {
      invocation.env["NODE_OPTIONS"] = node_options_;
      invocation.env["HOLDFAST_BENCH_MS"] = fmt::format("{:g}", length->count() * 1000);
    }
    return invocation;
  }

  Words command_;
  std::string node_options_;
  std::map<std::string, std::string> environment_;
  bool has_tests_ = false;  ///< from version 5 on, a test runs benchmarks, and only tests can be selected
};

/// Whether the script only starts vitest, with none of the flags that we would have to take out.
bool is_vitest_script(const std::string& name, const std::filesystem::path& cwd) {
  static const Regex plain(R"(^vitest bench( [\w./=:@-]+)*$)");
  static const Regex ours(R"( (-t|--test-?[nN]ame-?[pP]attern|--outputJson|--(no-)?cache)\b)");
  // npm would run these again around every selection.
  if (!npm_script("pre" + name, cwd).empty() || !npm_script("post" + name, cwd).empty()) return false;
  return plain.found_in(npm_script(name, cwd)) && !ours.found_in(npm_script(name, cwd));
}

bool is_vitest_bench(const Words& command, const std::filesystem::path& cwd) {
  static const Regex start(R"(^(\S*/)?vitest(\.mjs)? bench )");
  const Launched launched = launched_by(command, cwd);
  return launched.script.empty() ? start.found_in(join(launched.words, " ") + " ")
                                 : is_npm_run(command) && is_vitest_script(launched.script, cwd);
}

}  // namespace

Harness vitest_harness() { return {"vitest", is_vitest_bench, adapter_of<Vitest>}; }

}  // namespace holdfast::checks::bench

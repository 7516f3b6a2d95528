// pytest-codspeed and asv, whose benchmarks a helper of ours times: their own runs cannot be made short.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/harnesses/adapter.hpp"
#include "engine/checks/launchers.hpp"
#include "engine/numbers/extraction_builder.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

constexpr std::string_view timing_helper =
#include <quoted/holdfast_timing.py.inc>
    ;
constexpr std::string_view codspeed_helper =
#include <quoted/holdfast_codspeed.py.inc>
    ;
constexpr std::string_view asv_helper =
#include <quoted/holdfast_asv.py.inc>
    ;

class TimedByHelper : public Adapter {
 public:
  /// `command` loads the helper, and `to_list` keeps it from running any benchmark.
  TimedByHelper(Words command, Words to_list) : command_(std::move(command)), to_list_(std::move(to_list)) {}

  Listing list(Build& build) override {
    store::write_file(build.scratch() / "holdfast_timing.py", timing_helper);
    store::write_file(build.scratch() / "holdfast_codspeed.py", codspeed_helper);
    store::write_file(build.scratch() / "holdfast_asv.py", asv_helper);
    const auto own_path = build.variable("PYTHONPATH");
    python_path_ = (own_path.empty() ? "" : own_path + ":") + build.scratch().string();

    Invocation lister = timed(std::nullopt);
    lister.argv.insert(lister.argv.end(), to_list_.begin(), to_list_.end());
    const auto file = build.scratch() / "benchmarks.json";
    lister.env["HOLDFAST_LIST"] = file;
    Listing listing{.startup = build.run(lister).outcome.wall};
    for (const auto& id : parse_json(store::read_file(file, 64 << 20))->get<Words>())
      listing.benchmarks.push_back({id, numbers::as_name(id)});
    return listing;
  }

  std::vector<Invocation> whole(Seconds length) const override { return {timed(length)}; }

  Invocation select(const std::vector<Benchmark>& benchmarks, std::optional<Seconds> length) const override {
    Json ids = Json::array();
    for (const auto& benchmark : benchmarks) ids.push_back(benchmark.id);
    Invocation invocation = timed(length);
    invocation.env["HOLDFAST_ONLY"] = dump_json(ids, -1);
    return invocation;
  }

  std::optional<ProfiledRun> profiled(const Benchmark& benchmark, Seconds length,
                                      const std::filesystem::path& /*folder*/) const override {
    return ProfiledRun{select({benchmark}, length), Runtime::python};
  }

  std::optional<Seconds> longest() const override { return Seconds(0.5); }

 private:
  Invocation timed(std::optional<Seconds> length) const {
    return {.argv = command_,
            .env = {{"PYTHONPATH", python_path_},
                    {"HOLDFAST_LENGTH", fmt::format("{:f}", length.value_or(*longest()).count())}},
            .supplies_clock = true};
  }

  Words command_;
  Words to_list_;
  std::string python_path_;
};

bool is_codspeed(const Words& command, const std::filesystem::path& cwd) {
  return launches_pytest(command, cwd) && std::ranges::count(command, "--codspeed") > 0;
}

std::unique_ptr<Adapter> codspeed_adapter(Words command) {
  command.insert(command.end(), {"-p", "no:codspeed", "-p", "no:cacheprovider", "-p", "holdfast_codspeed"});
  return std::make_unique<TimedByHelper>(std::move(command), Words{"--collect-only"});
}

/// With any other environment, asv builds commits of its own choosing.
bool is_asv(const Words& command, const std::filesystem::path& /*cwd*/) {
  static const Regex in_place(
      R"((?:^|[ /])asv run .*(?:--python[ =]same|(?:-E ?|--environment[ =])existing(?::same)?)(?: |$))");
  return in_place.found_in(join(command, " "));
}

std::unique_ptr<Adapter> asv_adapter(Words command) {
  namespace fs = std::filesystem;
  const auto program =
      std::ranges::find_if(command, [](const auto& word) { return fs::path(word).filename() == "asv"; });
  if (program == command.end()) throw Error("the command must start asv itself, or `python -m asv`");
  Words start{"python", "-m", "holdfast_asv"};
  if (program != command.begin() && program[-1] == "-m") {
    start = {"holdfast_asv"};
  } else if (contains(*program, "/")) {
    start[0] = fs::path(*program).parent_path() / "python3";
  } else if (const auto found = process::find_program("asv"); found && program == command.begin()) {
    start[0] = fs::weakly_canonical(*found).parent_path() / "python3";
  }
  command.insert(command.erase(program), start.begin(), start.end());
  return std::make_unique<TimedByHelper>(std::move(command), Words{});
}

}  // namespace

Harness pytest_codspeed_harness() { return {"pytest-codspeed", is_codspeed, codspeed_adapter}; }
Harness asv_harness() { return {"asv", is_asv, asv_adapter}; }

}  // namespace holdfast::checks::bench

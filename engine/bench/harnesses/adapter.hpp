#pragma once
// An adapter holds all that is particular to one benchmark harness: how it is recognised, and how it lists,
// selects and shortens its benchmarks. A new one is a file in this folder and a row in adapters.cpp.

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/command_line.hpp"
#include "engine/numbers/extract.hpp"
#include "engine/process/runner.hpp"

namespace holdfast::checks::bench {

/// Twice each of the four places that a function aligned to 16 bytes can have in a cache line.
inline constexpr int layouts_of_a_side = 8;

/// A command in one build. It gets the check's own `env` and `timeout` too.
struct Invocation {
  Words argv{};
  std::map<std::string, std::string> env{};
  std::filesystem::path cwd{};  ///< absolute; empty for the check's own
  /// It appends a line to the file $HOLDFAST_CLOCK for each result: the CPU seconds of an iteration, a tab,
  /// and the benchmark's id or name.
  bool supplies_clock = false;
  std::string program{};  ///< in a whole run of several programs, which one this is
};

/// The least that a harness can be told to run. It may print the results of several benchmarks.
struct Benchmark {
  std::string id{};    ///< unique in the suite, and the same in both builds: no absolute path, no hash
  std::string name{};  ///< what Adapter::name_in() gives for all of its numbers; empty if that is not known
  std::string program{};  ///< only benchmarks of one program can share a process
  /// The time of one iteration, if it is known. A harness that can should fix its count by that, so that both
  /// sides do the same work.
  Seconds iteration{};
  bool is_sample = true;  ///< false for the pilot's long run, which only has to be roughly right
};

struct Listing {
  std::vector<Benchmark> benchmarks{};  ///< in the order of a whole run, and only those that it would run
  Seconds
      startup{};  ///< what a process costs before it measures. If that is much, named benchmarks share one
  /// By program, the files from which list() built it outside the tree. An empty path stands for any.
  std::map<std::string, std::vector<std::filesystem::path>> sources{};
};

/// Decides the profiler.
enum class Runtime { native, go, python, node };

/// A harness's measuring loop, for a profiler that counts.
struct CountedLoop {
  std::string start{};  ///< the demangled functions that are called just before and just after it
  std::string end{};
  std::function<double()> iterations{};  ///< of the last loop, once the run has ended
};

/// One benchmark, as a profiler is to run it.
struct ProfiledRun {
  Invocation invocation{};
  Runtime runtime = Runtime::native;
  /// A pattern for the functions through which the harness calls a benchmark, without their parameters and
  /// template arguments.
  std::string harness_frames{};
  std::optional<CountedLoop> loop{};
  std::string pause{};    ///< the function with which a benchmark stops its clock
  bool is_whole = false;  ///< no helper of the harness starts and stops the profiler
};

/// One side's build, as an adapter may use it.
class Build {
 public:
  virtual ~Build() = default;
  /// Where the check's command runs.
  virtual const std::filesystem::path& cwd() const = 0;
  /// An empty folder of this build's own, outside the project, that lasts until the check ends.
  virtual const std::filesystem::path& scratch() = 0;
  /// A variable as the check's command would see it; empty if it is unset.
  virtual std::string variable(const std::string& name) const = 0;
  /// Throws an Error with the end of its output unless it exits with 0.
  virtual process::Captured run(const Invocation& invocation) = 0;
  /// The same for commands that may run at once.
  virtual void run_all(const std::vector<Invocation>& invocations) {
    for (const auto& invocation : invocations) run(invocation);
  }
  /// Copies of `executable` with its code at other addresses, made by running `rebuild`, or else the check's
  /// `setup`, again behind a linker wrapper, and never in the user's own tree. None if that did not work.
  virtual std::vector<std::filesystem::path> relink(const std::filesystem::path& executable,
                                                    const std::optional<Invocation>& rebuild) = 0;
};

/// One object serves one build. The user's own filter and time flags are always kept: where they have set the
/// time, `length` is ignored.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// Called first, and once. It may build, which is not counted against the budget. After an Error, the
  /// command is run whole.
  virtual Listing list(Build& build) = 0;
  /// The whole suite with each benchmark measured for about `length`. Its outputs, joined, must name the
  /// numbers as the user's own command does.
  virtual std::vector<Invocation> whole(Seconds length) const = 0;
  /// Exactly these benchmarks, which are of one program, each measured for about `length` or, with none, for
  /// as long as the user's command would. Two of these must be able to run at once in one build.
  virtual Invocation select(const std::vector<Benchmark>& benchmarks,
                            std::optional<Seconds> length) const = 0;

  /// The shortest `length` that still measures well.
  virtual Seconds shortest() const { return Seconds(0.02); }
  /// The length for which shorter runs must stand; none for that of the user's command.
  virtual std::optional<Seconds> longest() const { return std::nullopt; }
  /// Whether select()'s command, given $HOLDFAST_REPEATS, supplies the clock of that many fresh processes.
  virtual bool can_repeat() const { return false; }
  /// The benchmark that a number belongs to, in a form that does not depend on which others ran, or on how
  /// many CPUs it had. A plain line such as "parse: 41 ms" belongs to the benchmark that its label names.
  virtual std::string name_in(const numbers::Reading& reading) const {
    return reading.benchmark.empty() ? reading.name : reading.benchmark;
  }
  /// The measure, as in NAME:measure, that is the CPU time behind the main one; empty if there is none.
  virtual std::string cpu_measure(const std::string& /*benchmark*/) const { return ""; }

  /// As select(), for a profiler. `folder` is for files that the run writes. With none, select()'s whole
  /// process is profiled.
  virtual std::optional<ProfiledRun> profiled(const Benchmark& /*benchmark*/, Seconds /*length*/,
                                              const std::filesystem::path& /*folder*/) const {
    return std::nullopt;
  }

  /// Whether a linker decides where the measured code lies.
  virtual bool is_linked() const { return false; }
  /// Other layouts of a program, each to stand in for the first word of select()'s command. None if the
  /// toolchain cannot make them.
  virtual std::vector<std::filesystem::path> layouts(const std::string& /*program*/, Build& /*build*/) {
    return {};
  }
  /// Whether layouts() has given a random sample, so that another call gives other ones.
  virtual bool draws_layouts() const { return false; }
};

/// The lines of a list that are not blank, each once and trimmed.
Words distinct_lines(std::string_view text);

/// One row of the table of adapters.
struct Harness {
  std::string_view name;
  /// Whether these words, which are never none, start this harness in `cwd`. It may read files, but runs
  /// nothing.
  bool (*recognises)(const Words& command, const std::filesystem::path& cwd);
  /// If `recognises` said no, `command` is a script that passes on the words which are added to it.
  std::unique_ptr<Adapter> (*make)(Words command);
};

template <class Driver>
std::unique_ptr<Adapter> adapter_of(Words command) {
  return std::make_unique<Driver>(std::move(command));
}

/// In the order in which they are tried.
const std::vector<Harness>& harnesses();
/// What `harness` may name: each adapter, and "none".
Words harness_choices();

struct HarnessTemplate;
std::unique_ptr<Adapter> template_adapter(const HarnessTemplate& words, Words command);

}  // namespace holdfast::checks::bench

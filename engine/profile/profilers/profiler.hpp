#pragma once
// A profiler's adapter holds all that is particular to it: how it is started, and how its output is read. A
// new one is a file in this folder and a row in profilers.cpp.

#include "engine/bench/harnesses/adapter.hpp"
#include "engine/profile/recording.hpp"

namespace holdfast::checks::bench::profile {

inline constexpr std::uint64_t largest_profile = std::uint64_t{256} << 20;

/// One side's run. `folder` is empty, and the profiler's own.
struct Take {
  const ProfiledRun& run;
  Build& build;
  std::filesystem::path folder;
  std::filesystem::path top;  ///< of the side's repository
};

struct Profiler {
  std::string_view name;
  Runtime runtime;
  std::string_view program;  ///< that must be on PATH, if any
  std::string_view package;  ///< that has the program
  Seconds length;            ///< for which a harness should measure
  double slowdown;           ///< about how many times longer a run takes
  /// Makes the run and reads its profile. Throws an Error that says why it could not.
  Recording (*record)(const Take& take);
  bool copies_memory = false;  ///< into its file, as a sampler of whole stacks does
};

Profiler callgrind_profiler();
Profiler perf_profiler();
Profiler pprof_profiler();
Profiler cprofile_profiler();
Profiler node_profiler();

/// Those for this code, the best first. Counts of instructions are best where the iterations can be counted
/// too.
std::vector<Profiler> profilers_for(Runtime runtime, bool counts_iterations);
/// Of a command that no harness's adapter knows; none if there is no profiler for it.
std::optional<Runtime> runtime_of(const Words& argv, const std::filesystem::path& cwd);

/// The files in `folder` whose names hold `part`, the largest first.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, std::string_view part);
/// Whether a program or shared library, as a profiler names it, holds none of the project's code.
bool is_foreign_object(std::string_view object, const std::filesystem::path& top);
/// A demangled symbol of C++, Rust or C as a Frame's name. A lambda, and a copy that the compiler made, get
/// the name of their function.
std::string symbol_name(std::string_view symbol);

// Each throws an Error if the text is not such a profile.
/// Adds one dump to `recording`.
void read_callgrind(std::string_view text, const std::filesystem::path& top, Recording& recording);
/// What `perf script -F ip,sym,dso` prints.
Recording read_perf_script(std::string_view text, const std::filesystem::path& top);
/// The protocol buffer, once it is decompressed.
Recording read_pprof(std::string_view bytes);
void read_cpuprofile(std::string_view json, Recording& recording);

}  // namespace holdfast::checks::bench::profile

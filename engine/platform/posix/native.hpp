#pragma once
// What POSIX lacks. ../linux has all of it, and ../generic does without. Both also define process/cpus.hpp,
// store/programs.hpp, store/read_log.hpp and process::listening_ports().

#include <cstdint>
#include <filesystem>
#include <string>

#include <sys/stat.h>

#include "engine/platform/posix/descriptor.hpp"
#include <holdfast/base/time.hpp>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#endif

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system's headers have it

namespace holdfast::native {

// These three are safe between vfork and exec.
void name_this_process(const char* name);
void close_descriptors_from(int first);
/// Unless it is `pinned`, the caller is free to leave that CPU again.
void move_to_cpu(int cpu, bool pinned);

int usable_cpus();
/// `invoked_as` is the first word of its command line.
std::filesystem::path own_executable(const char* invoked_as);
/// Readable once the child has exited; none if that cannot be waited for.
store::Descriptor exit_descriptor(pid_t child);
/// Whether all that is left of a process group has exited, and only waits for init to collect it.
bool has_only_zombies(pid_t group);
bool enlarge_pipe(int descriptor, int bytes);
/// Whether holdfast's parent has this file as its stdin.
bool is_parents_input(const struct stat& input);
/// How long a pipe on stdin may take to bring its first byte, in milliseconds as for poll().
int patience_for(const struct stat& input);

/// Counts user-space instructions in this process's descendants, each from its exec; none if nothing can.
store::Descriptor open_instruction_counter();
/// 0 if they were not all counted.
std::uint64_t read_instruction_counter(const store::Descriptor& counter);

/// As open(), for a file that has no name yet. It fails with EOPNOTSUPP where there are no such files.
int open_nameless(const std::filesystem::path& folder);
std::filesystem::path path_of(int descriptor);
/// Of the clock that file times come from.
Seconds file_clock_tick();

}  // namespace holdfast::native

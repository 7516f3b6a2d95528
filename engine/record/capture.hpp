#pragma once
// One run of a command, digested as it prints and never held in memory.

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/secrets.hpp"
#include "engine/checks/context.hpp"
#include "engine/record/stored/stored.hpp"
#include "engine/store/files.hpp"
#include <holdfast/checks/record/spec.hpp>

namespace holdfast::checks::record {

/// The most that a recorded command may print, so that one that prints without end cannot fill the disk.
inline constexpr std::uint64_t output_limit = std::uint64_t{2} << 30;

/// Where the output goes. A null file is not kept.
struct Copies {
  store::PendingFile* raw = nullptr;
  store::PendingFile* normalised = nullptr;
  Echo echo{};
};

/// What to take from a run besides its output.
struct Wanted {
  std::vector<std::string> files{};  ///< or folders, or globs
  std::string own_prefix{};          ///< of the record's own files, which no folder or glob takes in
  Secrets masked{};                  ///< values that an older record's digests have as "***"
};

Wanted wanted_by(const Record& record, const Spec& spec, const std::filesystem::path& root);

Run observe(Context& context, const CheckConfig& common, const normalise::Set& set, const Wanted& wanted,
            const Copies& copies);

/// Whether the command ran until it ended or timed out, which is what a record can hold.
inline bool ran(const process::Outcome& outcome) { return outcome.ending <= process::Ending::timed_out; }
/// Whether it printed something, `drop` took all of it, and no file is compared either.
bool all_dropped(const Run& run);
/// The files that are there, just as they were before the run.
std::vector<std::string> files_not_written(const Run& run);

struct NewRecord {
  Stored stored{};
  std::vector<std::string> not_written{};  ///< of the files, those that the run left as it found them
  bool unchanged = false;                  ///< the record at Spec::record already said the same, and was kept
};

/// Runs the command and stores its record, whether or not it succeeds. A check's is run again, to see that it
/// repeats. `patch` is kept beside it if not empty. Throws an Error, with nothing stored, if there is no
/// sound record to be had.
NewRecord make(Context& context, const Spec& spec, const Echo& echo = {}, const std::string& patch = {});

/// How records spell a path or folder that the user gave: relative to `root` if it is in there.
std::string portable_path(const std::filesystem::path& root, const std::string& path);

}  // namespace holdfast::checks::record

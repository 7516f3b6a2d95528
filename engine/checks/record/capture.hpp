#pragma once
// One run of a command, digested as it prints and never held in memory.

#include <cstdint>
#include <string>
#include <vector>

#include <holdfast/checks/context.hpp>
#include <holdfast/checks/record/record.hpp>
#include <holdfast/store/files.hpp>

namespace holdfast::checks::record {

/// The most that a recorded command may print, so that one that prints without end cannot fill the disk.
inline constexpr std::uint64_t output_limit = std::uint64_t{2} << 30;

/// Shows the output as it comes. Either may be empty.
struct Echo {
  process::Sink out{};
  process::Sink err{};
};

/// Where the output goes. A null file is not kept.
struct Copies {
  store::PendingFile* raw = nullptr;
  store::PendingFile* normalised = nullptr;
  Echo echo{};
};

struct Observed {
  Run run{};
  std::vector<std::string> not_written{};  ///< files that are there, just as they were before the run
};

Observed observe(Context& context, const Common& common, const normalise::Set& set,
                 const std::vector<std::string>& files, const Copies& copies);

/// Whether the command ran until it ended or timed out, which is what a record can hold.
inline bool ran(const process::Outcome& outcome) { return outcome.ending <= process::Ending::timed_out; }
/// Whether it printed something, `drop` took all of it, and no file is compared either.
bool all_dropped(const Run& run);

}  // namespace holdfast::checks::record

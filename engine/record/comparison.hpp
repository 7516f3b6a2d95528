#pragma once
// The ways in which a run can differ from a record, other than by its ending and its text.

#include <optional>
#include <string>
#include <vector>

#include "engine/record/stored/record.hpp"

namespace holdfast::checks::record {

struct FileChange {
  const File* recorded = nullptr;  ///< null if the file is new
  const File* now = nullptr;       ///< null if it is missing
  const std::string& path() const { return (now != nullptr ? now : recorded)->path; }
};

/// Those that differ, are missing, are new, or were not written though the record says that they are.
std::vector<FileChange> changed_files(const Run& recorded, const Run& now);

/// For runs whose whole output is the same: whether some of it went to the other stream.
bool moved_between_streams(const Output& recorded, const Output& now, bool raw);

struct MovedTime {
  std::int64_t recorded = 0;  ///< as normalise::Times has it
  std::int64_t now = 0;
};

/// For a run whose normalised output is the record's: the first masked time that went back, or further on
/// than the clock has since.
std::optional<MovedTime> moved_time(const Record& record, const Run& now);

}  // namespace holdfast::checks::record

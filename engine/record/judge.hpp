#pragma once
// What verifying a record saw, and how that differs from the record.

#include <map>

#include "engine/checks/judgement.hpp"
#include "engine/record/stored/record.hpp"
#include <holdfast/checks/record/spec.hpp>

namespace holdfast::checks::record {

struct Difference {
  std::string diff{};            ///< unified, and cut to what a report can show
  std::uint64_t first_line = 0;  ///< from 1
  /// The `drop` of build chatter and the `unordered` that would make the two equal; empty if none would.
  normalise::Choices remedy{};
};

struct Observations {
  Record record{};
  /// The digest that the output must have: the record's, unless Spec::loosen changed its text.
  std::string expected_sha256{};
  std::vector<Run> runs{};
  /// Of the first run whose output differs; none if there is none, or no stored output to diff with.
  std::optional<Difference> difference{};
  std::optional<GitState> git{};  ///< of the user's tree
  bool in_checkout = false;       ///< it ran in a checkout, not in the user's tree
  Machine machine{};
  std::map<std::string, Difference> file_differences{};  ///< by path, for the first few texts that differ
};

/// The digest of a run's output that `spec` compares.
inline const std::string& compared_sha256(const Spec& spec, const Run& run) {
  return spec.raw ? run.output.raw_sha256 : run.output.normalised_sha256;
}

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

struct Evidence {
  const Run* run = nullptr;  ///< the first that differs
  FileChange file{};
  std::optional<MovedTime> time{};
  bool is_other_stream = false;  ///< the text is the same, but not where it went
};

/// It refers to the Observations that it was made from.
struct Judgement : Findings<Evidence> {
  int reproduced = 0;
  bool is_flaky = false;
};

Judgement judge(const Spec& spec, const Observations& seen);

}  // namespace holdfast::checks::record

#pragma once
// What one run did, in the form that schemas/record.schema.json describes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/process/runner.hpp"
#include "engine/record/normalise/normalise.hpp"
#include <holdfast/base/provenance.hpp>
#include <holdfast/base/result.hpp>

namespace holdfast::checks::record {

/// Of stdout followed by stderr.
struct Output {
  std::uint64_t lines = 0;
  std::uint64_t bytes = 0;
  std::string raw_sha256{};
  std::string normalised_sha256{};
  std::vector<std::string> applied{};  ///< the normalisers that changed something
  /// Of stderr alone, which says where stdout ended. An older record has neither these nor `times`.
  std::string stderr_sha256{};  ///< normalised
  std::uint64_t stderr_bytes = 0;
  std::vector<normalise::Times> times{};
};

struct File {
  std::string path{};
  std::uint64_t bytes = 0;
  std::string sha256{};  ///< empty if a run left no such file; never so in a record
  bool written = false;  ///< by the run; in a record, by each of the runs that made it
  bool kept = false;     ///< whether its text is stored beside the record

  bool operator==(const File& other) const { return path == other.path && sha256 == other.sha256; }
};

/// All that a verification compares.
struct Run {
  process::Outcome outcome{};
  Output output{};
  std::vector<File> files{};
  std::chrono::system_clock::time_point ended{};
  std::int64_t utc_offset = 0;  ///< of the machine's time zone, in minutes
};

struct Record {
  std::string id{};
  std::vector<std::string> command{};
  std::string cwd = ".";  ///< relative to the project
  std::string started_at{};
  std::optional<Seconds> timeout{};
  Run run{};
  normalise::Set normalisers{};
  std::vector<std::string> secrets{};  ///< names of variables
  std::optional<GitState> git{};
  std::string patch_sha256{};  ///< of the uncommitted patch beside it; empty if none was kept
  Machine machine{};
  /// The whole JSON, compact and with its keys sorted: the same however the file was saved. It also holds any
  /// fields that a later release added.
  std::string canonical{};
  std::vector<std::string> file_patterns{};  ///< as given, if a folder or a glob is among them
  std::string texts_sha256{};                ///< of the kept files, one after another

  /// The files, folders and globs that it is about.
  std::vector<std::string> wanted_files() const;
  bool dirty() const { return git && git->dirty.value_or(false); }
  std::optional<std::string> commit() const { return git ? git->commit : std::nullopt; }
};

/// Gives a new record its `id` and `canonical`. Throws an Error if JSON cannot hold its command or paths.
Record identified(Record record);
std::string to_json(const Record& record);
/// Fails, saying why, on a record that is damaged or that needs a later release.
Result<Record> from_json(std::string_view text);

/// "exact", or "normalised" and by what.
std::string strength(const std::vector<std::string>& applied);
/// "3f2a9c01d4 on main, dirty"
std::string describe(const std::optional<GitState>& git);
/// "linux x86_64, 8 cores"
std::string describe(const Machine& machine);

}  // namespace holdfast::checks::record

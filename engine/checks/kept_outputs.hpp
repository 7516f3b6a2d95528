#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks {

/// Keeps the reports that a run of the whole suite wrote, such as JUnit and coverage, from the runs that
/// follow it. Whatever those overwrite is put back.
class KeptOutputs {
 public:
  /// Reports are looked for in the project's folder, and in the files that `command` names.
  KeptOutputs(std::filesystem::path root, process::Command command)
      : root_(std::move(root)), command_(std::move(command)) {}

  void before_whole_run();
  void before_other_run();
  void put_back();

 private:
  std::vector<std::filesystem::path> written_since_start() const;

  std::filesystem::path root_;
  process::Command command_;
  std::optional<std::filesystem::file_time_type> start_;  ///< of a whole run whose reports have no copies yet
  std::map<std::filesystem::path, std::filesystem::path> copies_;
  std::optional<store::TemporaryFolder> folder_;
};

}  // namespace holdfast::checks

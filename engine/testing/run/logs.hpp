#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <string>

#include "engine/testing/run/test_command.hpp"

namespace holdfast::checks::flake {

/// A folder of run-NN.log files and their meta.txt.
class LogFolder {
 public:
  enum class Keep { all, samples };

  /// Removes an earlier hunt's logs, and nothing else. `last_run` decides the width of the numbers.
  LogFolder(std::filesystem::path folder, Keep keep, int last_run);
  void add(const Run& run);
  void finish() const;

 private:
  bool is_sample(const Run& run);

  std::filesystem::path folder_;
  Keep keep_;
  std::size_t width_;
  std::map<int, std::string> meta_;
  std::map<std::string, int> kept_by_signature_;
  std::size_t fewest_failures_ = std::numeric_limits<std::size_t>::max();
};

/// Those that `spec` asks for, in the tree at `root`.
std::vector<LogFolder> log_folders(const Spec& spec, const std::filesystem::path& root, int last_run);

}  // namespace holdfast::checks::flake

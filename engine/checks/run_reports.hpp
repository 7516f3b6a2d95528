#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/store/files.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::checks {

inline constexpr std::uint64_t report_size_limit = std::uint64_t{256} << 20;

struct ReportFile {
  std::string name{};
  std::string text{};
};

/// The files in which one run leaves its results. Make it before the run, and read it after.
class RunReports {
 public:
  /// `pattern` is the `report:` key, a path or glob relative to `root`; empty if there is none.
  RunReports(const std::filesystem::path& root, std::string pattern);
  ~RunReports();
  RunReports(const RunReports&) = delete;
  RunReports& operator=(const RunReports&) = delete;

  /// For HOLDFAST_REPORT: nothing is there yet. The run may make it a file, or a folder of files.
  const std::filesystem::path& fresh_path() const { return fresh_; }

  /// What this run wrote, and never what an earlier one left. With no pattern, having written nothing is no
  /// failure; with one, a missing file and a stale file each fail with their own message.
  Result<std::vector<ReportFile>> read() const;
  /// The files that fit the pattern, but that this run did not write.
  std::vector<std::string> stale() const;

 private:
  std::filesystem::path root_;
  std::string pattern_;
  std::filesystem::path fresh_;
  store::WriteWatch watch_;
};

}  // namespace holdfast::checks

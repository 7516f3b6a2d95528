#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace holdfast::store {

/// Tells which files below some folders are opened, by any process. Nothing is traced, and no link is
/// followed.
class ReadLog {
 public:
  using Skips = std::function<bool(const std::filesystem::path& folder)>;

  /// `own` is holdfast's. Where the system will not watch, access times still tell about that one.
  ReadLog(const std::filesystem::path& own, const std::vector<std::filesystem::path>& others, Skips skips);
  ~ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;

  /// What is opened during `work`, by absolute path. A folder's ends in a slash.
  std::set<std::string> during(const std::function<void()>& work);
  /// Inside that work: what has been opened so far, which during() then leaves out.
  std::set<std::string> take();
  /// Why some of that may be missing; empty if nothing is.
  std::string obstacle() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace holdfast::store

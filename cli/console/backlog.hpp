#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "engine/store/files.hpp"

namespace holdfast::cli {

/// Prints in order, on a thread of its own. What a slow reader has yet to take waits in a temporary file, so
/// that the reader never holds up the command whose output it is.
class Backlog {
 public:
  using Printer = void (*)(std::string_view);

  ~Backlog() { finish(); }

  void add(Printer print, std::string_view bytes);
  /// Returns once all is printed or, after an interrupt, dropped.
  void finish();

 private:
  struct Piece {
    Printer print;
    std::uint64_t offset;
    std::size_t size;
  };
  void print_all();

  std::optional<store::PendingFile> file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Piece> pieces_;
  bool finishing_ = false;
  std::thread printer_;
};

}  // namespace holdfast::cli

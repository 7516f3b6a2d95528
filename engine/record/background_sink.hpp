#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/process/runner.hpp"

namespace holdfast::checks::record {

/// Passes bytes to a sink, in order and in large batches, on a thread of its own. It holds a few batches at
/// most, and starts no thread for less than one.
class BackgroundSink {
 public:
  explicit BackgroundSink(process::Sink sink) : sink_(std::move(sink)) {}
  /// Drops what the sink has not been given yet.
  ~BackgroundSink();
  BackgroundSink(const BackgroundSink&) = delete;
  BackgroundSink& operator=(const BackgroundSink&) = delete;

  // These two throw what the sink has thrown.
  void write(std::string_view bytes);
  /// Returns once the sink has taken everything.
  void drain();

 private:
  void wait_for_fewer_than(std::size_t batches, std::unique_lock<std::mutex>& lock);
  void carry();

  process::Sink sink_;
  std::string filling_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> full_;  ///< the first stays here while the sink has it
  std::vector<std::string> spare_;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace holdfast::checks::record

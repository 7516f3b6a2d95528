#include "engine/record/background_sink.hpp"

namespace holdfast::checks::record {

BackgroundSink::~BackgroundSink() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundSink::write(std::string_view bytes) {
  constexpr std::size_t batch_size = std::size_t{512} << 10;
  // Enough to go on with while the other thread waits for a CPU.
  constexpr std::size_t most_batches = 8;
  if (filling_.append(bytes).size() < batch_size) return;
  if (!thread_.joinable()) thread_ = std::thread(&BackgroundSink::carry, this);
  std::unique_lock lock(mutex_);
  wait_for_fewer_than(most_batches, lock);
  full_.emplace_back().swap(filling_);
  if (!spare_.empty()) {
    filling_.swap(spare_.back());
    spare_.pop_back();
  }
  lock.unlock();
  changed_.notify_all();
}

void BackgroundSink::drain() {
  std::unique_lock lock(mutex_);
  wait_for_fewer_than(1, lock);
  lock.unlock();
  sink_(filling_);
  filling_.clear();
}

void BackgroundSink::wait_for_fewer_than(std::size_t batches, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return failure_ || full_.size() < batches; });
  if (failure_) std::rethrow_exception(failure_);
}

void BackgroundSink::carry() {
  for (std::unique_lock lock(mutex_); !failure_; changed_.notify_all()) {
    changed_.wait(lock, [this] { return stopping_ || !full_.empty(); });
    if (stopping_) return;
    std::string& batch = full_.front();
    std::exception_ptr failure;
    lock.unlock();
    try {
      sink_(batch);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    spare_.emplace_back(std::move(batch)).clear();
    full_.pop_front();
  }
}

}  // namespace holdfast::checks::record

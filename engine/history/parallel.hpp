#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace holdfast::history {

/// Calls `work` with each index below `count`, on up to eight cores.
void for_each_index(std::size_t count, const auto& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U) - 1);
  for (auto& helper : helpers) helper = std::async(std::launch::async, take_turns);
  take_turns();
  for (auto& helper : helpers) helper.get();
}

}  // namespace holdfast::history

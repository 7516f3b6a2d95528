#pragma once

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace holdfast {

/// Lines below this count take less time than a run of most benchmarks, and threads would disturb those that
/// run at the same moment.
inline constexpr std::size_t many_lines = 50'000;

/// Calls `work(begin, end)` for ranges that together cover `count` lines: one range or, with `many_lines`,
/// one on each of a few cores.
void in_parts(std::size_t count, const auto& work) {
  const std::size_t parts = count < many_lines ? 1 : std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
  std::vector<std::future<void>> others;
  for (std::size_t part = 1; part < parts; ++part)
    others.push_back(std::async(std::launch::async, work, count * part / parts, count * (part + 1) / parts));
  work(std::size_t{0}, count / parts);
  for (auto& other : others) other.get();
}

}  // namespace holdfast

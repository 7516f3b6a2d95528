#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/record/normalise/builtin.hpp"

namespace holdfast::normalise {
namespace {

/// Small enough to stay in the processor's cache while every normaliser sweeps it.
constexpr std::size_t block_size = std::size_t{64} << 10;
/// Sorting needs a few bytes for each line, however short.
constexpr std::size_t unordered_line_limit = 10'000'000;

}  // namespace

Stream::Stream(const Set& set, Surroundings surroundings, Sink sink)
    : surroundings_(std::move(surroundings)), sink_(std::move(sink)) {
  for (const auto& each : set) {
    steps_.push_back({each.name, *pass_of(each)});
    unordered_ = unordered_ || !steps_.back().pass;
  }
}

void Stream::emit(std::string_view bytes) {
  if (!unordered_) return sink_(bytes);
  unsorted_lines_ += static_cast<std::size_t>(std::ranges::count(bytes, '\n'));
  if (unsorted_.size() + bytes.size() > unordered_limit || unsorted_lines_ > unordered_line_limit) {
    throw Error(
        fmt::format("line order can be ignored in at most {} MiB and {} million lines of output; "
                    "drop some lines, or sort them in the command",
                    unordered_limit >> 20, unordered_line_limit / 1'000'000));
  }
  unsorted_ += bytes;
}

void Stream::rewrite(std::string_view lines) {
  std::size_t spare = 0;
  for (auto& step : steps_) {
    if (!step.pass) continue;
    Block block(lines, buffers_.at(spare), times_);
    step.pass(block, surroundings_);
    if (!block.finish()) continue;
    step.applied = true;
    lines = buffers_.at(spare);
    spare = 1 - spare;
  }
  emit(lines);
}

void Stream::extend(std::string_view bytes, bool ends) {
  overlong_ = overlong_ || partial_.size() + bytes.size() > line_limit;
  partial_ += bytes;
  if (!overlong_ && !ends) return;
  overlong_ ? emit(partial_) : rewrite(partial_);
  partial_.clear();
  if (ends) overlong_ = false;
}

void Stream::take(std::string_view bytes) {
  const auto first_end = bytes.find('\n');
  if (first_end == std::string_view::npos) return extend(bytes, false);
  if (overlong_ || !partial_.empty()) {
    extend(bytes.substr(0, first_end + 1), true);
    bytes.remove_prefix(first_end + 1);
  }
  const std::size_t whole = bytes.rfind('\n') + 1;
  rewrite(bytes.substr(0, whole));
  partial_ = bytes.substr(whole);
}

void Stream::write(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += block_size) take(bytes.substr(at, block_size));
}

void Stream::end_line() {
  extend("", true);
  if (!unsorted_.empty() && !unsorted_.ends_with('\n')) unsorted_ += '\n';
}

void Stream::finish() {
  extend("", true);
  if (!unordered_) return;
  const bool changed = sort_lines(unsorted_, sink_);
  for (auto& step : steps_) {
    if (!step.pass) step.applied = changed;
  }
}

std::vector<std::string> Stream::applied() const {
  std::vector<std::string> names;
  for (const auto& step : steps_) {
    if (step.applied && std::ranges::count(names, step.name) == 0) names.push_back(step.name);
  }
  return names;
}

std::string text(std::string_view raw, const Surroundings& surroundings, const Set& set) {
  std::string result;
  Stream stream(set, surroundings, [&](std::string_view bytes) { result += bytes; });
  stream.write(raw);
  stream.finish();
  return result;
}

}  // namespace holdfast::normalise

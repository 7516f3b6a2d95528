#include <algorithm>
#include <future>
#include <utility>

#include <fmt/format.h>

#include "engine/record/normalise/builtin.hpp"

namespace holdfast::normalise {
namespace {

/// Small enough to stay in the processor's cache while every normaliser sweeps it.
constexpr std::size_t block_size = std::size_t{64} << 10;
/// Less than this is not worth a second thread.
constexpr std::size_t least_shared = std::size_t{256} << 10;
/// Sorting needs a few bytes for each line, however short.
constexpr std::size_t unordered_line_limit = 10'000'000;

}  // namespace

struct Stream::State {
  struct Step {
    std::string name;
    Pass pass;
    bool applied = false;
  };

  Surroundings surroundings;
  Sink sink;
  std::vector<Step> steps{};
  bool unordered = false;

  std::string partial{};  ///< the line that has begun
  bool overlong = false;  ///< that line has passed the limit, and is going through as it is
  std::array<std::string, 2> buffers{};
  std::string unsorted{};
  std::size_t unsorted_lines = 0;
  std::unique_ptr<State> helper{};  ///< has the same steps, and leaves what it makes in `helped`
  std::string helped{};
  std::vector<Times> times{};

  void emit(std::string_view bytes) {
    if (!unordered) return sink(bytes);
    unsorted_lines += static_cast<std::size_t>(std::ranges::count(bytes, '\n'));
    if (unsorted.size() + bytes.size() > unordered_limit || unsorted_lines > unordered_line_limit) {
      throw Error(
          fmt::format("line order can be ignored in at most {} MiB and {} million lines of output; "
                      "drop some lines, or sort them in the command",
                      unordered_limit >> 20, unordered_line_limit / 1'000'000));
    }
    unsorted += bytes;
  }

  void rewrite(std::string_view lines) {
    std::size_t spare = 0;
    for (auto& step : steps) {
      if (!step.pass) continue;
      Block block(lines, buffers.at(spare), times);
      step.pass(block, surroundings);
      if (!block.finish()) continue;
      step.applied = true;
      lines = buffers.at(spare);
      spare = 1 - spare;
    }
    emit(lines);
  }

  /// Takes more of the line that has begun; `ends` if that is all of it.
  void extend(std::string_view bytes, bool ends) {
    overlong = overlong || partial.size() + bytes.size() > line_limit;
    partial += bytes;
    if (!overlong && !ends) return;
    overlong ? emit(partial) : rewrite(partial);
    partial.clear();
    if (ends) overlong = false;
  }

  void take(std::string_view bytes) {
    const auto first_end = bytes.find('\n');
    if (first_end == std::string_view::npos) return extend(bytes, false);
    if (overlong || !partial.empty()) {
      extend(bytes.substr(0, first_end + 1), true);
      bytes.remove_prefix(first_end + 1);
    }
    const std::size_t whole = bytes.rfind('\n') + 1;
    rewrite(bytes.substr(0, whole));
    partial = bytes.substr(whole);
  }

  void take_blocks(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += block_size) take(bytes.substr(at, block_size));
  }

  /// No normaliser looks beyond a line, so the whole lines of the second half can go to another thread.
  void take_in_halves(std::string_view bytes) {
    const std::size_t begin = bytes.find('\n', bytes.size() / 2) + 1;
    if (begin == 0) return take_blocks(bytes);
    const std::size_t end = bytes.rfind('\n') + 1;
    if (!helper) {
      helper = std::make_unique<State>(State{.surroundings = surroundings,
                                             .sink = [this](std::string_view made) { helped += made; },
                                             .steps = steps});
    }
    helped.clear();
    auto second =
        std::async(std::launch::async, [&] { helper->take_blocks(bytes.substr(begin, end - begin)); });
    take_blocks(bytes.substr(0, begin));
    second.get();
    for (std::size_t at = 0; at < steps.size(); ++at) steps[at].applied |= helper->steps[at].applied;
    // Once there is no room for more, the helper's list is left to fill, which stops it reading times too.
    if (times.size() < times_limit) {
      for (const Times each : std::exchange(helper->times, {})) add_times(times, each);
    }
    emit(helped);
    take_blocks(bytes.substr(end));
  }
};

Stream::Stream(const Set& set, Surroundings surroundings, Sink sink)
    : state_(
          std::make_unique<State>(State{.surroundings = std::move(surroundings), .sink = std::move(sink)})) {
  for (const auto& each : set) {
    state_->steps.push_back({each.name, *pass_of(each)});
    state_->unordered = state_->unordered || !state_->steps.back().pass;
  }
}

Stream::~Stream() = default;

void Stream::write(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += line_limit) {
    const auto piece = bytes.substr(at, line_limit);
    piece.size() < least_shared ? state_->take_blocks(piece) : state_->take_in_halves(piece);
  }
}

void Stream::end_line() {
  state_->extend("", true);
  if (!state_->unsorted.empty() && !state_->unsorted.ends_with('\n')) state_->unsorted += '\n';
}

void Stream::finish() {
  state_->extend("", true);
  if (!state_->unordered) return;
  const bool changed = sort_lines(state_->unsorted, state_->sink);
  for (auto& step : state_->steps) {
    if (!step.pass) step.applied = changed;
  }
}

std::vector<std::string> Stream::applied() const {
  std::vector<std::string> names;
  for (const auto& step : state_->steps) {
    if (step.applied && std::ranges::count(names, step.name) == 0) names.push_back(step.name);
  }
  return names;
}

const std::vector<Times>& Stream::times() const { return state_->times; }

std::string text(std::string_view raw, const Surroundings& surroundings, const Set& set) {
  std::string result;
  Stream stream(set, surroundings, [&](std::string_view bytes) { result += bytes; });
  stream.write(raw);
  stream.finish();
  return result;
}

}  // namespace holdfast::normalise

#pragma once
// Takes out of a program's output what differs between two healthy runs, and nothing else.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/result.hpp>
#include <holdfast/normalise/choices.hpp>

namespace holdfast::normalise {

/// A longer line is passed on as it is, so that memory stays bounded.
inline constexpr std::size_t line_limit = std::size_t{2} << 20;
/// The most output whose line order can be ignored, since that means sorting it in memory.
inline constexpr std::size_t unordered_limit = std::size_t{256} << 20;

inline constexpr std::string_view drop_name = "drop";
inline constexpr std::string_view unordered_name = "unordered";

/// Applied in order.
using Set = std::vector<Normaliser>;

/// The newest version of each built-in normaliser, as changed by `choices`.
Set choose(const Choices& choices = {});
/// Only the `drop` and `unordered` of `choices`.
Set line_filters(const Choices& choices);
/// Succeeds if this release can apply all of `set`.
Result<Set> supported(Set set);

/// Absolute folders that differ from one machine to the next. Any may be empty.
struct Surroundings {
  std::string work_dir{};
  std::string repository{};  ///< its root, where that is above `work_dir`
  std::string temp_dir{};    ///< TMPDIR; the usual places are known anyway
};

/// Times in a row that were masked, and fall in one minute.
struct Times {
  std::int64_t minute = 0;  ///< since 1970, in UTC if they gave their zone
  std::uint64_t count = 0;
};
/// The most of those that are kept of one output.
inline constexpr std::size_t times_limit = 20'000;

class Block;
using Pass = std::function<void(Block&, const Surroundings&)>;

/// Normalises output of any size in bounded memory. The result does not depend on how it is cut into pieces.
class Stream {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// Throws an Error unless the set is supported().
  Stream(const Set& set, Surroundings surroundings, Sink sink);

  /// Throws an Error past `unordered_limit`.
  void write(std::string_view bytes);
  /// What comes next starts a line of its own, as stderr does after stdout.
  void end_line();
  void finish();

  /// The names of those that changed something, in the set's order.
  std::vector<std::string> applied() const;
  /// The times with a date that were masked, in order; at most `times_limit` entries.
  const std::vector<Times>& times() const { return times_; }

 private:
  struct Step {
    std::string name;
    Pass pass;
    bool applied = false;
  };

  void take(std::string_view bytes);
  /// Takes more of the line that has begun; `ends` if that is all of it.
  void extend(std::string_view bytes, bool ends);
  void rewrite(std::string_view lines);
  void emit(std::string_view bytes);

  Surroundings surroundings_;
  Sink sink_;
  std::vector<Step> steps_;
  bool unordered_ = false;
  std::string partial_;    ///< the line that has begun
  bool overlong_ = false;  ///< that line has passed the limit, and is going through as it is
  std::array<std::string, 2> buffers_;
  std::string unsorted_;
  std::size_t unsorted_lines_ = 0;
  std::vector<Times> times_;
};

/// A whole text at once, such as a failure message or a short log.
std::string text(std::string_view raw, const Surroundings& surroundings = {}, const Set& set = choose());

}  // namespace holdfast::normalise

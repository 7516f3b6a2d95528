#pragma once
// Output whose lines may come in any order.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace holdfast::normalise {

/// Passes on the lines of `text` sorted by their bytes, each with a line end, and without the marks that only
/// say how far a run has got: CTest's `3/6`, Ninja's `[3/6]`, pytest's `[ 50%]`. True if that changed it.
bool sort_lines(std::string_view text, const std::function<void(std::string_view)>& sink);

/// Equal for two texts that sort_lines() would make equal, in constant memory. Good for a hint, not a
/// verdict.
class LineBag {
 public:
  void write(std::string_view bytes);
  std::uint64_t finish();

 private:
  void add(std::string_view line);

  std::string partial_;
  std::uint64_t sum_ = 0;
};

}  // namespace holdfast::normalise

#pragma once
// Output whose lines may come in any order.

#include <functional>
#include <string_view>

namespace holdfast::normalise {

/// Passes on the lines of `text` sorted by their bytes, each with a line end, and without the marks that only
/// say how far a run has got: CTest's `3/6`, Ninja's `[3/6]`, pytest's `[ 50%]`. True if that changed it.
bool sort_lines(std::string_view text, const std::function<void(std::string_view)>& sink);

}  // namespace holdfast::normalise

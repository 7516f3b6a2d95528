#pragma once
// What differs from run to run without being a measurement: dates, clock times and memory addresses.

#include <string>
#include <string_view>

namespace holdfast::numbers {

constexpr char hidden_mark = '\x03';

/// `text` with each byte of those replaced by hidden_mark. An elapsed time such as 1:02.50 stays.
std::string hide_moments(std::string_view text);

}  // namespace holdfast::numbers

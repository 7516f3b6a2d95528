#pragma once
// A profile's costs in words, for findings and for pages alike.

#include <string>
#include <string_view>

namespace holdfast::report {

/// "1.2 → 2.45 ms", "310k → 1.24M instructions", "0 → 12%". `unit` is a Profile's.
std::string cost_change(double base, double head, std::string_view unit);
/// Three digits: "0.5", "12", "310k", "1.24M".
std::string short_count(double count);

}  // namespace holdfast::report

#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::report {

/// Masks the known secrets in all its text. Every report passes through this before it is shown or stored.
void mask_secrets(Report& report);

/// The form that schemas/report.schema.json describes.
std::string to_json(const Report& report);
Result<Report> from_json(std::string_view text);

/// None, since holdfast sets no limit to what it writes, and must open all that it wrote.
inline constexpr std::uint64_t json_size_limit = std::numeric_limits<std::uint64_t>::max();

}  // namespace holdfast::report

#pragma once

#include <cstdint>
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

/// Far above any input of a run, since a report joins many. It is there to stop at an endless stream.
inline constexpr std::uint64_t json_size_limit = std::uint64_t{2} << 30;

}  // namespace holdfast::report

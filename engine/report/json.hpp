#pragma once

#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::report {

/// The form that schemas/report.schema.json describes.
std::string to_json(const Report& report);
Result<Report> from_json(std::string_view text);

}  // namespace holdfast::report

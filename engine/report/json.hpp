#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::report {

/// Masks the known secrets in all its text. Every report passes through this before it is shown or stored.
void mask_secrets(Report& report);

/// The form that schemas/report.schema.json describes.
std::string to_json(const Report& report);
/// The same text in pieces, none of which ends inside a string.
void write_json(const Report& report, const std::function<void(std::string_view)>& sink);

Result<Report> from_json(std::string_view text);
/// Needs little more memory than the Report itself.
Result<Report> from_json(std::streambuf& text);

}  // namespace holdfast::report

#pragma once
// The functions behind formats(), one file each.

#include <string>

#include <holdfast/report/model.hpp>

namespace holdfast::writers {

std::string to_junit(const report::Report& report);
std::string to_sarif(const report::Report& report);
std::string to_markdown(const report::Report& report);
std::string to_html(const report::Report& report);
std::string to_codequality(const report::Report& report);
std::string to_metrics(const report::Report& report);

}  // namespace holdfast::writers

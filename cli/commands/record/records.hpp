#pragma once
// What record, verify, list and show share.

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/console/echo.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/stored/stored.hpp"

namespace holdfast::cli {

Option records_folder_option();
/// --cwd, or else the current folder.
std::filesystem::path records_folder(const Arguments& arguments);

/// A command as one line in which every character shows, so that none can hide another.
std::string visible_command(const std::vector<std::string>& argv);
/// A record's facts as aligned lines, and a warning if its tree was dirty.
std::string record_summary(const checks::record::Stored& stored);

}  // namespace holdfast::cli

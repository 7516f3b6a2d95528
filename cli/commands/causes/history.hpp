#pragma once

#include <optional>

#include "cli/command.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/history/archive.hpp"

namespace holdfast::cli {

struct OpenHistory {
  std::optional<gate::Project> project;
  history::Settings settings;
  history::Archive archive;
};

int show_history(const Arguments& arguments, const OpenHistory& open);
/// On stderr.
void warn(std::string_view message);

}  // namespace holdfast::cli

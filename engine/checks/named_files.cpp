#include "engine/checks/context.hpp"
#include "engine/process/system.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {

std::vector<std::filesystem::path> files_named_by(const process::Command& command) {
  static const Regex word(R"re("([^"]*)"|'([^']*)'|([^\s;|&<>()'"=]+))re");
  std::vector<std::filesystem::path> files;
  const auto take = [&](std::string_view name) {
    std::error_code ignored;
    const auto program =
        process::locate({.argv = {std::string(name)}, .cwd = command.cwd, .env = command.env});
    for (const auto& path : {command.cwd / name, command.cwd / (program ? *program : "")}) {
      if (!std::filesystem::is_regular_file(path, ignored)) continue;
      files.push_back(path.lexically_normal());
      return true;
    }
    return false;
  };
  for (const auto& argument : command.argv) {
    if (take(argument)) continue;
    for (const auto& match : word.find_all(argument))
      take(match[1].empty() ? match[2].empty() ? match[3] : match[2] : match[1]);
  }
  return files;
}

}  // namespace holdfast::checks

#include "engine/base/text.hpp"
#include "engine/checks/trees.hpp"
#include "engine/process/system.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {
namespace {

bool is_inside(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::error_code ignored;
  return !folder.empty() && !file.lexically_relative(std::filesystem::weakly_canonical(folder, ignored))
                                 .native()
                                 .starts_with("..");
}

std::string variable_of(const process::Command& command, const std::string& name) {
  const auto own = command.env.find(name);
  return own != command.env.end() ? own->second : process::environment_value(name).value_or("");
}

/// As a shell would see it, so that $GITHUB_WORKSPACE shows where it leads. Only for looking at, never for
/// running.
process::Command with_variables_filled_in(process::Command command) {
  static const Regex variable(R"(\$\{?(\w+)\}?)");
  for (auto& word : command.argv) {
    std::string filled;
    std::size_t done = 0;
    for (const auto& match : variable.find_all(word)) {
      const auto at = static_cast<std::size_t>(match[0].data() - word.data());
      const std::string value = variable_of(command, std::string(match[1]));
      filled.append(word, done, at - done).append(value.empty() ? match[0] : value);
      done = at + match[0].size();
    }
    word.replace(0, done, filled);
  }
  return command;
}

/// Where it changes to, and where it looks for code.
std::vector<std::string> folders_searched_by(const process::Command& command) {
  static const Regex change(R"re((?:^|[\s;&(])cd\s+(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+)))re");
  std::vector<std::string> folders;
  for (const auto& word : command.argv) {
    for (const auto& match : change.find_all(word))
      folders.push_back(std::string(match[1]).append(match[2]).append(match[3]));
  }
  for (const char* name :
       {"CLASSPATH", "LD_LIBRARY_PATH", "NODE_PATH", "PERL5LIB", "PYTHONPATH", "RUBYLIB"}) {
    const std::string list = variable_of(command, name);
    for (const auto folder : split(list, ':')) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace

std::optional<std::string> borrowed_path(const CheckConfig& common, const Context& context,
                                         const Tree& base) {
  const auto head_top = context.tree.commit.empty() ? context.top : context.tree.root;
  const process::Command command = with_variables_filled_in(command_for(common, base));
  for (const auto& folder : folders_searched_by(command)) {
    std::error_code ignored;
    const auto real = std::filesystem::canonical(command.cwd / folder, ignored);
    if (real.empty() || is_inside(real, base.root) || !is_inside(real, context.tree.root)) continue;
    // One that the base lacks, such as a folder of dependencies, is meant to be shared.
    const auto relative = real.lexically_relative(context.tree.root);
    if (std::filesystem::is_directory(base.root / relative, ignored)) return "folder " + relative.string();
  }
  bool runs_its_own = false;
  for (const auto& file : files_named_by(command)) {
    std::error_code ignored;
    const auto real = std::filesystem::canonical(file, ignored);
    const bool executable = (std::filesystem::status(real, ignored).permissions() &
                             std::filesystem::perms::owner_exec) != std::filesystem::perms::none;
    if (is_inside(real, base.root)) {
      runs_its_own = true;
    } else if (is_inside(real, head_top) && (executable || !runs_its_own)) {
      // Data that the base's own program is given may well be shared.
      return real.lexically_relative(head_top);
    }
  }
  return std::nullopt;
}

}  // namespace holdfast::checks

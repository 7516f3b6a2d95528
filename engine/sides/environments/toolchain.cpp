#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/sides/environments/environments.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::sides {
namespace {

/// Every variable but those that only tell one job or terminal from the next. Those count too if `setup`
/// names them.
std::map<std::string, std::string> variables_of_build(const checks::CheckConfig& common) {
  static const Regex incidental(
      "^(?:(?:ACTIONS|CI|GITHUB|GITLAB|HOLDFAST|RUNNER|SSH|TMUX|XDG_SESSION)(?:_.*)?|_|COLUMNS|HOSTNAME|"
      "INVOCATION_ID|JOURNAL_STREAM|LINES|OLDPWD|PWD|SHLVL|SYSTEMD_EXEC_PID|TERM|WINDOWID)$");
  std::string script = join(common.setup, " ");
  for (const auto& [name, value] : common.env) script += value;
  auto variables = common.env;
  for (const auto& [name, value] : process::environment()) {
    if (!incidental.found_in(name) || contains(script, "$" + name) || contains(script, "${" + name))
      variables.emplace(name, value);
  }
  return variables;
}

/// Installers write their small launchers again each time, so those go by their content.
std::string version_of(const std::filesystem::path& file) {
  constexpr std::uintmax_t small = 4096;
  std::error_code unreadable;
  const auto size = std::filesystem::file_size(file, unreadable);
  if (unreadable) return "";
  try {
    if (size <= small) return store::read_file(file, small);
  } catch (const Error&) {
    // A program may be executable without being readable.
  }
  return fmt::format("{} {}", size,
                     std::filesystem::last_write_time(file, unreadable).time_since_epoch().count());
}

}  // namespace

std::string build_conditions(const UserTree& user, const checks::CheckConfig& common) {
  namespace fs = std::filesystem;
  digest::Sha256 sum;
  sum.update(shell_join(common.setup) + '\n' +
             (user.tree.root / common.setup_cwd.value_or(common.cwd)).lexically_normal().string());
  auto variables = variables_of_build(common);
  process::Command named = checks::command_for(common, user.tree);
  named.argv = common.setup;
  for (const auto& [name, value] : variables) {
    sum.update(shell_join({"", name, value}));
    if (value.starts_with('/') && !contains(value, ":") && fs::path(value).parent_path().filename() == "bin")
      named.argv.push_back(value);
  }

  // A compiler's own programs, headers and libraries come in packages.
  std::set<fs::path> files{"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/lib/apk/db/installed"};
  std::error_code ignored;
  for (const auto& file : checks::files_named_by(named)) {
    if (store::is_program(file) && !store::is_inside(file, user.top())) files.insert(file);
  }
  for (const auto name : split(variables["PATH"], ':')) {
    const fs::path folder = fs::canonical(name, ignored);
    if (!name.starts_with('/') || store::is_inside(folder, user.top())) continue;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      if (store::is_program(entry)) files.insert(entry);
    }
  }
  for (const auto& file : files) sum.update(file.native() + '\0' + version_of(file) + '\0');
  return sum.finish();
}

}  // namespace holdfast::sides

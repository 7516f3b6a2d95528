#include "engine/checks/context.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/command_line.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {
namespace {

constexpr std::uint64_t seed_count = 99999;

/// Replaces $NAME and ${NAME} for the given variables, and leaves every other dollar sign alone.
std::string expand(std::string_view text, const std::map<std::string, std::string>& variables) {
  static const Regex reference(R"(\$(?:(\w+)|\{(\w+)\}))");
  std::string result;
  const char* done = text.data();
  for (const auto& match : reference.find_all(text)) {
    const auto variable = variables.find(std::string(match[1]).append(match[2]));
    if (variable == variables.end()) continue;
    result.append(done, match[0].data()).append(variable->second);
    done = match[0].data() + match[0].size();
  }
  return result.append(done, text.data() + text.size());
}

/// Lists the checks that a process runs inside, so that none starts itself without end.
constexpr const char* enclosing_checks = "HOLDFAST_WITHIN";

std::string mark_of(const CheckConfig& common, const Tree& tree) {
  return fmt::format("[{:016x}]",
                     std::hash<std::string>{}(shell_join({tree.root, common.place.file, common.name})));
}

}  // namespace

Context Context::with(process::Runner& other_runner) const {
  return {other_runner, progress, sides,     tree,   seed,   shard,  today,
          top,          owner,    reference, origin, policy, choices};
}

Result<std::unique_ptr<TwoSides>> Context::two_sides(const CheckConfig& common,
                                                     const std::vector<std::string>& overlay) const {
  Reference other = reference;
  for (const auto& path : overlay) {
    if (std::ranges::count(other.overlay, path) == 0) other.overlay.push_back(path);
  }
  return sides.pair(tree, other, common);
}

std::uint64_t seed_of_run(std::uint64_t seed, int run) {
  // The stride shares no factor with the count, so no seed comes twice until all have been used.
  constexpr std::uint64_t stride = 61802;
  const auto steps = static_cast<std::uint64_t>(run) + seed_count - 1;
  return (seed % seed_count + seed_count - 1 + steps * stride) % seed_count + 1;
}

bool is_running_already(const CheckConfig& common, const Tree& tree) {
  return common.configured &&
         contains(process::environment_value(enclosing_checks).value_or(""), mark_of(common, tree));
}

process::Command command_for(const CheckConfig& common, const Tree& tree,
                             const std::optional<RunVariables>& variables) {
  std::map<std::string, std::string> ours{{"HOLDFAST_TREE", tree.root.string()}};
  if (tree.port != 0) ours["HOLDFAST_PORT"] = std::to_string(tree.port);
  if (variables) {
    ours["HOLDFAST_RUN"] = std::to_string(variables->run);
    ours["HOLDFAST_SEED"] = std::to_string(variables->seed);
    ours["HOLDFAST_REPORT"] = variables->report.string();
  }
  process::Command command{
      .argv = common.run,
      .cwd = common.cwd.empty() ? tree.root : (tree.root / redirected(tree, common.cwd)).lexically_normal(),
      .timeout = common.timeout,
      .unset = tree.unset};
  // A shell reads the variables itself; pasting a path into its script would let the path act as code.
  const auto script = script_index(command.argv);
  const bool is_plain = shell_quote(tree.folder.native()) == tree.folder.native();
  for (std::size_t i = 0; i < command.argv.size(); ++i) {
    std::string& word = command.argv[i];
    if (i != script || is_plain) word = redirected(tree, word);
    if (i != script) word = expand(word, ours);
  }
  for (const auto& [name, value] : common.env)
    command.env[name] = expand(redirected_variable(tree, name, value), ours);
  command.env.insert(tree.env.begin(), tree.env.end());
  if (!tree.redirects.empty()) {
    for (const auto& [name, value] : process::environment()) {
      const bool is_ours = name == "PWD" || ours.contains(name) || std::ranges::count(tree.unset, name) > 0;
      if (auto own = redirected_variable(tree, name, value); own != value && !is_ours)
        command.env.emplace(name, std::move(own));
    }
  }
  for (const auto& [name, folder] : tree.searched_last) {
    std::string& path =
        command.env.try_emplace(name, process::environment_value(name).value_or("")).first->second;
    path += (path.empty() ? "" : ":") + folder;
  }
  // Otherwise a subject that trusts PWD would look in holdfast's own folder, which may be the other tree.
  command.env.emplace("PWD", command.cwd.string());
  command.env.merge(ours);
  if (common.configured)
    command.env[enclosing_checks] =
        process::environment_value(enclosing_checks).value_or("") + mark_of(common, tree);
  return command;
}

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

void learn_secrets(const CheckConfig& common) {
  process::learn_secrets(common.env, common.secrets);
  for (const auto& name : common.secrets)
    process::learn_secrets({{name, process::environment_value(name).value_or("")}}, {name});
}

std::string spelled_key(const CheckConfig& common, std::string_view key) {
  return common.configured ? fmt::format("`{}`", key) : "--" + replace_all(key, "_", "-");
}

std::string holdfast_command(const CheckConfig& common, std::string_view command) {
  const std::string& file = common.config_file;
  return fmt::format(
      "holdfast {} {}{}", command,
      file.empty() ? "" : fmt::format("--config{}{} ", file.starts_with('-') ? '=' : ' ', shell_quote(file)),
      shell_quote(common.name));
}

report::Finding with_log(std::string_view text) {
  const auto line_end = std::min(text.find('\n'), text.size());
  return {.message = std::string(text.substr(0, line_end)),
          .detail = std::string(text.substr(std::min(line_end + 1, text.size())))};
}

report::CheckResult untrusted(report::CheckResult result, const report::Rule& rule, std::string_view cause) {
  result.result = "UNTRUSTED";
  result.summary = result.add(rule, with_log(cause)).message;
  return result;
}

report::CheckResult blank_result(const CheckConfig& common, std::string_view kind) {
  return {.name = common.name,
          .kind = std::string(kind),
          .description = common.description,
          .required = common.required,
          .strict = common.strict,
          .command = common.run,
          .place = common.place};
}

report::CheckResult left_to_owner(const CheckConfig& common, std::string_view kind, const Context& context) {
  report::CheckResult result = blank_result(common, kind);
  result.skip();
  result.result = other_shard;
  result.summary = fmt::format("runs in shard {}/{}", context.owner, context.shard.count);
  return result;
}

}  // namespace holdfast::checks

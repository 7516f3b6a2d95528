#include "engine/git/program.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"

namespace holdfast::git {
namespace {

constexpr std::uint64_t program_output_limit = std::uint64_t{1} << 30;

std::string complaint(const process::Captured& result, const std::filesystem::path& folder) {
  if (contains(result.err, "safe.directory")) {
    return fmt::format(
        "{} belongs to another user; if you trust it, run: git config --global --add "
        "safe.directory {}",
        folder.string(), shell_quote(folder.string()));
  }
  const auto lines = split_lines(trim(result.err));
  if (result.outcome.ending != process::Ending::exited || lines.empty())
    return "git: " + result.outcome.describe();
  const auto cause =
      std::ranges::find_if(lines, [](auto line) { return starts_with_any(line, "fatal: ", "error: "); });
  return "git: " + std::string(trim(cause == lines.end() ? lines.back() : cause->substr(7)));
}

}  // namespace

std::vector<std::string> hook_variables() {
  return {
      "GIT_DIR",    "GIT_WORK_TREE",          "GIT_INDEX_FILE", "GIT_COMMON_DIR",   "GIT_OBJECT_DIRECTORY",
      "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_LITERAL_PATHSPECS"};
}

Program Program::with(const std::string& name, const std::string& value) const {
  Program copy = *this;
  copy.env_[name] = value;
  return copy;
}

Program Program::within(Seconds time) const {
  Program copy = *this;
  copy.timeout_ = time;
  return copy;
}

process::Captured Program::capture(const Words& arguments, std::string_view input) const {
  // A split index would leave its shared part in the user's repository, wherever the index itself goes.
  process::Command command{.argv = {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"},
                           .cwd = folder_,
                           .env = env_,
                           .timeout = timeout_,
                           .output_limit = program_output_limit,
                           .unset = hook_variables(),
                           .input = std::string(input)};
  command.env.insert({{"GIT_CEILING_DIRECTORIES", folder_.parent_path().string()},
                      {"GIT_OPTIONAL_LOCKS", "0"},
                      {"GIT_TERMINAL_PROMPT", "0"},
                      {"GCM_INTERACTIVE", "never"},
                      {"SSH_ASKPASS", "false"},
                      {"SSH_ASKPASS_REQUIRE", "force"},
                      {"LC_ALL", "C"}});
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());

  process::SystemRunner runner;
  return process::capture(runner, command);
}

Result<std::string> Program::run(const Words& arguments, std::string_view input) const {
  if (!process::find_program("git")) return Failure{"this needs the git program, which is not on PATH"};
  auto result = capture(arguments, input);
  if (!result.outcome.succeeded()) return Failure{complaint(result, folder_)};
  return std::move(result.out);
}

Result<std::string> Program::line(const Words& arguments) const {
  auto out = run(arguments);
  if (out && out->ends_with('\n')) out->pop_back();
  return out;
}

Result<Program::Words> Program::items(const Words& arguments, char terminator) const {
  const auto out = run(arguments);
  if (!out) return Failure{out.error()};
  Words found;
  for (const auto item : split(*out, terminator)) {
    if (!item.empty()) found.emplace_back(item);
  }
  return found;
}

void Program::must(const Words& arguments, std::string_view input) const {
  if (const auto out = run(arguments, input); !out) throw Error(out.error());
}

Result<std::string> Program::resolve(const std::string& revision) const {
  return line({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
}

std::filesystem::path Program::internal_path(const std::string& name) const {
  return (folder_ / *line({"rev-parse", "--git-path", name})).lexically_normal();
}

}  // namespace holdfast::git

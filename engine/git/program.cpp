#include "engine/git/program.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"

namespace holdfast::git {
namespace {

constexpr std::uint64_t program_output_limit = std::uint64_t{1} << 30;

/// Inside a hook these are set, and would aim every command at the user's own index and refs.
Program::Words without_inherited_repository(const std::map<std::string, std::string>& wanted) {
  Program::Words words;
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                           "GIT_OBJECT_DIRECTORY", "GIT_LITERAL_PATHSPECS"}) {
    if (wanted.contains(name) || !process::environment_value(name)) continue;
    if (words.empty()) words.emplace_back("env");
    words.insert(words.end(), {"-u", name});
  }
  return words;
}

std::string complaint(const process::Captured& result, const std::filesystem::path& folder) {
  if (contains(result.err, "safe.directory")) {
    return fmt::format(
        "{} belongs to another user; if you trust it, run: git config --global --add "
        "safe.directory {}",
        folder.string(), shell_quote(folder.string()));
  }
  if (result.outcome.ending != process::Ending::exited) return "git: " + result.outcome.describe();
  const auto lines = split_lines(trim(result.err));
  if (lines.empty()) return "git: " + result.outcome.describe();
  const auto cause = std::ranges::find_if(lines, [](std::string_view line) {
    return line.starts_with("fatal: ") || line.starts_with("error: ");
  });
  return "git: " + std::string(trim(cause == lines.end() ? lines.back() : cause->substr(7)));
}

}  // namespace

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
  process::Command command{.argv = without_inherited_repository(env_),
                           .cwd = folder_,
                           .env = env_,
                           .timeout = timeout_,
                           .output_limit = program_output_limit};
  command.env.insert({{"GIT_CEILING_DIRECTORIES", folder_.parent_path().string()},
                      {"GIT_OPTIONAL_LOCKS", "0"},
                      {"GIT_TERMINAL_PROMPT", "0"},
                      {"GCM_INTERACTIVE", "never"},
                      {"SSH_ASKPASS", "false"},
                      {"SSH_ASKPASS_REQUIRE", "force"},
                      {"LC_ALL", "C"}});

  // A Runner gives its children no stdin.
  std::optional<store::TemporaryFolder> spool;
  if (!input.empty()) {
    const auto file = spool.emplace(process::scratch_folder()).path() / "input";
    store::write_file(file, input);
    command.argv.insert(command.argv.end(), {"sh", "-c", R"(exec "$@" < "$0")", file.string()});
  }
  // A split index would leave its shared part in the user's repository, wherever the index itself goes.
  command.argv.insert(command.argv.end(),
                      {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"});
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

std::filesystem::path Program::internal_path(const std::string& name) const {
  return (folder_ / *line({"rev-parse", "--git-path", name})).lexically_normal();
}

}  // namespace holdfast::git

#include "cli/session.hpp"

#include <random>

#include <fmt/format.h>

#include <holdfast/checks/subject_files.hpp>
#include <holdfast/gate/execute.hpp>
#include <holdfast/process/interrupt.hpp>

namespace holdfast::cli {
namespace {

namespace fs = std::filesystem;

fs::path existing_folder(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path.empty() ? "." : path, ignored))
    throw Error(fmt::format("there is no folder {}", path.string()));
  return fs::canonical(path.empty() ? "." : path);
}

git::OwnPaths joined(git::OwnPaths paths, const git::OwnPaths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
  std::error_code ignored;
  for (auto& path : paths) path = fs::weakly_canonical(fs::absolute(path), ignored);
  return paths;
}

/// A CI template passes an empty value for an input that was left out.
std::optional<std::string> requested_base(const Arguments& arguments) {
  return arguments.text("base") == "" ? std::nullopt : arguments.text("base");
}

std::uint64_t chosen_seed(const Arguments& arguments) {
  if (const auto seed = arguments.integer("seed", 0, std::numeric_limits<int>::max()))
    return static_cast<std::uint64_t>(*seed);
  return checks::seed_of_run(std::random_device()(), 1);
}

fs::path config_path(const Arguments& arguments) {
  if (const auto given = arguments.text("config")) return *given;
  if (const auto found = gate::find_config(fs::current_path())) return *found;
  throw Error("there is no holdfast.yml in this folder or above it. `holdfast init` writes one");
}

}  // namespace

Session::Session(const Arguments& arguments, const fs::path& root, const git::OwnPaths& own)
    : command_(arguments.command),
      outputs_(arguments),
      own_paths_(joined(outputs_.paths(), own)),
      root_(existing_folder(root)),
      git_(git::describe(root_, own_paths_)),
      trees_(runner_, progress_, root_, requested_base(arguments), git_ && git_->dirty.value_or(true)),
      context_{.runner = runner_,
               .progress = progress_,
               .trees = trees_,
               .tree = {.root = root_},
               .seed = chosen_seed(arguments),
               .today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()),
               .git = git_,
               .own_paths = own_paths_,
               .top = gate::top_of(root_)} {}

checks::Common Session::subject(const std::string& name, const std::vector<std::string>& argv) {
  checks::Common common{.name = name, .place = {"README.md", 1, 1}, .run = argv};
  auto candidates = checks::files_named_by({.argv = argv, .cwd = root_});
  for (const char* readme : {"README.md", "README", "README.rst", "README.txt", "readme.md"})
    candidates.push_back(context_.top / readme);
  for (const auto& path : candidates) {
    const std::string relative = path.lexically_relative(context_.top);
    std::error_code ignored;
    if (relative.starts_with("..") || !fs::is_regular_file(fs::symlink_status(path, ignored))) continue;
    if (trees_.repository() && git_->problem.empty() && !trees_.repository()->tracks(relative)) continue;
    common.place.file = relative;
    break;
  }
  return common;
}

report::Check Session::run(const checks::Check& check, const std::function<report::Check()>& work) {
  return gate::execute(check, context_, trees_, work);
}

report::Report Session::report(std::vector<report::Check> checks) const {
  return {.version = std::string(version()),
          .command = command_,
          .verdict = report::overall_verdict(checks),
          .complete = process::interrupt_signal() == 0,
          .git = git_,
          .machine = process::this_machine(),
          .base = trees_.known_base(),
          .checks = std::move(checks)};
}

int Session::finish(const report::Report& report) {
  progress_.end();
  return outputs_.finish(report);
}

Option config_option() {
  return {.name = "config", .value = "FILE", .help = "the configuration (default: the nearest holdfast.yml)"};
}

gate::Project load_project(const Arguments& arguments) {
  const fs::path config = config_path(arguments);
  return gate::load_project(config,
                            gate::files_on_disk(fs::weakly_canonical(fs::absolute(config).parent_path())));
}

}  // namespace holdfast::cli

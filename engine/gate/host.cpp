#include "engine/gate/host.hpp"

#include <algorithm>
#include <ctime>
#include <random>

#include <fmt/format.h>

#include "engine/gate/project/project.hpp"
#include "engine/process/secrets.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::gate {
namespace {

namespace fs = std::filesystem;

git::OwnPaths resolved(git::OwnPaths paths) {
  std::error_code ignored;
  for (auto& path : paths) path = fs::weakly_canonical(fs::absolute(path), ignored);
  return paths;
}

}  // namespace

fs::path existing_folder(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path.empty() ? "." : path, ignored))
    throw Error(fmt::format("there is no folder {}", path.string()));
  return fs::canonical(path.empty() ? "." : path);
}

Host::Host(const fs::path& root, checks::Progress& progress, const Options& options)
    : own_paths_(resolved(options.own)),
      root_(existing_folder(root)),
      git_(git::describe(root_, own_paths_)),
      sides_(runner_, progress, root_, options.base, git_ && git_->dirty.value_or(true), own_paths_),
      context_{.runner = runner_,
               .progress = progress,
               .sides = sides_,
               .tree = {.root = root_},
               .seed = options.seed ? *options.seed : checks::seed_of_run(std::random_device()(), 1),
               .today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()),
               .top = top_of(root_),
               .origin = {.git = git_, .own_paths = own_paths_, .label = options.label}} {
  if (root_ != context_.top) context_.origin.project = root_.lexically_relative(context_.top);
  process::learn_secrets(process::environment());
}

checks::CheckConfig Host::config_for(const std::string& name, const std::vector<std::string>& argv) {
  checks::CheckConfig common{.name = name, .place = {"README.md", 1, 1}, .run = argv};
  auto candidates = checks::files_named_by({.argv = argv, .cwd = root_});
  for (const char* readme : {"README.md", "README", "README.rst", "README.txt", "readme.md"})
    candidates.push_back(context_.top / readme);
  for (const auto& path : candidates) {
    const std::string relative = path.lexically_relative(context_.top);
    std::error_code ignored;
    if (relative.starts_with("..") || !fs::is_regular_file(fs::symlink_status(path, ignored))) continue;
    if (sides_.repository() && git_->problem.empty() && !sides_.repository()->tracks(relative)) continue;
    common.place.file = relative;
    break;
  }
  return common;
}

report::Report Host::report(const std::string& command, std::vector<report::CheckResult> checks) {
  // Only the history asks this, and it is slow to find out in a large tree.
  const bool has_results = std::ranges::any_of(
      checks, [](const auto& check) { return !check.numbers.empty() || !check.tests.empty(); });
  const bool asks =
      has_results && git_ && git_->dirty == true && git_->problem.empty() && sides_.repository();
  const auto edits = asks ? sides_.repository()->tracked_changes() : Failure{};
  for (auto& check : checks)
    std::tie(check.project, check.label) = std::tie(context_.origin.project, context_.origin.label);
  const auto verdict = report::overall_verdict(checks);
  return {.version = std::string(version()),
          .command = command,
          .verdict = verdict,
          .complete = process::interrupt_signal() == 0,
          .git = git_,
          .machine = process::this_machine(),
          .base = sides_.known_base(),
          .checks = std::move(checks),
          .time = static_cast<std::uint64_t>(std::time(nullptr)),
          .untracked_only = edits && edits->empty()};
}

}  // namespace holdfast::gate

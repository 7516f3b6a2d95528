#include "engine/checks/step/base.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/trees.hpp"

namespace holdfast::checks::step {
namespace {

namespace fs = std::filesystem;

constexpr std::array dependency_folders{"node_modules", ".venv", "venv"};

bool is_below(const fs::path& path, const fs::path& folder) {
  std::error_code ignored;
  return !fs::weakly_canonical(path, ignored)
              .lexically_relative(fs::weakly_canonical(folder, ignored))
              .native()
              .starts_with("..");
}

/// As the packages of a workspace are.
bool links_to_own_code(const fs::path& folder, const fs::path& top) {
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (!entry->path().filename().native().starts_with('@')) entry.disable_recursion_pending();
    if (entry->is_symlink(ignored) && is_below(entry->path(), top) && !is_below(entry->path(), folder))
      return true;
  }
  return false;
}

/// A `setup` that lends the base what is installed for the change; none if there is nothing to lend.
Words lend_dependencies(const fs::path& cwd, const fs::path& top) {
  Words links;
  for (const char* name : dependency_folders) {
    std::error_code ignored;
    if (fs::is_directory(cwd / name, ignored) && !links_to_own_code(cwd / name, top))
      links.push_back(fmt::format("[ -e {0} ] || ln -s {1} {0}", name, shell_quote((cwd / name).native())));
  }
  return links.empty() ? Words{} : process::shell(join(links, "; "));
}

std::string advice_on_setup(const flake::Spec& spec) {
  if (!spec.common.setup.empty()) return "use relative paths, so that each side runs its own code";
  return fmt::format(
      "give {} the command that builds and installs what the tests need, and use relative paths",
      spelled_key(spec.common, "setup"));
}

}  // namespace

bool lists_dependencies(const std::string& path) {
  static const Regex manifest(
      R"((?:^|/)(?:package(?:-lock)?\.json|[\w-]*\.lock|pnpm-lock\.yaml|pyproject\.toml|setup\.(?:py|cfg)|requirements[\w.-]*\.txt)$)");
  return manifest.found_in(path);
}

Result<Tree> prepare_base(const flake::Spec& spec, Context& context, const flake::TestCommand& head,
                          const std::vector<ChangedFile>& changes, Seconds time) {
  CheckConfig common = spec.common;
  const auto changes_dependencies = [](const ChangedFile& file) {
    return lists_dependencies(file.path) && !file.before.empty();
  };
  if (common.setup.empty() && std::ranges::none_of(changes, changes_dependencies))
    common.setup = lend_dependencies(head.cwd(), context.top);
  common.setup_timeout = std::min(common.setup_timeout.value_or(time), time);
  auto base = context.trees.base(common, {});
  if (!base) return base;

  std::optional<std::string> shared = borrowed_path(spec.common, context, *base);
  const auto is_dependency = [&](const char* folder) {
    return contains("/" + shared.value_or(""), fmt::format("/{}/", folder));
  };
  if (std::ranges::any_of(dependency_folders, is_dependency)) shared.reset();
  if (const auto& runner = head.adapter(); runner && runner->is_direct && runner->built_tests) {
    const std::string built = runner->built_tests(runner->words);
    if (!contains(built, "$") && !is_below(base->root / spec.common.cwd / built, base->root)) shared = built;
  }
  if (!shared) return base;
  return Failure{fmt::format("the base would run the change's {}: {}", *shared, advice_on_setup(spec))};
}

std::string flaw_in_base_run(const flake::Spec& spec, const flake::Run& run) {
  static const Regex borrowed(R"((?m)^holdfast: this run used the change's (.*)$)");
  if (run.could_not_start)
    return fmt::format("the tests do not start on the base: {}\n{}", advice_on_setup(spec),
                       run.outcome.describe());
  const auto match = borrowed.find(run.log);
  if (match.empty()) return "";
  return fmt::format(
      "the base's tests import the change's {}: put each side's own code on the path, as with PYTHONPATH=src",
      match[1]);
}

std::string no_results_on_base(const flake::Spec& spec, const flake::Run& run) {
  return fmt::format("the tests do not run on the base ({}){}\n{}", run.outcome.describe(),
                     spec.common.setup.empty() ? ": " + advice_on_setup(spec) : "", log_excerpt(run.log, 10));
}

}  // namespace holdfast::checks::step

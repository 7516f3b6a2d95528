#include "engine/checks/trees.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {
namespace {

/// Two setups are identical if they are the same command, in the same folder, with the same `env`.
std::string setup_key(const CheckConfig& common, const std::filesystem::path& prefix) {
  std::vector<std::string> words = common.setup;
  words.push_back((prefix / common.cwd).lexically_normal().string());
  for (const auto& [name, value] : common.env) words.push_back(fmt::format("{}={}", name, value));
  return digest::sha256(shell_join(words));
}

/// What a build inherits: every variable but those that only tell one job or terminal from the next. Those
/// count too if `setup` names them.
std::string inherited_key(const CheckConfig& common) {
  static const Regex incidental(
      "^(?:(?:ACTIONS|CI|GITHUB|GITLAB|HOLDFAST|RUNNER|SSH|TMUX|XDG_SESSION)(?:_.*)?|_|COLUMNS|HOSTNAME|"
      "INVOCATION_ID|JOURNAL_STREAM|LINES|OLDPWD|PWD|SHLVL|SYSTEMD_EXEC_PID|TERM|WINDOWID)$");
  std::string script = join(common.setup, " ");
  for (const auto& [name, value] : common.env) script += value;
  std::vector<std::string> words;
  for (const auto& [name, value] : process::environment()) {
    if (!incidental.found_in(name) || contains(script, "$" + name) || contains(script, "${" + name))
      words.push_back(fmt::format("{}={}", name, value));
  }
  return digest::sha256(shell_join(words));
}

std::string tree_key(const Tree& tree) { return fmt::format("{} {}", tree.commit, tree.root.string()); }

/// Appends to a log of which only the cause and the end will be shown.
void keep_end(std::string& log, std::string_view bytes) {
  constexpr std::size_t kept = std::size_t{64} << 10;
  log += bytes;
  if (log.size() <= 2 * kept) return;
  const auto dropped = log.size() - kept;
  log.replace(0, dropped, log_excerpt(std::string_view(log).substr(0, dropped), 0));
}

}  // namespace

ProjectTrees::ProjectTrees(process::Runner& runner, Progress& progress, std::filesystem::path root,
                           std::optional<std::string> requested_base, bool dirty)
    : runner_(runner),
      progress_(progress),
      root_(std::move(root)),
      requested_base_(std::move(requested_base)),
      dirty_(dirty) {}

const Result<git::Repository>& ProjectTrees::repository() {
  if (repository_) return *repository_;
  try {
    if (auto found = git::Repository::discover(root_)) return repository_.emplace(std::move(*found));
    return repository_.emplace(Failure{"this folder is not in a git repository"});
  } catch (const Error& error) {
    return repository_.emplace(Failure{error.what()});
  }
}

const Result<workspace::Base>& ProjectTrees::base_commit() {
  if (base_) return *base_;
  if (!repository()) return base_.emplace(Failure{repository().error()});
  return base_.emplace(workspace::resolve_base(*repository(), requested_base_, dirty_));
}

std::optional<std::string> ProjectTrees::known_base() const {
  if (!base_ || !*base_) return std::nullopt;
  return (*base_)->commit;
}

Result<Tree> ProjectTrees::head(const CheckConfig& common) {
  return set_up({.root = root_}, common, nullptr);
}

Result<Tree> ProjectTrees::base(const CheckConfig& common, const std::vector<std::string>& overlay) {
  if (!base_commit()) return Failure{"there is no base to compare with: " + base_commit().error()};
  return other(base_commit()->commit, common, overlay);
}

Result<Revision> ProjectTrees::revision(const std::string& name) {
  if (!repository()) return Failure{repository().error()};
  const bool is_glob = contains(name, "*") || contains(name, "?");
  const auto exact = is_glob ? workspace::newest_tag(*repository(), name) : name;
  const auto commit =
      exact ? workspace::obtain_commit(*repository(), is_glob ? "refs/tags/" + *exact : *exact) : exact;
  if (!commit) return Failure{commit.error()};
  return Revision{*exact, *commit};
}

Result<Tree> ProjectTrees::other(const std::string& commit, const CheckConfig& common,
                                 const std::vector<std::string>& overlay) {
  workspace::Variation variation;
  for (const auto& path : overlay)
    variation.overlay.push_back((root_ / path).lexically_normal().lexically_relative(repository()->root()));
  return at(commit, common, variation);
}

Result<std::vector<ChangedFile>> ProjectTrees::changes(
    const git::OwnPaths& own, const std::function<bool(const std::string&)>& wanted) {
  // Larger files are data, or generated.
  constexpr std::uint64_t largest = std::uint64_t{4} << 20;
  if (!base_commit()) return Failure{base_commit().error()};
  const std::string& commit = base_commit()->commit;
  std::vector<ChangedFile> files;
  try {
    for (const auto& path : repository()->changed_since(commit, own)) {
      if (!wanted(path)) continue;
      const auto file = repository()->root() / path;
      const bool is_there = std::filesystem::is_regular_file(file);
      if (is_there && std::filesystem::file_size(file) > largest) continue;
      ChangedFile changed{.path = path};
      changed.after = is_there ? store::read_file(file, largest) : "";
      if (changed.after.find('\0') != std::string::npos) continue;
      changed.before = repository()->read(commit, path).value_or("");
      files.push_back(std::move(changed));
    }
  } catch (const std::runtime_error& error) {
    return Failure{error.what()};
  }
  return files;
}

Result<Tree> ProjectTrees::at(const std::string& commit, const CheckConfig& common,
                              const workspace::Variation& variation) {
  try {
    const auto prefix = root_.lexically_relative(repository()->root());
    // A build owns its folder, so that nothing which another one left there can pass for its own.
    workspace::Variation build = variation;
    if (!common.setup.empty()) build.purpose += setup_key(common, prefix) + inherited_key(common);
    const std::string key = fmt::format("{} {} {} {}", commit, shell_join(build.overlay),
                                        digest::sha256(build.patch), build.purpose);
    auto& checkout = checkouts_.try_emplace(key, *repository(), commit, build).first->second;
    return set_up({.root = prefix == "." ? checkout.root() : checkout.root() / prefix, .commit = commit},
                  common, &checkout);
  } catch (const Error& error) {
    return Failure{error.what()};
  }
}

void ProjectTrees::release(const std::string& commit) {
  const auto of_commit = [&](const auto& entry) { return entry.first.starts_with(commit); };
  std::erase_if(setups_, of_commit);
  std::erase_if(settled_, of_commit);
  std::erase_if(checkouts_, of_commit);
}

bool ProjectTrees::rebuild(const Tree& tree, const CheckConfig& common,
                           const std::map<std::string, std::string>& env) {
  const auto done = setups_.find(tree_key(tree));
  // A second copy of a server would fight the first.
  if (common.setup.empty() || done == setups_.end() || done->second.left_running) return false;
  CheckConfig again = common;
  for (const auto& [name, value] : env) again.env[name] = value;
  return static_cast<bool>(run_setup(tree, again, done->second));
}

Result<Tree> ProjectTrees::set_up(const Tree& tree, const CheckConfig& common,
                                  workspace::Checkout* checkout) {
  if (common.setup.empty()) return tree;
  const std::string key =
      setup_key(common, checkout != nullptr ? tree.root.lexically_relative(checkout->root()) : "");
  const std::string attempt = fmt::format("{} {}", tree_key(tree), key);
  if (const auto known = settled_.find(attempt); known != settled_.end()) return known->second;
  // In the user's own tree one setup may overwrite what another built, so only the last is known to stand.
  Setup& last = setups_[tree_key(tree)];
  if (last.key == key) return tree;
  last = {.key = key, .checkout = checkout};
  if (checkout != nullptr && checkout->built(key)) return tree;
  auto result = run_setup(tree, common, last);
  if (!result) last.key.clear();
  if (!result || last.left_running) settled_.emplace(attempt, result);
  return result;
}

Result<Tree> ProjectTrees::run_setup(const Tree& tree, const CheckConfig& common, Setup& setup) {
  CheckConfig step = common;
  step.run = common.setup;
  step.timeout = common.setup_timeout;
  process::Command command = command_for(step, tree);
  command.keep_background = true;
  command.output_limit = std::uint64_t{2} << 30;
  const std::string where = tree.commit.empty() ? "" : " at " + short_commit(tree.commit);
  std::string log;
  const process::Sink to_log = [&](std::string_view bytes) { keep_end(log, bytes); };
  if (setup.checkout != nullptr) setup.checkout->begin_build();
  progress_.begin(fmt::format("{}: setup{}", common.name, where), 0);
  const auto outcome = runner_.run(command, to_log, to_log);
  progress_.end();
  if (!outcome.succeeded()) {
    return Failure{fmt::format("setup failed{} ({}): {}\n{}", where, outcome.describe(),
                               replace_all(shell_join(common.setup), "\n", " "), log_excerpt(log, 20))};
  }
  setup.left_running = outcome.left_running;
  // What it left running ends with holdfast, so the next job must run it again.
  if (setup.checkout != nullptr) setup.checkout->finish_build(outcome.left_running ? "" : setup.key);
  return tree;
}

}  // namespace holdfast::checks

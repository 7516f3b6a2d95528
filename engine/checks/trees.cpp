#include <holdfast/checks/trees.hpp>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/digest/sha256.hpp>

namespace holdfast::checks {
namespace {

/// Two setups are identical if they are the same command, in the same folder, with the same `env`.
std::string setup_key(const Common& common, const std::filesystem::path& prefix) {
  std::vector<std::string> words = common.setup;
  words.push_back((prefix / common.cwd).lexically_normal().string());
  for (const auto& [name, value] : common.env) words.push_back(fmt::format("{}={}", name, value));
  return digest::sha256(shell_join(words));
}

/// Appends to a log of which only the end will be shown.
void keep_end(std::string& log, std::string_view bytes) {
  constexpr std::size_t kept = std::size_t{64} << 10;
  log += bytes;
  if (log.size() > 2 * kept) log.erase(0, log.size() - kept);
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

Result<Tree> ProjectTrees::head(const Common& common) { return set_up({.root = root_}, common, nullptr); }

Result<Tree> ProjectTrees::base(const Common& common, const std::vector<std::string>& overlay) {
  if (!base_commit()) return Failure{"there is no base to compare with: " + base_commit().error()};
  workspace::Variation variation;
  for (const auto& path : overlay)
    variation.overlay.push_back((root_ / path).lexically_normal().lexically_relative(repository()->root()));
  return at(base_commit()->commit, common, variation);
}

Result<Tree> ProjectTrees::at(const std::string& commit, const Common& common,
                              const workspace::Variation& variation) {
  const std::string key = fmt::format("{} {} {} {}", commit, shell_join(variation.overlay),
                                      digest::sha256(variation.patch), variation.purpose);
  try {
    auto& checkout = checkouts_.try_emplace(key, *repository(), commit, variation).first->second;
    const auto prefix = root_.lexically_relative(repository()->root());
    return set_up({.root = prefix == "." ? checkout.root() : checkout.root() / prefix, .commit = commit},
                  common, &checkout);
  } catch (const Error& error) {
    return Failure{error.what()};
  }
}

void ProjectTrees::release(const std::string& commit) {
  const auto of_commit = [&](const auto& entry) { return entry.first.starts_with(commit); };
  std::erase_if(setups_, of_commit);
  std::erase_if(checkouts_, of_commit);
}

Result<Tree> ProjectTrees::set_up(const Tree& tree, const Common& common, workspace::Checkout* checkout) {
  if (common.setup.empty()) return tree;
  Common step = common;
  step.run = common.setup;
  step.timeout = common.setup_timeout;
  const std::string key =
      setup_key(step, checkout != nullptr ? tree.root.lexically_relative(checkout->root()) : "");
  const std::string memo = fmt::format("{} {} {}", tree.commit, tree.root.string(), key);
  if (const auto done = setups_.find(memo); done != setups_.end()) return done->second;
  if (checkout != nullptr && checkout->built(key)) return tree;

  process::Command command = command_for(step, tree);
  command.keep_background = true;
  command.output_limit = std::uint64_t{2} << 30;
  const std::string where = tree.commit.empty() ? "" : " at " + short_commit(tree.commit);
  std::string log;
  const process::Sink to_log = [&](std::string_view bytes) { keep_end(log, bytes); };
  if (checkout != nullptr) checkout->begin_build();
  progress_.begin(fmt::format("{}: setup{}", common.name, where), 0);
  const auto outcome = runner_.run(command, to_log, to_log);
  progress_.end();
  if (!outcome.succeeded()) {
    return setups_
        .emplace(memo,
                 Failure{fmt::format("setup failed{} ({}): {}\n{}", where, outcome.describe(),
                                     replace_all(shell_join(common.setup), "\n", " "), last_lines(log, 20))})
        .first->second;
  }
  if (checkout != nullptr) checkout->finish_build(key);
  return setups_.emplace(memo, tree).first->second;
}

}  // namespace holdfast::checks

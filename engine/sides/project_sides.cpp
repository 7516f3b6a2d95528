#include "engine/sides/project_sides.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/git/program.hpp"
#include "engine/sides/difference.hpp"
#include "engine/store/files.hpp"

namespace holdfast::sides {
namespace {

namespace fs = std::filesystem;
using checks::CheckConfig;
using checks::Reference;
using checks::Tree;

/// Two setups are identical if they are the same command, in the same folder, with the same `env`.
std::string setup_key(const CheckConfig& common) {
  std::vector<std::string> words = common.setup;
  words.push_back((fs::path(".") / common.setup_cwd.value_or(common.cwd)).lexically_normal());
  for (const auto& [name, value] : common.env) words.push_back(fmt::format("{}={}", name, value));
  return shell_join(words);
}

/// Lists the files of a checkout that its `setup` read, from the top.
fs::path reading_list(const Tree& checkout) { return checkout.folder / "read-by-setup"; }

std::set<std::string> read_by_setup(const Tree& checkout) {
  if (!fs::exists(reading_list(checkout))) return {};
  const std::string text = store::read_file(reading_list(checkout), std::uint64_t{1} << 30);
  const auto paths = split(text, '\0');
  return {paths.begin(), paths.end()};
}

}  // namespace

ProjectSides::ProjectSides(process::Runner& runner, checks::Progress& progress, fs::path root,
                           std::optional<std::string> requested_base, bool dirty, git::OwnPaths own_paths)
    : runner_(runner),
      progress_(progress),
      root_(std::move(root)),
      requested_base_(std::move(requested_base)),
      dirty_(dirty),
      own_paths_(std::move(own_paths)) {}

const Result<git::Repository>& ProjectSides::repository() try {
  if (repository_) return *repository_;
  if (auto found = git::Repository::discover(root_)) return repository_.emplace(std::move(*found));
  return repository_.emplace(Failure{"this folder is not in a git repository"});
} catch (const Error& error) {
  return repository_.emplace(Failure{error.what()});
}

const UserTree& ProjectSides::user() {
  return user_ ? *user_ : user_.emplace(UserTree{runner_, *repository(), {root_}, started_});
}

const Result<std::string>& ProjectSides::base_commit() {
  if (base_) return *base_;
  if (!repository()) return base_.emplace(Failure{repository().error()});
  return base_.emplace(workspace::resolve_base(*repository(), requested_base_, dirty_));
}

std::optional<std::string> ProjectSides::known_base() const {
  if (!base_ || !*base_) return std::nullopt;
  return **base_;
}

const std::optional<workspace::MissingChange>& ProjectSides::missing_change() {
  if (!missing_change_)
    missing_change_.emplace(repository() ? workspace::missing_change(*repository(), requested_base_)
                                         : std::nullopt);
  return *missing_change_;
}

ProjectSides ProjectSides::of_folder(const fs::path& root) const {
  const auto state = git::describe(root, own_paths_);
  return {runner_, progress_, root, requested_base_, state && state->dirty.value_or(true), own_paths_};
}

std::string ProjectSides::ask_base(const std::vector<std::string>& argv, const fs::path& folder) {
  workspace::Checkout checkout(*repository(), *base_commit(), {.purpose = "asked"});
  checkout.begin_build();
  auto answer = process::capture(runner_, {.argv = argv,
                                           .cwd = checkout.root() / folder.lexically_relative(user().top()),
                                           .unset = git::hook_variables()});
  if (!answer.outcome.succeeded())
    throw Error(
        fmt::format("{} failed there: {}", argv.front(), replace_all(last_lines(answer.err, 3), "\n", " ")));
  checkout.finish_build(true);
  return std::move(answer.out);
}

std::string ProjectSides::commit_of(const Reference& reference) {
  if (!reference.commit.empty()) return reference.commit;
  const std::string& commit = *base_commit();
  incidents_.has_met_base = true;
  return commit;
}

Result<checks::Revision> ProjectSides::revision(const std::string& name) {
  if (!repository()) return Failure{repository().error()};
  const bool is_glob = contains(name, "*") || contains(name, "?");
  const auto exact = is_glob ? workspace::newest_tag(*repository(), name) : name;
  const auto commit =
      exact ? workspace::obtain_commit(*repository(), is_glob ? "refs/tags/" + *exact : *exact) : exact;
  if (!commit) return Failure{commit.error()};
  return checks::Revision{*exact, *commit};
}

const Change& ProjectSides::change(const Tree& head, const std::string& commit) {
  const std::string key = commit + head.commit;
  if (const auto known = changes_.find(key); known != changes_.end()) return known->second;
  const Difference difference{*repository(), commit, head.commit};
  auto paths = difference.paths(own_paths_);
  Change found{.paths = {paths.begin(), paths.end()}};
  std::erase_if(paths, std::not_fn(is_manifest));
  found.manifests = changed_manifests(difference.texts(paths, std::uint64_t{256} << 20));
  return changes_[key] = std::move(found);
}

Result<std::vector<checks::ChangedFile>> ProjectSides::changes(
    const Tree& head, const Reference& reference, const std::function<bool(const std::string&)>& wanted) try {
  // Larger files are data, or generated.
  constexpr std::uint64_t largest = std::uint64_t{4} << 20;
  const std::string commit = commit_of(reference);
  std::vector<std::string> paths;
  std::ranges::copy_if(change(head, commit).paths, std::back_inserter(paths), wanted);
  return Difference{*repository(), commit, head.commit}.texts(paths, largest);
} catch (const std::runtime_error& error) {
  return Failure{error.what()};
}

std::vector<ChangedManifest> ProjectSides::moved_dependencies() try {
  return change({}, *base_commit()).manifests;
} catch (const std::runtime_error&) {
  return {};  // Whatever needs the base says why there is none.
}

Result<Tree> ProjectSides::head(const CheckConfig& common) {
  const Tree tree{root_};
  const std::string key = setup_key(common);
  if (common.setup.empty() || key == last_setup_) return tree;
  const auto known = settled_.find(key);
  const auto outcome = known != settled_.end() ? known->second : run_setup(runner_, progress_, common, tree);
  if (known == settled_.end()) last_setup_ = outcome ? key : "";
  if (!outcome || *outcome != 0) settled_.emplace(key, outcome);
  return outcome ? Result<Tree>(tree) : Failure{outcome.error()};
}

void ProjectSides::restore_head(const CheckConfig& common) {
  if (last_setup_ != setup_key(common)) return;
  last_setup_.clear();
  // A failure is kept, for the next check that needs it.
  static_cast<void>(head(common));
}

Result<Tree> ProjectSides::served(const Tree& tree, const CheckConfig& common) {
  if (common.serve.empty()) return tree;
  servers_.erase(tree.root);
  progress_.begin(fmt::format("{}: starting the server{}", common.name, where(tree)), 0);
  auto ready = servers_.try_emplace(tree.root, runner_, common, tree).first->second.await(runner_, common);
  progress_.end();
  if (!ready) incidents_.server_failure = ready.error();
  return ready;
}

ProjectSides::Incidents ProjectSides::end_check() {
  for (auto& [root, server] : servers_) {
    // A client may notice its end before the system has told us.
    if (incidents_.server_failure.empty())
      incidents_.server_failure = server.death(Seconds(0.05)).value_or("");
  }
  servers_.clear();
  return std::exchange(incidents_, {});
}

Result<int> ProjectSides::build(Side& side, const CheckConfig& common, bool may_borrow) {
  const Tree& tree = side.tree;
  workspace::Checkout& checkout = side.build->checkout;
  if (checkout.built()) return 0;
  checkout.begin_build();
  side.isolation.create(tree);
  Result<int> outcome = 0;
  if (!common.setup.empty()) {
    const store::WriteWatch of_user(side.isolation.python().files_of_user());
    store::ReadLog log(top_of(tree), {}, [](const fs::path& folder) { return folder.filename() == ".git"; });
    std::string read;
    const auto opened = log.during([&] {
      outcome = run_setup(runner_, progress_, common, tree);
      if (outcome || !may_borrow) return;
      const bool lacked_tools = side.isolation.share_tools(side.tree);
      const auto lent = side.isolation.lend_data(tree);
      if (!lent.empty() || lacked_tools) outcome = run_setup(runner_, progress_, common, tree);
      // A copy in the cache would go stale.
      for (const auto& path : lent) {
        if (const fs::path own = redirected(tree, path); store::same_content(path, own)) fs::remove(own);
      }
    });
    for (const fs::path file : opened) {
      if (file.has_filename()) read += file.lexically_relative(top_of(tree)).native() + '\0';
    }
    store::write_file(reading_list(tree), read);
    if (!of_user.are_all_untouched()) restore_head(common);
  }
  // What it left running ends with holdfast, so the next job must run it again.
  if (outcome) checkout.finish_build(*outcome == 0);
  return outcome;
}

ProjectSides::Side& ProjectSides::side(const Reference& reference, const CheckConfig& common) {
  const std::string commit = commit_of(reference);
  const bool may_borrow = reference.purpose != Reference::Purpose::reproduction;
  workspace::Variation variation{.patch = reference.patch, .is_complete = !may_borrow};
  for (const auto& path : reference.overlay)
    variation.overlay.push_back((root_ / path).lexically_normal().lexically_relative(user().top()));
  const std::string content = fmt::format("{} {} {} {} ", commit, may_borrow, shell_join(variation.overlay),
                                          digest::sha256(reference.patch));
  const std::string key =
      content + shell_join({setup_key(common), shell_join(common.run), shell_join(common.serve)});
  if (const auto known = sides_.find(key); known != sides_.end()) return known->second;

  Side side{.isolation = {user(), common, repository()->files(commit)}};
  // A build owns its folder, so that nothing which another one left there can pass for its own.
  variation.purpose = digest::sha256(side.isolation.identity() +
                                     (common.setup.empty() ? "" : build_conditions(user(), common)));
  auto build = builds_.find(content + variation.purpose);
  if (build == builds_.end())
    build = builds_.emplace(content + variation.purpose, Build{{*repository(), commit, variation}}).first;
  side.build = &build->second;
  const workspace::Checkout& checkout = side.build->checkout;
  const fs::path prefix = root_.lexically_relative(user().top());
  side.tree = {prefix == "." ? checkout.root() : checkout.root() / prefix, commit, checkout.folder()};
  side.isolation.redirect(side.tree);
  if (!side.build->setup) side.build->setup = this->build(side, common, may_borrow);
  if (!*side.build->setup) throw Error(side.build->setup->error());
  if (may_borrow) {
    side.isolation.lend_packages(side.tree);
    side.isolation.share_tools(side.tree);
  }
  return sides_.emplace(key, std::move(side)).first->second;
}

ProjectSides::Build* ProjectSides::build_of(const Tree& tree) {
  const auto found = std::ranges::find_if(
      builds_, [&](const auto& entry) { return entry.second.checkout.folder() == tree.folder; });
  return found == builds_.end() ? nullptr : &found->second;
}

Result<std::unique_ptr<checks::TwoSides>> ProjectSides::pair(const Tree& head, const Reference& reference,
                                                             const CheckConfig& common) try {
  if (reference.commit.empty() && !base_commit())
    return Failure{"there is no base to compare with: " + base_commit().error()};
  const Side& base = side(reference, common);
  const Build* const of_head = build_of(head);
  const auto settled = settled_.find(setup_key(common));
  const int left_by_user = settled != settled_.end() && settled->second ? *settled->second : 0;
  PreparedSides prepared{
      .user = user(),
      .isolation = base.isolation,
      .trees = {head, base.tree},
      .left_running = {of_head != nullptr ? **of_head->setup : left_by_user, **base.build->setup},
      .read_by_setup = read_by_setup(base.tree),
      .reference = reference,
      .common = common,
      .change = [this, head, commit = base.tree.commit]() -> const Change& { return change(head, commit); },
      .on_unwatched = [this](const std::string& obstacle) { incidents_.unwatched = obstacle; },
      .on_trespass = [this, common] { restore_head(common); }};
  if (head.commit.empty()) base.isolation.python().level(prepared.trees.front(), base.tree);
  auto witness = std::make_unique<WatchedSides>(std::move(prepared));
  if (const auto running = servers_.find(base.tree.root); running != servers_.end()) {
    witness->serve_base_on(running->second.port());
  } else if (!common.serve.empty()) {
    witness->watch(checks::Role::base, [&] { witness->serve_base_on(served(base.tree, common)->port); });
  }
  return {std::move(witness)};
} catch (const std::runtime_error& error) {
  return Failure{error.what()};
}

Result<Tree> ProjectSides::own_copy(const Tree& tree, const CheckConfig& common) try {
  if (!tree.commit.empty()) return tree;
  const Reference as_it_is{.commit = *repository()->resolve("HEAD"),
                           .patch = repository()->uncommitted_patch(own_paths_)};
  return side(as_it_is, common).tree;
} catch (const std::runtime_error& error) {
  return Failure{error.what()};
}

bool ProjectSides::rebuild(const Tree& copy, const CheckConfig& common) {
  Build* const build = build_of(copy);
  // A second copy of a server would fight the first.
  if (build == nullptr || common.setup.empty() || **build->setup != 0) return false;
  build->checkout.begin_build();
  const auto outcome = run_setup(runner_, progress_, common, copy);
  if (outcome) build->checkout.finish_build(*outcome == 0);
  return static_cast<bool>(outcome);
}

void ProjectSides::release(const std::string& commit) {
  const auto of_commit = [&](const auto& entry) { return entry.first.starts_with(commit); };
  std::erase_if(sides_, of_commit);
  std::erase_if(builds_, of_commit);
}

}  // namespace holdfast::sides

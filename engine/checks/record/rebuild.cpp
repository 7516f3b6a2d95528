#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/record/rules.hpp"
#include "engine/checks/record/verify.hpp"
#include "engine/git/program.hpp"
#include "engine/process/system.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t patch_size_limit = std::uint64_t{512} << 20;

/// Empty if none is beside the record.
std::string kept_patch(const Stored& stored) {
  const fs::path path = beside(stored.path, patch_suffix);
  if (stored.record.patch_sha256.empty() || !fs::exists(path)) return "";
  const store::TemporaryFolder scratch(process::scratch_folder());
  const auto intact = stored_text(stored, patch_suffix, stored.record.patch_sha256, scratch.path());
  if (!intact) throw Error(fmt::format("{} was altered after it was recorded", path.filename().string()));
  return store::read_file(*intact, patch_size_limit);
}

/// Whether the checkout's uncommitted changes are the record's.
bool has_recorded_changes(const Tree& tree, const Record& record) {
  const auto checkout = git::Repository::discover(tree.root);
  if (!checkout) return false;
  if (checkout->state({}).diff_sha256 == record.git->diff_sha256) return true;
  // A cached checkout may still hold what an earlier run wrote; the patch's own new files are staged.
  const auto untracked =
      git::Program(checkout->root()).items({"ls-files", "-z", "--others", "--exclude-standard"}, '\0');
  git::OwnPaths leftovers;
  for (const auto& path : *untracked) leftovers.push_back(checkout->root() / path);
  return checkout->state(leftovers).diff_sha256 == record.git->diff_sha256;
}

/// A command that names the user's tree in full would otherwise run today's files and call them the commit's.
void redirect(std::vector<std::string>& argv, const fs::path& from, const fs::path& to) {
  for (auto& word : argv)
    word = word == from ? to.string() : replace_all(word, from.string() + "/", to.string() + "/");
}

Tree rebuilt(ProjectTrees& trees, CheckConfig common, const Record& record, const std::string& patch,
             const std::vector<std::string>& setup) {
  const auto commit = workspace::obtain_commit(*trees.repository(), *record.commit());
  // What another setup or command left behind must not stand in for what the commit lacks.
  const workspace::Variation variation{
      .patch = patch, .purpose = shell_join({shell_join(setup), shell_join(record.command), common.cwd})};
  const Tree tree = *trees.at(*commit, common, variation);
  if (!patch.empty() && !has_recorded_changes(tree, record)) {
    throw Error("the commit and the patch together do not give the record's diffSha256");
  }
  common.setup = setup;
  return *trees.at(*commit, common, variation);
}

}  // namespace

report::CheckResult verify_at_commit(const Context& context, ProjectTrees& trees, Spec spec,
                                     const Stored& stored, const std::vector<std::string>& setup,
                                     const Echo& echo) {
  const Record& record = stored.record;
  const auto refuse = [&](const std::string& why) {
    return refusal(spec, rules::not_rebuilt, why,
                   "put that right, or leave out --at-commit to verify in this tree");
  };
  if (!record.commit())
    return refuse("the record names no commit: it was made outside a repository, or before the first");
  Context there = context;
  std::string patch;
  try {
    patch = kept_patch(stored);
    there.tree = rebuilt(trees, spec.common, record, patch, setup);
  } catch (const Error& error) {
    return refuse(error.what());
  }
  redirect(spec.common.run, trees.repository()->root(),
           git::Repository::discover(there.tree.root).value().root());

  report::CheckResult result = report_on(spec, collect(there, spec, stored, echo));
  result.command = record.command;
  result.facts.push_back(
      {"ran in", fmt::format("a checkout of {}{}", short_commit(there.tree.commit),
                             patch.empty() ? "" : " with the recorded patch, which matches diffSha256")});
  if (record.git->dirty.value_or(true) && patch.empty()) {
    result
        .raise(rules::commit_not_what_ran,
               "the record was made in a dirty tree, so this commit is not what ran")
        .next = "holdfast record --with-diff keeps the uncommitted changes too";
  }
  return result;
}

}  // namespace holdfast::checks::record

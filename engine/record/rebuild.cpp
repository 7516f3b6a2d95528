#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/record/rules.hpp"
#include "engine/record/verify.hpp"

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

std::unique_ptr<TwoSides> rebuilt(const Context& context, CheckConfig common, const Stored& stored,
                                  const std::string& patch, const std::vector<std::string>& setup) {
  const Reference reference{.commit = context.sides.revision(*stored.record.commit())->commit,
                            .patch = patch,
                            .purpose = Reference::Purpose::reproduction,
                            .unwatched = {fs::weakly_canonical(stored.path).replace_extension()}};
  if (!patch.empty()) {
    const Tree bare = (*context.sides.pair(context.tree, reference, {}))->tree(Role::base);
    if (git::describe(bare.root, {}).value().diff_sha256 != stored.record.git->diff_sha256)
      throw Error("the commit and the patch together do not give the record's diffSha256");
  }
  common.setup = setup;
  return *context.sides.pair(context.tree, reference, common);
}

}  // namespace

report::CheckResult verify_at_commit(const Context& context, const Spec& spec, const Stored& stored,
                                     const std::vector<std::string>& setup, const Echo& echo) {
  const Record& record = stored.record;
  const auto refuse = [&](const std::string& why) {
    return refusal(spec, rules::not_rebuilt, why,
                   "put that right, or leave out --at-commit to verify in this tree");
  };
  if (!record.commit())
    return refuse("the record names no commit: it was made outside a repository, or before the first");
  Context there = context;
  std::string patch;
  std::unique_ptr<TwoSides> sides;
  try {
    patch = kept_patch(stored);
    sides = rebuilt(context, spec.common, stored, patch, setup);
  } catch (const Error& error) {
    return refuse(error.what());
  }
  there.tree = sides->tree(Role::base);
  Observations seen;
  sides->watch(Role::base, [&] { seen = collect(there, spec, stored, echo); });
  if (const auto overlap = sides->overlap())
    return refusal(spec, *overlap->rule, overlap->cause, overlap->cure);

  report::CheckResult result = report_on(spec, seen);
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

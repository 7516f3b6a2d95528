#include <algorithm>

#include <fmt/format.h>

#include "engine/workspace/base.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::workspace {

std::vector<std::string> default_branch_refs(const git::Program& git) {
  std::vector<std::string> refs;
  const auto remote = remote_name(git);
  if (remote) {
    const std::string tracked = fmt::format("refs/remotes/{}/", *remote);
    if (const auto target = git.line({"symbolic-ref", tracked + "HEAD"})) refs.push_back(*target);
    refs.insert(refs.end(), {tracked + "main", tracked + "master"});
  }
  refs.insert(refs.end(), {"refs/heads/main", "refs/heads/master", "refs/heads/trunk"});
  if (const auto configured = git.line({"config", "init.defaultBranch"}))
    refs.push_back("refs/heads/" + *configured);
  const auto branches = *git.items({"for-each-ref", "--count=2", "--format=%(refname)", "refs/heads"}, '\n');
  if (!remote && branches.size() == 1) refs.push_back(branches.front());
  return refs;
}

std::string branch_name(const std::string& ref) {
  static const Regex start("^refs/(?:heads|remotes/[^/]+)/");
  return start.replace_all(ref, "");
}

DefaultBranch::DefaultBranch(git::Program git) : git_(std::move(git)), job_(current_event(git_, "", {})) {
  for (const auto& ref : default_branch_refs(git_)) {
    if (tip_.empty() && git_.resolve(ref)) tip_ = ref;
  }
}

bool DefaultBranch::has(const std::string& commit, const std::string& branch) const {
  if (is_other_job()) return false;
  if (job_.on_default_branch && std::ranges::count(job_.heads, commit) > 0) return true;
  return !tip_.empty() &&
         (branch == branch_name(tip_) || git_.run({"merge-base", "--is-ancestor", commit, tip_}));
}

}  // namespace holdfast::workspace

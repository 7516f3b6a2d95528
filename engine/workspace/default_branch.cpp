#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::workspace {

std::vector<std::string> default_branch_names(const git::Program& git) {
  std::vector<std::string> names;
  if (const auto remote = remote_name(git)) {
    const auto target = git.line({"symbolic-ref", "--short", fmt::format("refs/remotes/{}/HEAD", *remote)});
    if (target) names.push_back(*target);
    names.insert(names.end(), {*remote + "/main", *remote + "/master"});
  }
  names.insert(names.end(), {"main", "master", "trunk"});
  if (const auto configured = git.line({"config", "init.defaultBranch"})) names.push_back(*configured);
  return names;
}

DefaultBranch::DefaultBranch(git::Program git) : git_(std::move(git)), job_(current_event(git_, "", {})) {
  const auto exists = [&](const std::string& name) {
    return static_cast<bool>(git_.run({"rev-parse", "--verify", "--quiet", name + "^{commit}"}));
  };
  const auto names = default_branch_names(git_);
  const auto found = std::ranges::find_if(names, exists);
  const auto branches =
      *git_.items({"for-each-ref", "--count=2", "--format=%(refname:short)", "refs/heads"}, '\n');
  tip_ = found != names.end() ? *found : branches.size() == 1 && !remote_name(git_) ? branches.front() : "";
  const std::string prefix = remote_name(git_).value_or("") + "/";
  name_ = tip_.starts_with(prefix) ? tip_.substr(prefix.size()) : tip_;
}

bool DefaultBranch::has(const std::string& commit, const std::string& branch) const {
  if (is_other_job()) return false;
  if (job_.on_default_branch && std::ranges::count(job_.heads, commit) > 0) return true;
  return !tip_.empty() && (branch == name_ || git_.run({"merge-base", "--is-ancestor", commit, tip_}));
}

}  // namespace holdfast::workspace

#include "engine/bisect/explanation.hpp"

#include "engine/bisect/rules.hpp"
#include "engine/git/program.hpp"

namespace holdfast::bisect {
namespace {

constexpr Seconds time_for_culprit{90};

/// Gives a commit's first parent for the base.
class ParentTrees : public checks::Trees {
 public:
  explicit ParentTrees(const FoundCommit& commit)
      : commit_(commit),
        repository_(*commit.trees.repository()),
        parent_(repository_.parents(commit.id).at(0)) {}

  Result<checks::Tree> base(const checks::CheckConfig& common,
                            const std::vector<std::string>& /*overlay*/) override {
    return commit_.trees.at(parent_, common, commit_.variation);
  }

  Result<std::vector<checks::ChangedFile>> changes(
      const git::OwnPaths& /*own*/, const std::function<bool(const std::string&)>& wanted) override {
    const auto paths = git::Program(repository_.root())
                           .items({"diff-tree", "-r", "-z", "--name-only", parent_, commit_.id}, '\0');
    std::vector<checks::ChangedFile> files;
    for (const auto& path : *paths) {
      if (wanted(path))
        files.push_back({path, repository_.read(parent_, path).value_or(""),
                         repository_.read(commit_.id, path).value_or("")});
    }
    return files;
  }

  bool rebuild(const checks::Tree& tree, const checks::CheckConfig& common,
               const std::map<std::string, std::string>& env) override {
    return commit_.trees.rebuild(tree, common, env);
  }

 private:
  const FoundCommit& commit_;
  const git::Repository& repository_;
  std::string parent_;
};

}  // namespace

void explain_commit(const checks::Check& check, const std::string& subject, const FoundCommit& commit,
                    const checks::Context& context, report::CheckResult& result) try {
  ParentTrees trees(commit);
  checks::Context there = context.with(context.runner, trees);
  there.tree = *commit.trees.at(commit.id, check.common(), commit.variation);
  there.top = (there.tree.root / context.top.lexically_relative(context.tree.root)).lexically_normal();
  report::CheckResult explained = check.explain(there, subject, time_for_culprit);
  if (explained.profiles.empty()) throw Error(explained.summary);
  result.profiles = std::move(explained.profiles);
  result.findings.insert(result.findings.end(), explained.findings.begin(), explained.findings.end());
} catch (const std::exception& error) {
  result.add(rules::unexplained, checks::with_log(error.what()));
}

}  // namespace holdfast::bisect

#include "engine/bisect/explanation.hpp"

#include "engine/bisect/rules.hpp"

namespace holdfast::bisect {
namespace {

constexpr Seconds time_for_culprit{90};

}  // namespace

void explain_commit(const checks::Check& check, const std::string& subject, const FoundCommit& commit,
                    const checks::Context& context, report::CheckResult& result) try {
  const auto sides = *context.sides.pair(context.tree, {commit.id, commit.overlay}, check.common());
  sides->stop_watching();
  checks::Context there = context;
  there.tree = sides->tree(checks::Role::base);
  there.reference = {commit.repository.parents(commit.id).at(0), commit.overlay};
  there.top = (there.tree.root / context.top.lexically_relative(context.tree.root)).lexically_normal();
  report::CheckResult explained = check.traits().explain(there, subject, time_for_culprit);
  if (explained.profiles.empty()) throw Error(explained.summary);
  result.profiles = std::move(explained.profiles);
  result.findings.insert(result.findings.end(), explained.findings.begin(), explained.findings.end());
} catch (const std::exception& error) {
  result.add(rules::unexplained, checks::with_log(error.what()));
}

}  // namespace holdfast::bisect

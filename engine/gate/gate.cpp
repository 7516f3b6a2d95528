#include "engine/gate/gate.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/gate/baseline.hpp"
#include "engine/gate/execute.hpp"
#include "engine/gate/known_history.hpp"
#include "engine/gate/rules.hpp"
#include "engine/process/system.hpp"

namespace holdfast::gate {
namespace {

bool selects(const Selection& selection, const checks::CheckConfig& check) {
  if (selection.names.empty() && selection.tags.empty()) return true;
  return std::ranges::count(selection.names, check.name) > 0 ||
         std::ranges::find_first_of(check.tags, selection.tags) != check.tags.end();
}

bool waits_for_schedule(const Selection& selection, const checks::CheckConfig& check) {
  return check.scheduled && selection.names.empty() && selection.tags.empty() && !is_scheduled_job();
}

/// The second check would delete the logs that the first one's report points to.
void refuse_shared_folders(const std::vector<const Entry*>& entries, const Selection& selection) {
  std::map<std::filesystem::path, std::string> owners;
  for (const Entry* entry : entries) {
    const checks::CheckConfig& common = entry->check->common();
    for (const auto& folder : entry->check->traits().own_folders) {
      if (folder.empty() || waits_for_schedule(selection, common)) continue;
      const auto [owner, is_new] =
          owners.emplace((std::filesystem::path(folder) / "").lexically_normal(), common.name);
      if (!is_new && owner->second != common.name)
        throw Error(fmt::format("{} and {} would both keep their logs in {}: give each a folder of its own",
                                owner->second, common.name, folder));
    }
  }
}

/// A hunt may see the flakes of a test step's suite. Another step, or another folder, has other tests.
std::set<std::string> other_suites(const Project& project, const checks::Check& check) {
  std::set<std::string> names;
  for (const auto& entry : project.entries) {
    const checks::CheckConfig &other = entry.check->common(), &own = check.common();
    if (other.name != own.name && (other.cwd != own.cwd || entry.check->kind() == check.kind()))
      names.insert(other.name);
  }
  return names;
}

void note_what_judged(const Entry& entry, const Options& options, report::CheckResult& result) {
  if (!options.policy_commit.empty()) {
    result.raise(rules::policy_from, fmt::format("judged by the configuration, docs and records of {}",
                                                 short_commit(options.policy_commit)));
  }
  for (const auto& place : entry.markers_in_code) {
    auto& finding = result.raise(rules::marker_in_code, "a marker in a code block is not checked");
    finding.place = place;
    finding.next = "move the number out of the block or, in an example, name a check that does not exist";
  }
}

}  // namespace

bool is_scheduled_job() {
  return process::environment_value("GITHUB_EVENT_NAME") == "schedule" ||
         process::environment_value("CI_PIPELINE_SOURCE") == "schedule";
}

std::vector<const Entry*> select(const Project& project, const Selection& selection) {
  for (const auto& name : selection.names) project.named(name);
  std::set<std::string> tags;
  std::vector<const Entry*> selected;
  for (const auto& entry : project.entries) {
    tags.insert(entry.check->common().tags.begin(), entry.check->common().tags.end());
    if (selects(selection, entry.check->common())) selected.push_back(&entry);
  }
  for (const auto& tag : selection.tags) {
    if (tags.contains(tag)) continue;
    throw Error(fmt::format(
        "no check has the tag '{}'. {}", tag,
        tags.empty() ? "None has any tags" : "The tags are: " + join_some({tags.begin(), tags.end()}, 20)));
  }
  return selected;
}

std::vector<report::CheckResult> run_gate(const Project& policy, const Project& head, const Options& options,
                                          checks::Context& context, sides::ProjectSides& sides) {
  const auto selected = select(policy, options.selection);
  const auto has_paths = [](const Entry* entry) { return !entry->check->common().paths.empty(); };
  const Baseline baseline(head, std::ranges::any_of(selected, has_paths), sides, context.origin.own_paths);
  KnownHistory past(sides, head.root / head.file_name, options.history || policy.history.is_configured);
  std::vector<report::CheckResult> results;
  refuse_shared_folders(selected, options.selection);
  // Another revision's policy is not the change's to loosen.
  const bool is_own_policy = &policy == &head;
  int dealt = 0;
  bool stopped = false;
  for (const Entry* entry : selected) {
    const auto tightened = is_own_policy ? baseline.tightened(*entry) : checks::Tightened{};
    const checks::Check& check = tightened.check ? *tightened.check : *entry->check;
    const checks::Traits traits = check.traits();
    checks::Context own = context;
    own.owner = traits.divisible ? context.shard.index : dealt++ % context.shard.count + 1;
    own.choices.fail_fast = options.fail_fast;
    own.choices.lets_inconclusive_pass = !options.strict;
    past.lend_to(own, other_suites(policy, check));
    own.policy.base_has = [&](const Place& place) { return baseline.has_value_at(*entry, place); };
    if (auto sidelined = is_own_policy ? baseline.sidelined(*entry) : std::nullopt) {
      results.push_back(std::move(*sidelined));
    } else if (own.owner != context.shard.index && !(traits.may_divide && traits.may_divide(context.tree))) {
      results.push_back(checks::left_to_owner(check.common(), check.kind(), own));
    } else if (waits_for_schedule(options.selection, check.common())) {
      results.push_back(
          skipped(check, "SCHEDULED",
                  "runs on a schedule, or with: " + checks::holdfast_command(check.common(), "check")));
    } else if (const auto reason = baseline.reason_to_skip(*entry);
               reason && !sides.missing_change() && !(context.choices.measures_all && traits.measures)) {
      results.push_back(skipped(check, "UNCHANGED", *reason));
    } else if (stopped) {
      results.push_back(skipped(check, "NOT-RUN", "--fail-fast: an earlier check failed"));
    } else {
      past.annotate(results.emplace_back(execute_on_change(check, own, sides)));
      if (is_own_policy) baseline.judge_loosening(*entry, tightened, results.back());
    }
    report::CheckResult& result = results.back();
    if (result.result != checks::other_shard) {
      baseline.annotate(*entry, result);
      note_what_judged(*entry, options, result);
    }
    result = finished(std::move(result), check.common());
    result.strict = result.strict || options.strict;
    stopped = stopped || (options.fail_fast && result.fails_gate());
  }
  const auto is_selected = [&](const auto& check) { return selects(options.selection, check); };
  if (is_own_policy && context.shard.index == 1) baseline.add_removed_checks(is_selected, results);
  return results;
}

std::string run_digest(const Project& policy, const Options& options, const std::string& tracked_changes) {
  std::vector<std::string> words{policy.sha256 + tracked_changes, policy.prefix,
                                 options.strict ? "strict" : ""};
  for (const Entry* entry : select(policy, options.selection)) words.push_back(entry->check->common().name);
  return digest::sha256(shell_join(words));
}

}  // namespace holdfast::gate

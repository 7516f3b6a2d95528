#include "engine/gate/baseline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/execute.hpp"
#include "engine/gate/rules.hpp"
#include "engine/process/system.hpp"

namespace holdfast::gate {

Baseline::Baseline(const Project& head, bool for_paths, sides::ProjectSides& sides, const git::OwnPaths& own)
    : head_(head) {
  const auto& base = sides.base_commit();
  if (!base) {
    problem_ = "there is no base: " + base.error();
    return;
  }
  commit_ = base->commit;
  files_ = files_at_commit(*sides.repository(), commit_, head.prefix);
  try {
    if (for_paths) {
      const git::Repository& repository = *sides.repository();
      base_paths_ = repository.with_aliases(commit_, repository.files(commit_));
      changed_ = repository.with_aliases(commit_, repository.changed_since(commit_, own));
    }
    load_base_project();
  } catch (const Error& error) {
    problem_ = fmt::format("the base {} could not be read: {}", short_commit(commit_),
                           split_lines(error.what()).front());
  }
}

void Baseline::load_base_project() { project_ = load_earlier_project(head_.root / head_.file_name, files_); }

bool Baseline::any_fits(const std::vector<std::string>& paths, const std::string& pattern) const {
  const std::string from_top = std::filesystem::path(head_.prefix + pattern).lexically_normal();
  // A submodule is listed as one path, and may hold what the pattern means.
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return path_match(from_top, path) || from_top.starts_with(path + "/");
  });
}

std::vector<std::string> Baseline::unmatched_paths(const Entry& entry) const {
  std::vector<std::string> patterns = entry.check->common().paths;
  std::erase_if(patterns, [&](const std::string& pattern) {
    return !changed_ || any_fits(base_paths_, pattern) || any_fits(*changed_, pattern);
  });
  return patterns;
}

std::optional<std::string> Baseline::reason_to_skip(const Entry& entry) const {
  const auto& paths = entry.check->common().paths;
  if (!changed_ || paths.empty()) return std::nullopt;
  for (const auto& patterns :
       {paths, entry.check->policy_files(), entry.docs, std::vector{head_.file_name}}) {
    if (std::ranges::any_of(patterns, [&](const auto& pattern) { return any_fits(*changed_, pattern); }))
      return std::nullopt;
  }
  return fmt::format("nothing in {} changed since {}", join_some(paths, 3), short_commit(commit_));
}

bool Baseline::has_value_at(const Entry& entry, const Place& place) const {
  const Entry* in_base = project_ ? project_->find(entry.check->common().name) : nullptr;
  if (in_base == nullptr) return false;
  return std::ranges::any_of(entry.values, [&](const auto& value) {
    return value.second.place == place && in_base->values.contains(value.first);
  });
}

std::vector<std::string> Baseline::secrets_of(const std::string& check) const {
  const Entry* in_base = project_ ? project_->find(check) : nullptr;
  return in_base != nullptr ? checks::secret_values(in_base->check->common()) : std::vector<std::string>{};
}

void Baseline::annotate(const Entry& entry, report::CheckResult& result) const {
  for (const auto& pattern : unmatched_paths(entry)) {
    auto& finding =
        result.raise(rules::paths_unmatched, fmt::format("`paths` has {}, which matches no file", pattern));
    finding.subject = pattern;
    finding.next = "correct it: * stays within one name, and ** crosses folders";
  }
  const Entry* in_head = head_.find(result.name);
  if (project_ && in_head != nullptr) {
    const Entry* in_base = project_->find(result.name);
    try {
      note_policy_changes(*in_head, in_base, files_on_disk(head_.root), files_, result);
    } catch (const Error& error) {
      result.raise(rules::policy_changed,
                   fmt::format("its files could not be compared with the base's: {}", error.what()));
    }

  } else if (project_ && project_->find(result.name) != nullptr) {
    result.raise(rules::policy_changed, result.name + " was removed from this tree's configuration").subject =
        result.name;
  } else if (!entry.check->common().paths.empty() && !changed_) {
    result.raise(rules::base_unknown, "it ran whatever `paths` says, because " + problem_);
  } else if (!problem_.empty() && process::environment_value("CI") && in_head == head_.entries.data()) {
    result.raise(rules::base_unknown, "changes to the gate itself were not looked for, because " + problem_);
  }
}

std::vector<report::CheckResult> Baseline::removed_checks(
    const std::function<bool(const checks::CheckConfig&)>& selected) const {
  std::vector<report::CheckResult> removed;
  if (!project_) return removed;
  for (const auto& entry : project_->entries) {
    const checks::CheckConfig& common = entry.check->common();
    const Entry* in_head = head_.find(common.name);
    // Taking a tag away removes a check from the job that selects by it, just as deleting the check would.
    if (!selected(common) || (in_head != nullptr && selected(in_head->check->common()))) continue;
    removed.push_back(removed_check(entry, head_, in_head));
    finish(removed.back(), common);
  }
  return removed;
}

}  // namespace holdfast::gate

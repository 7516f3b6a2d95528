#include "engine/gate/baseline.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/rules.hpp"
#include "engine/process/system.hpp"

namespace holdfast::gate {

namespace {

/// The base's files, with the configuration that its generator would write.
Files generated_at_base(const Project& head, sides::ProjectSides& sides, const git::OwnPaths& own) {
  const git::Repository& repository = *sides.repository();
  const std::string commit = *sides.base_commit();
  const auto is_input = [&](const std::string& path) {
    return std::ranges::any_of(head.generator->inputs,
                               [&](const auto& glob) { return path_match(glob, path); });
  };
  const auto text =
      std::ranges::any_of(repository.changed_since(commit, own), is_input)
          ? sides.ask_base(head.generator->run, std::filesystem::weakly_canonical(head.generator->source))
          : *files_on_disk(head.root).read(head.file_name);
  Files files = files_at_commit(repository, commit, "");
  files.read = [&head, text, top = repository.root(), read = files.read](const std::string& path) {
    if (path == head.file_name) return text.empty() ? std::nullopt : std::optional(text);
    return read(std::filesystem::weakly_canonical(head.root / path).lexically_relative(top));
  };
  return files;
}

}  // namespace

Baseline::Baseline(const Project& head, bool for_paths, sides::ProjectSides& own_sides,
                   const git::OwnPaths& own)
    : head_(head) {
  // A build folder need not be in the repository of its source.
  std::optional<sides::ProjectSides> of_source;
  if (head.generator &&
      top_of(std::filesystem::weakly_canonical(head.generator->source)) != top_of(head.root))
    of_source.emplace(own_sides.of_folder(std::filesystem::weakly_canonical(head.generator->source)));
  sides::ProjectSides& sides = of_source ? *of_source : own_sides;
  const auto& base = sides.base_commit();
  if (!base) {
    problem_ = "there is no base: " + base.error();
    return;
  }
  commit_ = *base;
  files_ = files_at_commit(*sides.repository(), commit_, head.prefix);
  try {
    if (for_paths) {
      const git::Repository& repository = *sides.repository();
      base_paths_ = repository.with_aliases(commit_, repository.files(commit_));
      changed_ = repository.with_aliases(commit_, repository.changed_since(commit_, own));
    }
    if (head.generator) files_ = generated_at_base(head, sides, own);
    project_ = load_earlier_project(head.root / head.file_name, files_);
  } catch (const Error& error) {
    problem_ = fmt::format("the base {} could not be read: {}", short_commit(commit_),
                           split_lines(error.what()).front());
  }
}

bool Baseline::any_fits(const std::vector<std::string>& paths, const std::string& pattern) const {
  const std::string from_top = std::filesystem::path(head_.prefix + pattern).lexically_normal();
  // A submodule is listed as one path, and may hold what the pattern means.
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return path_match(from_top, path) || from_top.starts_with(path + "/");
  });
}

bool Baseline::covers(const std::vector<std::string>& patterns, const std::string& path) const {
  // The last pattern that fits decides. A list that starts by leaving out starts from everything.
  bool is_covered = patterns.empty() || patterns.front().starts_with('!');
  for (const auto& pattern : patterns) {
    if (!pattern.starts_with('!')) is_covered |= any_fits({path}, pattern);
    if (pattern.starts_with('!') &&
        path_match(std::filesystem::path(head_.prefix + pattern.substr(1)).lexically_normal().native(), path))
      is_covered = false;
  }
  return is_covered;
}

std::vector<std::string> Baseline::unmatched_paths(const Entry& entry) const {
  std::vector<std::string> patterns = entry.check->common().paths;
  std::erase_if(patterns, [&](const std::string& pattern) {
    return !changed_ || pattern.starts_with('!') || any_fits(base_paths_, pattern) ||
           any_fits(*changed_, pattern);
  });
  return patterns;
}

std::optional<std::string> Baseline::reason_to_skip(const Entry& entry) const {
  const auto& paths = entry.check->common().paths;
  // A pattern that matches nothing may be a slip for one that matches the change.
  if (!changed_ || paths.empty() || !unmatched_paths(entry).empty()) return std::nullopt;
  // Any code may depend on the packages of its own folder, or of one above it.
  const auto counts = [&](const std::string& path) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    const auto is_above = [&](const std::string& pattern) {
      return (head_.prefix + pattern).starts_with(folder);
    };
    return covers(paths, path) || (sides::is_manifest(path) && std::ranges::any_of(paths, is_above));
  };
  if (std::ranges::any_of(*changed_, counts)) return std::nullopt;
  for (const auto& patterns :
       {entry.check->traits().policy_files, entry.docs, std::vector{head_.file_name}}) {
    if (std::ranges::any_of(patterns, [&](const auto& pattern) { return any_fits(*changed_, pattern); }))
      return std::nullopt;
  }
  if (paths.front().starts_with('!'))
    return fmt::format("only files that `paths` leaves out changed since {}", short_commit(commit_));
  return fmt::format("nothing in {} changed since {}", join_some(paths, 3), short_commit(commit_));
}

const Entry* Baseline::in_base(const Entry& entry) const {
  return project_ ? project_->find(entry.check->common().name) : nullptr;
}

bool Baseline::has_value_at(const Entry& entry, const Place& place) const {
  const Entry* old = in_base(entry);
  return old != nullptr && std::ranges::any_of(entry.values, [&](const auto& value) {
           return value.second.place == place && old->values.contains(value.first);
         });
}

const AcceptedCheck* Baseline::acceptance(const std::string& check) const {
  const auto found = std::ranges::find_if(head_.accepted, [&](const AcceptedCheck& entry) {
    return entry.check == check && project_ && std::ranges::count(project_->accepted, entry) == 0;
  });
  return found == head_.accepted.end() ? nullptr : &*found;
}

std::string Baseline::sidelining_key(const checks::CheckConfig& own, const checks::CheckConfig& old) const {
  if (!old.required) return "";
  if (!own.required) return "required";
  if (own.scheduled && !old.scheduled) return "scheduled";
  if (own.paths.empty() || own.paths == old.paths) return "";
  const auto is_dropped = [&](const std::string& path) {
    return covers(old.paths, path) && !covers(own.paths, path) &&
           std::filesystem::exists(top_of(head_.root) / path);
  };
  const bool narrows = old.paths.empty() || !changed_ || std::ranges::any_of(base_paths_, is_dropped) ||
                       std::ranges::any_of(*changed_, is_dropped);
  return narrows ? "paths" : "";
}

std::optional<report::CheckResult> Baseline::sidelined(const Entry& entry) const {
  const checks::CheckConfig& common = entry.check->common();
  const Entry* old = in_base(entry);
  if (old == nullptr || acceptance(common.name) != nullptr) return std::nullopt;
  const bool is_other_kind = old->check->kind() != entry.check->kind() && old->check->common().required;
  const std::string key = is_other_kind ? "kind" : sidelining_key(common, old->check->common());
  if (key.empty()) return std::nullopt;
  report::CheckResult result = checks::blank_result(common, entry.check->kind());
  result.result = "SIDELINED";
  refuse_loosening(head_, fmt::format("`{}` takes out of the gate what the base checks", key), result);
  return result;
}

checks::Tightened Baseline::tightened(const Entry& entry) const {
  const Entry* old = in_base(entry);
  if (old == nullptr || old->check->kind() != entry.check->kind() ||
      acceptance(entry.check->common().name) != nullptr)
    return {};
  return entry.check->held_to(*old->check);
}

void Baseline::judge_loosening(const Entry& entry, const checks::Tightened& tightened,
                               report::CheckResult& result) const {
  const auto failed = std::ranges::find_if(tightened.keys, [&](const checks::Tightened::Key& key) {
    return std::ranges::count(result.findings, key.symptom->id, &report::Finding::rule) > 0;
  });
  const Entry* old = in_base(entry);
  const bool was_strict =
      old != nullptr && old->check->common().strict && !result.strict && acceptance(result.name) == nullptr;
  if (!result.required) return;
  if (failed != tightened.keys.end()) {
    refuse_loosening(
        head_, fmt::format("it fails with the base's `{}`, which the change loosens", failed->name), result);
  } else if (was_strict && result.verdict == report::Verdict::inconclusive) {
    refuse_loosening(head_, "it is inconclusive, and the change removes `strict`", result);
  }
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
    if (const AcceptedCheck* accepted = acceptance(result.name))
      result.raise(rules::policy_changed, "`accept` lifts what the base demands of it: " + accepted->reason)
          .subject = "accept";
    try {
      note_policy_changes(*in_head, in_base(*in_head), files_on_disk(head_.root), files_, result);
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
    report::CheckResult& result = removed.emplace_back(removed_check(entry, head_, in_head));
    if (const AcceptedCheck* accepted = acceptance(common.name)) {
      result.raise(rules::policy_changed, "`accept` lets it go: " + accepted->reason).subject = "accept";
    } else if (common.required) {
      refuse_loosening(head_, "it ran at the base, and does not run here", result);
    }
  }
  return removed;
}

}  // namespace holdfast::gate

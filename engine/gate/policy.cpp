// A change must not quietly weaken its own gate.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/diff/diff.hpp"
#include "engine/gate/baseline.hpp"
#include "engine/gate/execute.hpp"
#include "engine/gate/rules.hpp"
#include "engine/process/system.hpp"

namespace holdfast::gate {
namespace {

std::string one_line(const std::string& value) { return shorten(replace_all(trim(value), "\n", "\\n"), 200); }

report::Finding& warn(report::CheckResult& result, const std::string& subject, const std::string& change) {
  report::Finding& finding =
      result.raise(rules::policy_changed, fmt::format("{} {}", one_line(subject), change));
  finding.subject = subject;
  return finding;
}

void note_value_changes(const Entry& head, const Entry& base, report::CheckResult& result) {
  for (const auto& [key, value] : head.values) {
    const auto old = base.values.find(key);
    if (old == base.values.end()) {
      warn(result, key, value.value.empty() ? "was added" : "was added: " + one_line(value.value)).place =
          value.place;
    } else if (old->second.value != value.value) {
      auto& finding =
          warn(result, key,
               fmt::format("changed from {} to {}", one_line(old->second.value), one_line(value.value)));
      finding.place = value.place;
      if (contains(trim(value.value), "\n")) finding.detail = diff_lines(old->second.value, value.value, 20);
    }
  }
  for (const auto& [key, value] : base.values) {
    if (!head.values.contains(key))
      warn(result, key, value.value.empty() ? "was removed" : "was removed: it was " + one_line(value.value));
  }
}

void note_file_changes(const Entry& head, const Files& head_files, const Files& base_files,
                       report::CheckResult& result) {
  for (const auto& path : head.check->traits().policy_files) {
    // git may check a file out with other line ends than it stores.
    const auto text_in = [&](const Files& files) {
      return replace_all(files.read(path).value_or(""), "\r\n", "\n");
    };
    const std::string before = text_in(base_files);
    const std::string after = text_in(head_files);
    if (before == after) continue;
    auto& finding = warn(result, path,
                         before.empty()  ? "was added"
                         : after.empty() ? "was removed"
                                         : "differs from the base's");
    if (!before.empty() && !after.empty()) finding.detail = diff_lines(before, after, 24);
  }
}

/// Breaks `result`, and gives the top-level `accept` entry that would let `change` pass.
void refuse_loosening(const Project& head, const std::string& change, report::CheckResult& result) {
  result.required = true;
  if (result.summary.empty()) result.summary = change;
  result.raise(rules::policy_loosened, change).entries = {{.list = "accept", .check = result.name}};
  result.next =
      "put it back or, if it is deliberate, " +
      (head.generator ? R"(add to the check `ACCEPT_CHECK "say why"`)"
                      : fmt::format(R"(add at the top level `accept: [{{ check: "{}", reason: say why }}]`)",
                                    result.name));
}

}  // namespace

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

const Entry* Baseline::binding(const Entry& entry) const {
  return acceptance(entry.check->common().name) == nullptr ? in_base(entry) : nullptr;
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
  const Entry* old = binding(entry);
  if (old == nullptr) return std::nullopt;
  const bool is_other_kind = old->check->kind() != entry.check->kind() && old->check->common().required;
  const std::string key = is_other_kind ? "kind" : sidelining_key(common, old->check->common());
  if (key.empty()) return std::nullopt;
  report::CheckResult result = checks::blank_result(common, entry.check->kind());
  result.result = "SIDELINED";
  refuse_loosening(head_, fmt::format("`{}` takes out of the gate what the base checks", key), result);
  return result;
}

checks::Tightened Baseline::tightened(const Entry& entry) const {
  const Entry* old = binding(entry);
  if (old == nullptr || old->check->kind() != entry.check->kind()) return {};
  return entry.check->held_to(*old->check);
}

void Baseline::judge_loosening(const Entry& entry, const checks::Tightened& tightened,
                               report::CheckResult& result) const {
  const auto failed = std::ranges::find_if(tightened.keys, [&](const checks::Tightened::Key& key) {
    return std::ranges::count(result.findings, key.symptom->id, &report::Finding::rule) > 0;
  });
  const Entry* old = binding(entry);
  const bool was_strict = old != nullptr && old->check->common().strict && !result.strict;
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
    const Entry* old = in_base(*in_head);
    if (old == nullptr) {
      warn(result, result.name, "is a new check");
      return;
    }
    try {
      note_value_changes(*in_head, *old, result);
      note_file_changes(*in_head, files_on_disk(head_.root), files_, result);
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

void Baseline::add_removed_checks(const std::function<bool(const checks::CheckConfig&)>& selected,
                                  std::vector<report::CheckResult>& results) const {
  if (!project_) return;
  for (const auto& entry : project_->entries) {
    const checks::CheckConfig& common = entry.check->common();
    const Entry* in_head = head_.find(common.name);
    // Taking a tag away removes a check from the job that selects by it, just as deleting the check would.
    if (!selected(common) || (in_head != nullptr && selected(in_head->check->common()))) continue;
    auto& result =
        results.emplace_back(skipped(*entry.check, "REMOVED", "it ran at the base, and does not run here"));
    if (in_head != nullptr) {
      result.place = in_head->check->common().place;
      note_value_changes(*in_head, entry, result);
    } else {
      result.place = {head_.prefix + head_.file_name, 1, 1};
      warn(result, result.name, "was removed: it ran " + one_line(shell_join(result.command)));
    }
    if (const AcceptedCheck* accepted = acceptance(common.name)) {
      result.raise(rules::policy_changed, "`accept` lets it go: " + accepted->reason).subject = "accept";
    } else if (common.required) {
      refuse_loosening(head_, result.summary, result);
    }
  }
}

}  // namespace holdfast::gate

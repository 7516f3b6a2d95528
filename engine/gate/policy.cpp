#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/diff/diff.hpp"
#include "engine/gate/baseline.hpp"
#include "engine/gate/rules.hpp"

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

}  // namespace

void note_policy_changes(const Entry& head, const Entry* base, const Files& head_files,
                         const Files& base_files, report::CheckResult& result) {
  if (base == nullptr) {
    warn(result, head.check->common().name, "is a new check");
    return;
  }
  note_value_changes(head, *base, result);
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

report::CheckResult removed_check(const Entry& base, const Project& head, const Entry* untagged) {
  report::CheckResult result = checks::blank_result(base.check->common(), base.check->kind());
  result.place =
      untagged != nullptr ? untagged->check->common().place : Place{head.prefix + head.file_name, 1, 1};
  result.skip();
  result.result = "REMOVED";
  result.summary = "it ran at the base, and does not run here";
  if (untagged != nullptr) {
    note_value_changes(*untagged, base, result);
  } else {
    warn(result, result.name, "was removed: it ran " + one_line(shell_join(result.command)));
  }
  return result;
}

}  // namespace holdfast::gate

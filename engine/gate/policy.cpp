#include <holdfast/gate/policy.hpp>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/gate/rules.hpp>
#include <holdfast/git/diff.hpp>

namespace holdfast::gate {
namespace {

std::string one_line(const std::string& value) { return shorten(replace_all(trim(value), "\n", "\\n"), 200); }

report::Finding& warn(report::Check& result, const std::string& subject, const std::string& change) {
  report::Finding& finding =
      result.raise(rules::policy_changed, fmt::format("{} {}", one_line(subject), change));
  finding.subject = subject;
  return finding;
}

void note_term_changes(const Entry& head, const Entry& base, report::Check& result) {
  for (const auto& [key, term] : head.terms) {
    const auto old = base.terms.find(key);
    if (old == base.terms.end()) {
      warn(result, key, term.value.empty() ? "was added" : "was added: " + one_line(term.value)).place =
          term.place;
    } else if (old->second.value != term.value) {
      auto& finding =
          warn(result, key,
               fmt::format("changed from {} to {}", one_line(old->second.value), one_line(term.value)));
      finding.place = term.place;
      if (contains(trim(term.value), "\n"))
        finding.detail = git::diff_lines(old->second.value, term.value, 20);
    }
  }
  for (const auto& [key, term] : base.terms) {
    if (!head.terms.contains(key))
      warn(result, key, term.value.empty() ? "was removed" : "was removed: it was " + one_line(term.value));
  }
}

}  // namespace

void note_policy_changes(const Entry& head, const Entry* base, const Files& head_files,
                         const Files& base_files, report::Check& result) {
  if (base == nullptr) {
    warn(result, head.check->common().name, "is a new check");
    return;
  }
  note_term_changes(head, *base, result);
  for (const auto& path : head.check->policy_files()) {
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
    if (!before.empty() && !after.empty()) finding.detail = git::diff_lines(before, after, 24);
  }
}

report::Check removed_check(const Entry& base, const Project& head, const Entry* untagged) {
  report::Check result = checks::blank_result(base.check->common(), base.check->kind());
  result.place =
      untagged != nullptr ? untagged->check->common().place : Place{head.prefix + head.file_name, 1, 1};
  result.verdict = report::Verdict::skipped;
  result.result = "REMOVED";
  result.summary = "it ran at the base, and does not run here";
  if (untagged != nullptr) {
    note_term_changes(*untagged, base, result);
  } else {
    warn(result, result.name, "was removed: it ran " + one_line(shell_join(result.command)));
  }
  return result;
}

}  // namespace holdfast::gate

#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/report/rules.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::writers::wording {
namespace {

using Findings = std::vector<const report::Finding*>;

constexpr std::size_t most_unfolded = 3;

/// What is left of a message without its subject and its figures.
std::string pattern_of(const report::Finding& finding) {
  std::string pattern = replace_all(finding.message, finding.subject, "");
  std::erase_if(pattern, [](char c) { return is_among(c, "0123456789.-+"); });
  return pattern;
}

/// One sentence for findings whose figures are in the table of changes; empty for a rule of another sort.
std::string in_short(const report::Finding& finding, std::size_t count) {
  const std::string numbers = plural(count, "number") + (count == 1 ? " is" : " are");
  if (finding.is(report::rules::regression)) return numbers + " worse than the base by more than is allowed";
  if (finding.is(report::rules::comparison_undecided))
    return numbers + " undecided: a regression was neither shown nor ruled out";
  if (finding.is(report::rules::not_ruled_out))
    return numbers + " undecided, and may be worse by as much as rule_out";
  return "";
}

/// Each different detail once, with the numbers that it is about unless that is all of them.
std::string details_of(const Findings& findings) {
  std::map<std::string, std::vector<std::string>> subjects;
  for (const auto* finding : findings) subjects[finding->detail].push_back(finding->subject);
  if (subjects.size() == 1) return subjects.begin()->first;
  subjects.erase("");
  std::string lines;
  for (const auto& [detail, names] : subjects) lines += fmt::format("{}: {}\n", join_some(names, 3), detail);
  return lines;
}

struct LookAlikes {
  Findings findings{};
  bool in_table = false;
};

std::vector<LookAlikes> look_alikes(const report::CheckResult& check) {
  std::set<std::string_view> compared;
  for (const auto& number : check.numbers) {
    if (number.comparison) compared.insert(number.name);
  }
  std::vector<LookAlikes> groups;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, std::string>, std::size_t> places;
  for (const auto* finding : gravest_first(check.findings)) {
    // Two failing tests may read alike, but each needs its own look.
    if (check.kind != "bench" || finding->subject.empty()) {
      groups.push_back({.findings = {finding}});
      continue;
    }
    const bool in_table =
        compared.size() > 1 && compared.contains(finding->subject) && !in_short(*finding, 1).empty();
    const auto [place, is_new] =
        places.try_emplace({finding->rule, in_table ? std::string_view() : finding->detail, finding->next,
                            in_table ? "" : pattern_of(*finding)},
                           groups.size());
    if (is_new) groups.push_back({.in_table = in_table});
    groups[place->second].findings.push_back(finding);
  }
  return groups;
}

}  // namespace

std::vector<FoldedFinding> fold_findings(const report::CheckResult& check) {
  std::vector<FoldedFinding> folded;
  for (auto& [findings, in_table] : look_alikes(check)) {
    if (!in_table && findings.size() <= most_unfolded) {
      for (const auto* finding : findings) folded.push_back({.finding = *finding});
      continue;
    }
    report::Finding one = *findings.front();
    one.message = in_table ? in_short(one, findings.size())
                           : fmt::format("{} (and {} more like it)", one.message, findings.size() - 1);
    if (in_table) one.detail = details_of(findings);
    if (one.next == check.next) one.next.clear();
    folded.push_back({.finding = std::move(one), .members = std::move(findings)});
  }
  return folded;
}

std::string member_lines(const FoldedFinding& folded) {
  std::string lines;
  for (const auto* member : folded.members) lines += replace_all(member->message, "\n", " ") + "\n";
  return lines;
}

}  // namespace holdfast::writers::wording

#include "engine/checks/claim.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "engine/diff/diff.hpp"

namespace holdfast::checks {
namespace {

std::string from_project(const Context& context, const std::string& path) {
  return (context.top / path).lexically_relative(context.tree.root);
}

}  // namespace

void conclude(report::CheckResult& result, const Claim& claim, std::string subject, const Proof& proof,
              const std::vector<ChangedFile>& edited) {
  constexpr std::array limits{"that both sides do the same work, or give the same results",
                              "that the test checks the right thing, or that nothing else broke",
                              "that the test still checks what it did, or has no rarer flake"};
  constexpr std::size_t most_diffs = 10;
  const bool is_shown = proof.rule == &claim_rules::shown;
  result.claim = {claim.kind, std::move(subject), is_shown};
  result.result = is_shown ? "SHOWN" : proof.rule == &claim_rules::refuted ? "REFUTED" : "NOT-SHOWN";
  result.summary = proof.sentence;
  result.next = is_shown && !edited.empty() ? "read the diff above, since the claim rests on it" : proof.next;
  result.add(*proof.rule,
             {.message = proof.sentence, .subject = result.claim->subject, .detail = proof.detail});
  if (is_shown) result.facts.push_back({"cannot show", limits.at(static_cast<std::size_t>(claim.kind))});
  for (const auto& file : std::span(edited).first(std::min(edited.size(), most_diffs))) {
    result.add(claim_rules::edited,
               {.message = (file.before.empty() ? "the change adds " : "the change edits ") + file.path,
                .place = {file.path, 1, 1},
                .subject = file.path,
                .detail = diff_lines(file.before, file.after, 30)});
  }
}

Words changed_paths(const Context& context, const Regex& wanted) {
  Words paths;
  // Binary files count too, and have no text.
  *context.changes([&](const std::string& path) {
    if (std::error_code gone; wanted.found_in(path) && exists(symlink_status(context.top / path, gone)))
      paths.push_back(from_project(context, path));
    return false;
  });
  return paths;
}

std::vector<ChangedFile> texts_of(const Context& context, const Words& paths) {
  return *context.changes(
      [&](const std::string& path) { return std::ranges::count(paths, from_project(context, path)) > 0; });
}

}  // namespace holdfast::checks

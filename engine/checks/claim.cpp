#include "engine/checks/claim.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "engine/base/text.hpp"
#include "engine/checks/launchers.hpp"
#include "engine/diff/diff.hpp"

namespace holdfast::checks {

void conclude(report::CheckResult& result, const Claim& claim, std::string subject, const Proof& proof,
              const Apparatus& apparatus) {
  const auto& edited = apparatus.texts;
  constexpr std::array limits{"that both sides do the same work, or give the same results",
                              "that the test checks the right thing, or that nothing else broke",
                              "that the test still checks what it did, or has no rarer flake"};
  constexpr std::size_t most_diffs = 10;
  const bool is_shown = proof.rule == &claim_rules::shown;
  result.claim = {claim.kind, std::move(subject), is_shown};
  result.result = is_shown ? "SHOWN" : proof.rule == &claim_rules::refuted ? "REFUTED" : "NOT-SHOWN";
  result.summary = proof.sentence;
  result.next = is_shown && !edited.empty() ? "read the diff above, since the claim rests on it" : proof.next;
  if (is_shown) result.facts.push_back({"cannot show", limits.at(static_cast<std::size_t>(claim.kind))});
  result.facts.push_back({"changed code", apparatus.code.empty() ? "none" : join_some(apparatus.code, 8)});
  if (edited.size() > most_diffs)
    result.facts.push_back({"diffs left out", std::to_string(edited.size() - most_diffs)});
  for (const auto& file : std::span(edited).first(std::min(edited.size(), most_diffs))) {
    result.add(claim_rules::edited, {.message = (file.before.empty()  ? "the change adds "
                                                 : file.after.empty() ? "the change removes "
                                                                      : "the change edits ") +
                                                file.path,
                                     .place = {file.path, 1, 1},
                                     .subject = file.path,
                                     .detail = diff_lines(file.before, file.after, 30)});
  }
  result.add(*proof.rule, {.message = proof.is_a_finding ? "so the claim is not shown" : proof.sentence,
                           .subject = result.claim->subject,
                           .detail = proof.detail});
}

Apparatus apparatus_of(const Context& context, const CheckConfig& common) {
  static const Regex about_benchmarks(R"((?i)(^|[/_.-])(\w*bench\w*|perf|testdata)([/_.-]|$))"),
      declares_benchmark(R"(\bfunc Benchmark|\bBENCHMARK|\bbench(mark)?[.(])"),
      about_tests(
          R"((?i)(^|/)(\w*_)?((unit_?)?tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|fixtures?)/|)"
          R"([._-](unit)?(test|spec)s?\.[\w.]+$|(^|/)(tests?[._-][^/]*|conftest\.py)$)");
  Words paths;
  // Binary files count too, and have no text.
  const auto texts = *context.changes([&](const std::string& path) { return paths.push_back(path), true; });
  Apparatus found;
  for (const auto& path : paths) {
    const auto text = std::ranges::find(texts, path, &ChangedFile::path);
    const ChangedFile file = text == texts.end() ? ChangedFile{path} : *text;
    const std::string own = (context.top / path).lexically_relative(context.tree.root);
    // A check is defined by its configuration, or else by the file that its command names.
    const bool defines_it = path == common.place.file;
    const bool is_test = about_tests.found_in(own) || (defines_it && !common.configured);
    const bool is_benchmark = about_benchmarks.found_in(own) ||
                              (is_test && (defines_it || declares_benchmark.found_in(file.after)));
    const bool is_setting =
        (defines_it && common.configured) || changes_runner_settings(path, file.before, file.after);
    if (is_test) found.tests.push_back(own);
    if (is_benchmark) found.benchmarks.push_back(own);
    if (is_setting) found.settings.push_back(own);
    // A first configuration changes nothing that the base had, and the report has its command.
    if (defines_it && common.configured && file.before.empty()) continue;
    is_test || is_benchmark || is_setting ? found.texts.push_back(file) : found.code.push_back(path);
  }
  return found;
}

Words joined(std::initializer_list<Words> lists) {
  std::set<std::string> all;
  for (const auto& list : lists) all.insert(list.begin(), list.end());
  return {all.begin(), all.end()};
}

}  // namespace holdfast::checks

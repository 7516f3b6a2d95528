// An explanation in three lines: where the slowdown is, how it came about, and where the profiles are.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/profile/explain.hpp"
#include "engine/profile/rules.hpp"
#include "engine/report/costs.hpp"

namespace holdfast::checks::bench::profile {
namespace {

constexpr std::string_view waiting = "the added time is spent waiting";
constexpr std::string_view after_waiting =
    "look for a sleep, a lock, or input and output that the change adds";

std::string how_it_grew(const Culprit& culprit, const std::string& unit) {
  using report::short_count;
  const auto& cost = culprit.cost;
  const double base_calls = cost.base_calls.value_or(0), head_calls = cost.head_calls.value_or(0);
  const std::string figures = report::cost_change(cost.base, cost.head, unit) + " an iteration";
  if (head_calls > more_calls * base_calls) {
    const bool is_dearer_too =
        base_calls > 0 && cost.head / head_calls > more_calls * more_calls * cost.base / base_calls;
    return fmt::format("{}: it is {}called more often, {} → {} times", figures,
                       is_dearer_too ? "dearer and " : "", short_count(base_calls), short_count(head_calls));
  }
  const auto& [before, after] = culprit.callee_calls;
  const std::string where = !culprit.blamed_line     ? ""
                            : culprit.callee.empty() ? ", mostly in its own code"
                            : after > more_calls * before
                                ? fmt::format(", and its calls of {} went from {} to {}", culprit.callee,
                                              short_count(before), short_count(after))
                                : ", mostly in " + culprit.callee;
  // A profiler that samples cannot tell more calls from dearer ones.
  return fmt::format("{}: it {}{}", figures, head_calls > 0 ? "became dearer" : "costs more", where);
}

std::string relation_to_change(const Culprit& culprit) {
  if (!culprit.constant.empty())
    return fmt::format("which reads {}, to which the change gives a new value", culprit.constant);
  if (culprit.blamed_line) return "which the change touches";
  if (!culprit.maybe_inlined.empty())
    return fmt::format("into which the changed {} may be inlined", join_some(culprit.maybe_inlined, 3));
  return culprit.cost.changed ? "whose own edit does not account for it" : "which the change does not touch";
}

report::Finding finding_for(const Explanation& explanation) {
  const Comparison& found = *explanation.comparison;
  const std::string total =
      report::cost_change(found.total.base, found.total.head, found.unit) + " an iteration";
  switch (found.cause) {
    case Cause::no_slowdown:
      return {.message = "no slowdown was shown, so there is none to explain", .detail = total};
    case Cause::changed_function_waits:
      return {.message = fmt::format("{}, and {} now calls {}", waiting, found.culprit->cost.name,
                                     found.culprit->callee),
              .place = *found.culprit->blamed_line,
              .detail = total + " on a CPU"};
    case Cause::waiting:
      return {.message = std::string(waiting),
              .detail = fmt::format("{} on a CPU: {}", total, after_waiting)};
    case Cause::several_functions:
      return {
          .message = fmt::format("several changed functions grew: {}", join_some(found.grown, 4)),
          .detail = total +
                    ", with work that the benchmark does not time, so the profile cannot tell which counts"};
    case Cause::same_instructions:
      return {.message = "it runs much the same instructions, but they take longer",
              .detail = total + ": the cause may be code layout, caches, branch prediction or waiting"};
    case Cause::spread_out:
      return {.message = "the profile singles out no function",
              .detail = total + ": the growth is spread out, or too small for its samples to place"};
    case Cause::changed_function:
    case Cause::untouched_function:
      break;
  }
  const Culprit& culprit = *found.culprit;
  const auto& [name, place] = std::tie(culprit.cost.name, culprit.cost.place);
  report::Finding text{
      .message = fmt::format(
          "{} of the growth is in {}{}, {}", culprit.share > 0.95 ? "all" : percent(culprit.share),
          name == top_level ? "the top level of " + place.file : name,
          culprit.host.empty() ? "" : fmt::format(" (probably inlined into {})", culprit.host),
          relation_to_change(culprit)),
      .place = culprit.blamed_line.value_or(Place{}),
      .detail = how_it_grew(culprit, found.unit)};
  if (culprit.blamed_line) return text;
  text.detail +=
      !culprit.maybe_inlined.empty()
          ? "; build with -g to tell them apart"
          : fmt::format("; look at {}, and at build settings",
                        culprit.changed_caller.empty() ? "the data that it is given"
                                                       : "what " + culprit.changed_caller + " gives it");
  return text;
}

std::string where_kept(const Explanation& explanation) {
  const std::string folder = std::filesystem::path(explanation.raw.head).parent_path();
  return folder.empty() ? fmt::format("by {}, whose profiles could not be kept", explanation.tool)
                        : fmt::format("by {}, whose profiles are in {}", explanation.tool, folder);
}

}  // namespace

void describe(const std::vector<Explanation>& explanations, report::CheckResult& result) {
  const auto others = std::ssize(result.findings);
  std::set<std::pair<Cause, std::string>> said;
  for (const auto& explanation : explanations) {
    const std::string& number = explanation.subject.number;
    if (!explanation.comparison) {
      const bool waits = explanation.subject.slowdown.is_waiting();
      report::Finding text =
          with_log(waits ? fmt::format("{}: {}\n{}\n", number, waiting, after_waiting)
                         : fmt::format("{} was not profiled: {}", number, explanation.obstacle));
      result.add(waits ? rules::unexplained : rules::not_profiled, std::move(text)).subject = number;
      continue;
    }
    const Comparison& found = *explanation.comparison;
    result.profiles.push_back({number, explanation.tool, found.unit, found.functions, found.frames,
                               explanation.raw.base, explanation.raw.head});
    if (!said.emplace(found.cause, found.culprit ? found.culprit->cost.name : "").second) continue;
    report::Finding text = finding_for(explanation);
    text.message = fmt::format("{}: {}", number, text.message);
    text.detail += fmt::format("\n{}\n", where_kept(explanation));
    text.subject = found.culprit ? found.culprit->cost.name : number;
    if (said.size() == 1 && found.blames_change())
      result.next = fmt::format("read {}:{}, or add an `accept` entry if the slowdown is deliberate",
                                text.place.file, text.place.line);
    result.add(found.blames_change() ? rules::cause : rules::unexplained, std::move(text));
  }
  auto& findings = result.findings;
  const auto lesser = std::find_if(findings.begin(), findings.begin() + others,
                                   [](const auto& each) { return each.level != report::Level::error; });
  std::rotate(lesser, findings.begin() + others, findings.end());
}

}  // namespace holdfast::checks::bench::profile

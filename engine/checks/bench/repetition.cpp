#include <holdfast/checks/bench/repetition.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/reading_doubts.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/checks/bench/targets.hpp>

namespace holdfast::checks::bench {
namespace {

constexpr std::size_t most_unstable_findings = 1000;

void raise_shape_change(const Spec& spec, const numbers::ShapeChange& change, int run,
                        report::Check& result) {
  const auto shown = [](const std::optional<numbers::ShapeLine>& line) {
    return line ? shorten(line->text, 300) : "(no such line)";
  };
  const numbers::ShapeLine where = change.found.value_or(change.expected.value_or(numbers::ShapeLine{}));
  const std::string place = where.line > 0 ? fmt::format(" at line {} of {}", where.line, where.stream) : "";
  auto& finding = result.raise(
      rules::shape_changed,
      fmt::format("run {} differs from run 1{}, so their numbers cannot be lined up", run, place));
  finding.detail = fmt::format("run 1: {}\nrun {}: {}\n", shown(change.expected), run, shown(change.found));
  result.next = fmt::format("if that line is noise, remove it with {}, or start after it with {}",
                            setting(spec, "drop"), setting(spec, "from"));
  result.summary = fmt::format("the output changed shape in run {}", run);
  // Numbers that may have been paired wrongly are worse than none.
  result.numbers.clear();
}

}  // namespace

std::string describe_instability(const report::Number& number, double tolerance) {
  return fmt::format("varies from {} to {}{}", numbers::format_quantity(number.min, number.unit),
                     numbers::format_quantity(number.max, number.unit),
                     number.spread ? fmt::format(": a spread of {}, above the tolerance of {}",
                                                 percent(*number.spread), percent(tolerance))
                                   : " around a median of zero");
}

void judge_repetition(const Spec& spec, const Observations& seen, report::Check& result) {
  if (seen.shape_change) return raise_shape_change(spec, *seen.shape_change, seen.head.runs(), result);

  raise_unread(spec, seen, true, result);
  const auto& all = seen.head.series();
  const auto most_ambiguous = std::max_element(
      all.begin(), all.end(), [](const Series& a, const Series& b) { return a.ambiguity < b.ambiguity; });
  raise_ambiguous(spec, seen, *most_ambiguous, {}, result);
  if (result.verdict == report::Verdict::untrusted) return;

  std::map<std::string, std::size_t> counts;
  std::vector<const report::Number*> unstable;
  for (auto& number : result.numbers) {
    ++counts[number.stability];
    if (number.stability == "constant") continue;
    number.verdict = number.stability == "unstable" ? report::Verdict::broken : report::Verdict::held;
    if (number.verdict == report::Verdict::broken) unstable.push_back(&number);
  }
  std::stable_sort(unstable.begin(), unstable.end(), [](const auto* a, const auto* b) {
    return b->spread && (!a->spread || *a->spread > *b->spread);
  });
  unstable.resize(std::min(unstable.size(), most_unstable_findings));
  for (const auto* number : unstable)
    raise_on(result, rules::unstable_number, {}, number->name, describe_instability(*number, spec.tolerance));

  counts["ignored"] = seen.ignored.size();
  std::vector<std::string> parts;
  for (const char* word : {"unstable", "stable", "constant", "ignored"}) {
    if (counts[word] != 0) parts.push_back(fmt::format("{} {}", counts[word], word));
  }
  result.summary =
      fmt::format("{} found in {} runs: {}", plural(result.numbers.size() + seen.ignored.size(), "number"),
                  seen.head.runs(), join(parts, ", "));
  if (!unstable.empty()) {
    result.next = fmt::format(
        "do more work in each run or use a quieter machine; leave out numbers you do not quote with {}",
        setting(spec, "ignore"));
  }
}

}  // namespace holdfast::checks::bench

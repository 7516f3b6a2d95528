#include <holdfast/checks/bench/reading_doubts.hpp>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/checks/bench/targets.hpp>

namespace holdfast::checks::bench {

void raise_unread(const Spec& spec, const Observations& seen, bool all_count, report::Check& result) {
  for (const auto* rows : {&seen.unread, &seen.unread_in_base}) {
    // The base's output cannot be mended, and a number that it hides is reported as not compared.
    const bool in_head = rows == &seen.unread;
    if (rows->empty()) continue;
    auto& finding = result.raise(
        all_count && (in_head || !spec.rival.empty()) ? rules::row_unread : rules::row_passed_over,
        fmt::format("{} of {} output could not be read", plural(rows->size(), "line"),
                    in_head ? "the" : "the other side's"));
    finding.detail = last_lines(join(*rows, "\n"), 5);
    finding.next =
        fmt::format("keep other output off the results' lines or, if it is no result, remove it with {}",
                    setting(spec, "drop"));
  }
  if (seen.read_as_text.empty()) return;
  result.raise(rules::read_as_text, seen.read_as_text.front() + ", so it was read as text").next =
      fmt::format("mend the JSON, or set {} to text", setting(spec, "format"));
}

void raise_ambiguous(const Spec& spec, const Observations& seen, const Series& series, const Place& place,
                     report::Check& result) {
  using numbers::Ambiguity;
  const std::string mark = setting(spec, "decimal_mark");
  if (series.ambiguity == Ambiguity::list) {
    raise_on(result, rules::commas_assumed, place, series.name(),
             fmt::format("was read as the one number {:.0f}, but may be a list", series.values.front()))
        .next = fmt::format("print a space after each comma of a list, or set {} to point", mark);
  }
  // A count such as 1,500 is seldom meant otherwise, unless something shows it.
  const bool is_count = series.unit().empty() || numbers::convert(1, series.unit(), "B") == 1;
  if (series.ambiguity != Ambiguity::decimal_comma || (is_count && !seen.may_have_decimal_comma)) return;
  raise_on(result, seen.may_have_decimal_comma ? rules::decimal_mark_unknown : rules::commas_assumed, place,
           series.name(),
           seen.may_have_decimal_comma
               ? "has a comma before three digits, and other numbers have decimal commas"
               : "has a comma before three digits, which was taken to part thousands")
      .next = fmt::format("set {} to point or comma", mark);
}

}  // namespace holdfast::checks::bench

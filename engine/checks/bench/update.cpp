#include <holdfast/checks/bench/update.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/collect.hpp>
#include <holdfast/checks/bench/judge.hpp>
#include <holdfast/checks/bench/repetition.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/checks/bench/targets.hpp>
#include <holdfast/checks/run_reports.hpp>
#include <holdfast/store/files.hpp>

namespace holdfast::checks::bench {
namespace {

/// The check with no rules but its quotes, and no runs beyond the first.
Spec quotes_only(Spec spec) {
  std::erase_if(spec.holds, [](const Hold& hold) { return !hold.quote && !hold.defines_number(); });
  for (auto& hold : spec.holds) {
    if (!hold.quote)
      hold = {
          .key = hold.key, .place = hold.place, .ratio = hold.ratio, .match = hold.match, .size = hold.size};
  }
  spec.accepts.clear();
  spec.max_runs = spec.runs;
  return spec;
}

/// Returns how many numbers changed. The doc is read afresh, since another check may have moved its text.
std::size_t rewrite_doc(const Spec& spec, const Hold& hold, const std::filesystem::path& root,
                        const Observations& seen, report::Check& result) {
  std::string text = store::read_file(root / hold.doc, report_size_limit);
  auto quotes = numbers::find_quotes(text).quotes;
  std::size_t changed = 0;
  // From the end, so that the offsets still to come stay true.
  std::reverse(quotes.begin(), quotes.end());
  for (const auto& quote : quotes) {
    const auto number = std::find_if(result.numbers.begin(), result.numbers.end(),
                                     [&](const auto& each) { return each.name == quote.number; });
    if (quote.check != spec.common.name || number == result.numbers.end()) continue;
    const Place place{hold.place.file, quote.line, quote.column};
    // A bound goes past the worst run, so it need not repeat.
    const bool is_refused = number->stability == "unstable" && quote.min && quote.max;
    number->verdict = is_refused ? report::Verdict::broken : report::Verdict::held;
    if (number->verdict == report::Verdict::broken) {
      raise_on(result, rules::unstable_number, place, number->name,
               "was not rewritten: it " + describe_instability(*number, spec.tolerance));
      continue;
    }
    const auto as_quoted = [&](double value) {
      return in_quoted_unit(value, *seen.head.find(quote.number), {.quote = quote});
    };
    const double value = as_quoted(number->median);
    // A bound set at the median would break in half of all later runs.
    const std::string digits = numbers::restate(quote, !quote.min   ? as_quoted(number->max)
                                                       : !quote.max ? as_quoted(number->min)
                                                                    : value);
    // "Under 40 ms" is a claim that was chosen, not measured, and stays while it is true.
    const bool true_bound = (!quote.max && value >= *quote.min) || (!quote.min && value <= *quote.max);
    if (digits == quote.digits || true_bound) continue;
    text.replace(quote.offset, quote.digits.size(), digits);
    raise_on(result, rules::quote_updated, place, number->name,
             fmt::format("in {}:{} went from {} to {}", hold.doc, quote.line, quote.digits, digits));
    ++changed;
  }
  if (changed > 0) store::write_file(root / hold.doc, text);
  return changed;
}

}  // namespace

report::Check update_quotes(const Spec& spec, Context& context) {
  const Spec reduced = quotes_only(spec);
  const Observations seen = collect(reduced, context);
  report::Check result = judge(reduced, seen);
  const auto is_stale = [](const report::Finding& finding) {
    return finding.rule == rules::stale_quote.id || finding.rule == rules::quote_unstable.id;
  };
  std::erase_if(result.findings, is_stale);
  if (std::any_of(result.findings.begin(), result.findings.end(),
                  [](const auto& finding) { return finding.level == report::Level::error; }))
    return result;

  result.verdict = report::Verdict::held;
  for (auto& number : result.numbers) number.promise.clear();
  std::set<std::string> docs;
  std::size_t changed = 0;
  for (const auto& hold : reduced.holds) {
    if (hold.quote && docs.insert(hold.doc).second)
      changed += rewrite_doc(reduced, hold, context.tree.root, seen, result);
  }
  const bool refused = result.verdict != report::Verdict::held;
  result.result = refused ? "UNSTABLE" : changed > 0 ? "UPDATED" : "UNCHANGED";
  result.summary = fmt::format("{} rewritten{}", plural(changed, "quoted number"),
                               refused ? ", and some do not repeat" : "");
  result.next = refused ? "do more work in each run, raise `tolerance`, or quote a bound with max or min"
                : changed > 0 ? "review the change with `git diff`, and commit it"
                              : "";
  return result;
}

}  // namespace holdfast::checks::bench

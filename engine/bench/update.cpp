#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/markdown/quotes.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

/// Returns how many numbers changed. The doc is read afresh, since another check may have moved its text.
std::size_t rewrite_doc(const Spec& spec, const NumberRule& hold, const std::filesystem::path& root,
                        const Observations& seen, report::CheckResult& result) {
  const store::EditLock lock(root / hold.doc);
  const std::string text = store::read_file(root / hold.doc, report_size_limit);
  std::unordered_map<std::string_view, report::Number*> numbers;
  for (auto& number : result.numbers) numbers[number.name] = &number;
  std::string rewritten;
  std::size_t changed = 0, done = 0;
  for (const auto& quote : markdown::find_quotes(text).quotes) {
    if (quote.check != spec.common.name || !numbers.contains(quote.number)) continue;
    report::Number* const number = numbers.at(quote.number);
    const auto raise = [&](const report::Rule& rule, const std::string& words) {
      result.add(rule, {.message = quote.number + " " + words,
                        .place = {hold.place.file, quote.line, quote.column},
                        .subject = quote.number});
    };
    // A bound goes past the worst run, so it need not repeat.
    const bool is_refused = number->is_unstable() && quote.min && quote.max;
    number->verdict = is_refused ? report::Verdict::broken : report::Verdict::held;
    if (number->verdict == report::Verdict::broken) {
      raise(rules::unstable_number, "was not rewritten: it " + describe_instability(*number, spec.tolerance));
      continue;
    }
    const auto in_doc_unit = [&](double value) {
      return in_quoted_unit(value, *seen.head.find(quote.number), {.quote = quote});
    };
    const double value = in_doc_unit(number->median);
    // A bound set at the median would break in half of all later runs.
    const std::string digits = markdown::restate(quote, !quote.min   ? in_doc_unit(number->max)
                                                        : !quote.max ? in_doc_unit(number->min)
                                                                     : value);
    // "Under 40 ms" is a claim that was chosen, not measured, and stays while it is true.
    const bool true_bound = (!quote.max && value >= *quote.min) || (!quote.min && value <= *quote.max);
    const bool is_true = quote.min && quote.max && std::abs(value - quote.quoted.value) <= quote.step / 2;
    if (digits == quote.digits || true_bound || is_true) continue;
    rewritten.append(text, done, quote.offset - done).append(digits);
    done = quote.offset + quote.digits.size();
    raise(rules::quote_updated,
          fmt::format("in {}:{} went from {} to {}", hold.doc, quote.line, quote.digits, digits));
    ++changed;
  }
  if (changed > 0) store::write_file(root / hold.doc, rewritten.append(text, done));
  return changed;
}

}  // namespace

report::CheckResult BenchCheck::update(Context& context) const {
  Spec reduced = focused(spec, {.quotes = true});
  reduced.max_runs = reduced.runs;
  const Observations seen = collect(reduced, context);
  Judgement judged = judge(reduced, seen);
  std::erase_if(judged.findings, [](const auto& finding) {
    return finding.rule == &rules::stale_quote || finding.rule == &rules::quote_unstable;
  });
  judged.targets.clear();
  report::CheckResult result = describe(reduced, seen, judged);
  if (judged.verdict() >= report::Verdict::untrusted) return result;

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

#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/common.hpp>
#include <holdfast/numbers/options.hpp>
#include <holdfast/numbers/quotes.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench {

/// One entry of `hold`, or one number quoted in a doc.
struct NumberRule {
  std::string key{};
  Place place{};

  std::optional<numbers::Quantity> max{};
  std::optional<numbers::Quantity> min{};
  std::optional<double> spread{};
  std::optional<numbers::Quantity> regress{};  ///< a percentage, or an amount
  numbers::Better better = numbers::Better::unknown;

  // At most one of these defines the number; otherwise `key` finds it in the output.
  std::vector<std::string> ratio{};
  std::optional<Regex> match{};
  std::string size{};

  std::optional<numbers::Quote> quote{};
  std::string doc{};  ///< of the quote, relative to the tree

  /// With `regress`: a slowdown, as a fraction, that an undecided comparison must at least have excluded.
  /// It is infinite for `off`, and by default follows from the threshold.
  std::optional<double> rule_out{};
  std::optional<numbers::Quantity> drift{};  ///< as `regress`, against the check's `since`

  /// Whether it is the base's, and head has loosened or removed it.
  bool is_inherited = false;
  std::vector<std::string> waived{};  ///< names or globs of the numbers that it does not judge

  bool has_limit() const { return max || min || spread; }
  bool has_rule() const { return has_limit() || regress || drift; }
  bool defines_number() const { return !ratio.empty() || match || !size.empty(); }
};

struct Accept {
  std::string number{};
  numbers::Quantity up_to{};
  std::string reason{};
  Place place{};
  bool has_up_to = true;  ///< without it, the entry only lifts the base's rules
};

/// Teaches a harness that has no adapter. Each is words to add to `run`.
struct HarnessTemplate {
  std::vector<std::string> list{};
  std::vector<std::string> select{};  ///< with {name} or {pattern}
  std::vector<std::string> time{};    ///< with {seconds} or {milliseconds}
};

struct Spec {
  CheckConfig common{};
  int runs = 7;
  int warmup = 1;
  double tolerance = 0.1;
  std::vector<Regex> ignore{};
  numbers::ExtractOptions reading{};
  std::string report{};
  int max_runs = 1000;
  Seconds budget{300};
  std::vector<NumberRule> holds{};  ///< with none, every number must repeat
  std::vector<std::string> overlay{};
  std::vector<Accept> accepts{};
  /// For `compare A B`: the other side is this argv in the same tree, instead of `run` in the base.
  std::vector<std::string> rival{};
  /// For `repeat`: a failing exit is shown, but only repetition is judged.
  bool any_exit = false;
  std::string harness{};  ///< an adapter's name, or "none"; empty to recognise it
  std::optional<HarnessTemplate> harness_template{};
  std::optional<report::Pairing> pairing{};  ///< none for `auto`
  std::string since{};                       ///< a revision, or a glob for the newest matching tag
  bool explain = true;                       ///< whether `holdfast check` profiles the worst regressions
  bool measures_all = false;                 ///< even programs that are identical on both sides
  bool always_relinks = false;               ///< even if no number makes its layout a suspect
  std::string sole_benchmark{};  ///< for `why`: if a suite has just one of this name, no other is run

  bool compares() const;
  /// Whether a rule, or a ratio's operand, names this `process.` number.
  bool wants(std::string_view process_number) const;
  /// Whether any rule needs the numbers in the output.
  bool reads_output() const;
};

}  // namespace holdfast::checks::bench

#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/checks/common.hpp>
#include <holdfast/numbers/extract.hpp>
#include <holdfast/numbers/quotes.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench {

/// One entry of `hold`, or one number quoted in a doc.
struct Hold {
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
  std::optional<double> rule_out{};

  bool has_limit() const { return max || min || spread; }
  bool has_rule() const { return has_limit() || regress; }
  bool defines_number() const { return !ratio.empty() || match || !size.empty(); }
};

struct Accept {
  std::string number{};
  numbers::Quantity up_to{};
  std::string reason{};
  Place place{};
};

/// Teaches a harness that has no adapter. Each is words to add to `run`.
struct HarnessTemplate {
  std::vector<std::string> list{};
  std::vector<std::string> select{};  ///< with {name} or {pattern}
  std::vector<std::string> time{};    ///< with {seconds} or {milliseconds}
};

struct Spec {
  Common common{};
  int runs = 7;
  int warmup = 1;
  double tolerance = 0.1;
  std::vector<Regex> ignore{};
  numbers::ExtractOptions reading{};
  std::string report{};
  int max_runs = 400;
  Seconds budget{300};
  std::vector<Hold> holds{};  ///< with none, every number must repeat
  std::vector<std::string> overlay{};
  std::vector<Accept> accepts{};
  /// For `compare A B`: the other side is this argv in the same tree, instead of `run` in the base.
  std::vector<std::string> rival{};
  /// For `repeat`: a failing exit is shown, but only repetition is judged.
  bool any_exit = false;
  std::string harness{};  ///< an adapter's name, or "none"; empty to recognise it
  std::optional<HarnessTemplate> harness_template{};
  std::optional<report::Pairing> pairing{};  ///< none for `auto`

  bool compares() const;
  /// Whether a rule, or a ratio's operand, names this `process.` number.
  bool wants(std::string_view process_number) const;
  /// Whether any rule needs the numbers in the output.
  bool reads_output() const;
};

inline constexpr int most_runs = 1'000'000;

/// "`key`" in holdfast.yml, or "--key" on the command line.
std::string setting(const Spec& spec, std::string_view key);
bool is_process_number(std::string_view name);
/// "5%", "0.05" (the same) or an amount such as "2 ms".
Result<numbers::Quantity> parse_threshold(std::string_view text);
/// `auto` gives none.
Result<std::optional<report::Pairing>> parse_pairing(std::string_view text);
/// A percentage that is no less than `regress`.
Result<double> checked_rule_out(double rule_out, const std::optional<numbers::Quantity>& regress);
/// Whether the hold's key is this number's name or, as a glob, reaches it.
bool reaches(const Hold& hold, const numbers::Reading& reading);
Hold hold_of(const numbers::Quote& quote, const std::string& doc, const Place& place);
/// Those with no rule, whose number no other hold uses either.
std::vector<const Hold*> idle_holds(const Spec& spec);

}  // namespace holdfast::checks::bench

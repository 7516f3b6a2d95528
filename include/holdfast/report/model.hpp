#pragma once
// What a run of holdfast found. It is the JSON report, and every other format is rendered from it alone.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/provenance.hpp>

namespace holdfast::report {

/// In rising order of gravity.
enum class Verdict { skipped, held, inconclusive, untrusted, broken };
enum class Level { note, warning, error };

std::string_view name_of(Verdict verdict);
std::string_view name_of(Level level);

/// What a finding does to its check.
enum class Effect { note, warning, inconclusive, untrusted, broken };

/// The least grave verdict that a check can have after such a finding.
Verdict verdict_of(Effect effect);

/// Each kind keeps its rules as constants in its rules.hpp. Users depend on the ids.
struct Rule {
  std::string_view id;
  Effect effect;
  std::string_view about;  ///< one sentence that holds for every finding of the rule
};

/// An entry for a list in the configuration. Its keys are empty where it does not have them.
struct ConfigEntry {
  std::string list{};  ///< "accept" or "quarantine": the check's, or with `check` the file's own
  std::string check{}, number{}, test{}, up_to{}, until{}, max_rate{}, reason{};
  bool mute = false;

  bool operator==(const ConfigEntry&) const = default;
};

/// Text in a report may hold anything that a subject printed. Writers escape it.
struct Finding {
  std::string rule{};
  Level level = Level::note;
  std::string about{};
  std::string message{};  ///< one line
  Place place{};
  std::string subject{};               ///< the number, test or file that it is about; the same in every run
  std::string detail{};                ///< preformatted lines: a diff, the end of a log, YAML to paste
  std::string next{};                  ///< what to do about it
  std::string link{};                  ///< the http or https address of a ticket about it
  std::vector<ConfigEntry> entries{};  ///< those that `next` or `detail` offers for pasting

  bool is(const Rule& other) const { return rule == other.id; }
  bool operator==(const Finding&) const = default;
};

/// How the two runs of a pair were made: one after the other, or at the same moment on one CPU.
enum class Pairing { in_turn, together };
std::string_view name_of(Pairing pairing);

/// Why a comparison was left undecided.
enum class Doubt { few_pairs, noise, near_threshold, outliers, unconfirmed };
std::string_view name_of(Doubt doubt);
constexpr Doubt last_of(Doubt /*any*/) { return Doubt::unconfirmed; }

/// Head against base. Changes are fractions of the base, and positive when head is worse.
struct Comparison {
  std::vector<double> base_samples{};  ///< pair by pair with Number::samples; both are from runs alone
  double base_median = 0;
  double change = 0;
  std::optional<double> low{};  ///< the change's interval; none while too few pairs bound it
  std::optional<double> high{};
  double threshold = 0;
  bool higher_is_better = false;
  int pairs = 0;    ///< behind `change`, including those run together, which give no samples
  int layouts = 0;  ///< how many code layouts of each side they were spread over; 0 for the one build
  std::optional<Doubt> doubt{};
};

struct Number {
  std::string name{};
  std::string unit{};
  double median = 0;
  double min = 0;
  double max = 0;
  std::optional<double> spread{};  ///< range over median; none if it varies around a median of zero
  std::string stability{};         ///< constant, stable or unstable
  std::vector<double> samples{};
  std::string stream{};  ///< where the first run printed it
  int line = 0;
  std::optional<Verdict> verdict{};   ///< none if no rule judges it
  std::string promise{};              ///< the rules in words: "max 40 ms, spread 10%"
  std::optional<double> min_limit{};  ///< in `unit`
  std::optional<double> max_limit{};
  std::optional<Comparison> comparison{};
  std::optional<Pairing> pairing{};   ///< of a compared number
  std::optional<Comparison> drift{};  ///< against the commit that `since` names
  /// For a number that moved: its last levels in the history and then this run's, as multiples of the last in
  /// the history.
  std::vector<double> trend{};
  std::optional<bool>
      measured{};  ///< false if it was not compared, since its program is identical on both sides

  bool is_constant() const { return stability == "constant"; }
  bool is_unstable() const { return stability == "unstable"; }
};

/// What a test's failure is put down to.
enum class Blame { change, base, unknown };
std::string_view name_of(Blame blame);

/// What a change did to a test.
enum class TestChange { added, edited, renamed, removed, skipped };
std::string_view name_of(TestChange change);
constexpr TestChange last_of(TestChange /*any*/) { return TestChange::skipped; }

struct Test {
  std::string id{};
  std::string result{};  ///< STABLE-PASS, STABLE-FAIL, FLAKY or SKIPPED
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  double rate_low = 0;  ///< the 95% interval of its failure rate
  double rate_high = 0;
  bool excused = false;  ///< by quarantine or, if the base is to blame, as a known flake
  Place place{};
  std::string message{};  ///< its commonest failure
  /// One letter a run for the first runs: p passed, f failed, r passed on a retry, s skipped, - absent.
  /// Empty if every run went the same way.
  std::string history{};
  std::optional<Blame> blame{};      ///< in the test step, if it failed
  std::optional<Verdict> verdict{};  ///< in the test step, if it failed
  std::optional<double>
      retry_ms{};  ///< in the test step, if it failed: the time of its further runs, on both sides
  std::optional<double>
      duration_ms{};                   ///< in the test step: its time in the first run, as the runner gave it
  std::optional<TestChange> change{};  ///< in the test step

  bool is_flaky() const { return passed > 0 && failed > 0; }
};

struct Control {
  std::string name{};
  bool passed = false;
  std::string detail{};
};

/// A labelled value, shown in an aligned list.
struct Fact {
  std::string label{};
  std::string value{};
};

struct Table {
  std::string title{};
  std::vector<std::string> columns{};
  std::vector<std::vector<std::string>> rows{};
};

struct Culprit {
  std::string commit{};
  double probability = 0;
};

/// A function's own cost takes in the library code that it calls. That of a function which the change touches
/// takes in the untouched functions below it too.
struct FunctionCost {
  std::string name{};
  Place place{};  ///< its definition, if that was found; the changed line if the change touches it
  double base = 0;
  double head = 0;
  bool changed = false;
  std::optional<double> base_calls{};  ///< where the profiler counts them
  std::optional<double> head_calls{};
};

/// A box of a flame graph. Its costs take in the frames of greater depth that follow it.
struct FlameFrame {
  std::string name{};
  int depth = 0;
  double base = 0;
  double head = 0;
  bool changed = false;
};

/// One benchmark on both sides. Costs and calls are for one iteration.
struct Profile {
  std::string number{};
  std::string tool{};
  std::string unit{};                     ///< "instructions", "ns", or "%" of the base's time
  std::vector<FunctionCost> functions{};  ///< the largest growth first
  std::vector<FlameFrame> frames{};
  std::string base_file{};  ///< the profiler's own output
  std::string head_file{};
};

enum class ClaimKind { faster, fix, stable };
std::string_view name_of(ClaimKind kind);
constexpr ClaimKind last_of(ClaimKind /*any*/) { return ClaimKind::stable; }

/// What `holdfast prove` was asked. The check's summary is the sentence that says what was seen.
struct Claim {
  ClaimKind kind = ClaimKind::faster;
  std::string subject{};
  bool shown = false;
};

struct CheckResult {
  std::string name{};
  std::string kind{};
  Verdict verdict = Verdict::held;
  std::string result{};   ///< the kind's own word: STABLE, FLAKY, DIFFERENT, …
  std::string summary{};  ///< one short line that says what was seen
  int runs = 0;
  std::string description{};
  bool required = true;
  bool strict = false;
  std::vector<std::string> command{};
  std::optional<std::uint64_t> seed{};
  double duration_ms = 0;
  Place place{};
  std::string next{};  ///< the next step, for a check that did not hold or a search that has ended

  std::vector<Finding> findings{};
  std::vector<Number> numbers{};
  std::vector<Test> tests{};
  std::vector<Control> controls{};
  std::vector<Fact> facts{};
  std::vector<Table> tables{};
  std::optional<Culprit> culprit{};
  /// JSON text, when this is one shard's part of the runs: all that its kind needs to pool and judge again.
  std::string observations{};
  std::vector<Profile> profiles{};
  // With `name`, these say whose result it is.
  std::string project{};  ///< its folder, from the repository's root; empty for the root itself
  std::string label{};    ///< the leg of a matrix
  std::optional<Claim> claim{};
  std::vector<std::string> next_argv{};  ///< the command of holdfast's that `next` names, if it names one

  /// Adds a finding at the check's own place, and makes the verdict at least as grave as the rule's effect.
  /// The reference is good until the next call.
  Finding& raise(const Rule& rule, std::string message);
  /// The same for a finding that has its other text, and perhaps a place of its own.
  Finding& add(const Rule& rule, Finding text);
  /// For a check that had nothing to do. A finding that is graver than a warning keeps its verdict.
  void skip() { verdict = verdict == Verdict::held ? Verdict::skipped : verdict; }
  /// Whether this check makes the gate's exit code non-zero.
  bool fails_gate() const;
};

/// A name that tells a check from its namesakes: "api/tests [gcc]".
std::string title_of(std::string_view project, std::string_view name, std::string_view label);

struct Shard {
  int index = 1;  ///< from 1
  int count = 1;
};

struct Report {
  std::string version{};
  std::string command{};  ///< the holdfast command that made it: check, repeat, hunt, …
  Verdict verdict = Verdict::held;
  bool complete = true;
  std::optional<GitState> git{};
  Machine machine{};
  std::optional<std::string> base{};
  std::optional<Shard> shard{};
  std::string config_sha256{};  ///< of the configuration and the selection, so that shards can be matched
  std::vector<CheckResult> checks{};
  std::uint64_t time = 0;       ///< when it was made, in seconds since 1970; 0 if that is not known
  bool untracked_only = false;  ///< whether the tree was dirty only by files that git does not track
  bool merged = false;          ///< whether it was made of several reports
};

/// A copy whose checks have their titles as names, if it holds several projects or labels; else none.
std::optional<Report> with_titles(const Report& report);

/// The gravest verdict among the required checks; `held` if only optional ones ran.
Verdict overall_verdict(const std::vector<CheckResult>& checks);
/// 0, 1 for `broken`, or 3 for `untrusted`, a strict `inconclusive` and an incomplete report.
int exit_code(const Report& report);

}  // namespace holdfast::report

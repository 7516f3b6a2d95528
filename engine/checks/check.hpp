#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/checks/bisecting.hpp"
#include "engine/checks/claim.hpp"
#include "engine/config/keys.hpp"
#include "engine/digest/keys.hpp"
#include <holdfast/numbers/quotes.hpp>

namespace holdfast::checks {

class Check;

/// A check with what its base's version demands put back.
struct Tightened {
  /// A key that has the base's value again, and the rule that applies if that value is not met.
  struct Key {
    std::string name{};
    const report::Rule* symptom = nullptr;
  };
  std::unique_ptr<Check> check{};  ///< null if the kind has nothing that can be loosened
  std::vector<Key> keys{};
};

/// What the gate and the other commands need to know of a check. Its functions refer to the check, and one
/// that is unset is something that it cannot do. Paths are relative to the tree.
struct Traits {
  bool needs_command = true;
  bool measures = false;   ///< so other work on the machine would disturb it
  bool divisible = false;  ///< shards each take a share of its runs, instead of one shard taking it whole
  /// Whether it may prove divisible once it is built. Every shard then starts it, and it decides.
  std::function<bool(const Tree&)> may_divide{};
  std::vector<std::string> own_folders{};   ///< whose earlier content it replaces
  std::vector<std::string> policy_files{};  ///< that it is judged by, such as a record or a public key
  std::vector<std::string> stored_files{};  ///< that `update` may write, other than docs
  std::vector<history::QuarantineEntry> quarantine{};

  std::function<report::CheckResult(Context&, const std::optional<digest::PrivateKey>&)> update{};
  std::function<report::CheckResult(Context&)> calibrate{};
  /// `holdfast why`. `subject` is a test or a number, or empty.
  std::function<report::CheckResult(Context&, const std::string& subject, Seconds budget)> explain{};
  /// `holdfast prove`, by the kind of claim.
  std::map<report::ClaimKind, std::function<report::CheckResult(Context&, const Claim&)>> prove{};
};

/// One named check. A kind implements this, and adds a row to gate/project/kinds.cpp.
class Check {
 public:
  virtual ~Check() = default;
  virtual std::string_view kind() const = 0;
  virtual const CheckConfig& common() const = 0;
  /// Collects observations, judges them and words the judgement. After an interrupt it returns early, and the
  /// caller marks the result as unfinished. A thrown Error becomes `untrusted`.
  virtual report::CheckResult run(Context& context) const = 0;
  /// The table that reads holdfast.yml, or flags, into this check.
  virtual config::Keys keys() = 0;
  /// The same commands, under the thresholds and limits of `base` too, so that a change cannot loosen them
  /// and pass. `base` is of the same kind.
  virtual Tightened held_to(const Check& base) const = 0;

  /// Takes on a number that `doc` quotes. False if it has no numbers.
  virtual bool add_quote(const numbers::Quote& /*quote*/, const std::string& /*doc*/,
                         const Place& /*place*/) {
    return false;
  }
  /// What is wrong with it, now that it has all its keys and quotes.
  virtual std::vector<config::Problem> problems() const { return {}; }
  virtual Traits traits() const { return {}; }
  /// `holdfast bisect`. By default a trial is one run(), and each error that breaks it is a symptom. The
  /// method refers to this check.
  virtual TrialMethod trial_method() const;
};

/// The keys that every kind takes. `env` and `secrets` add to what `common` has; the others replace it.
config::Keys common_keys(CheckConfig& common);

struct Kind {
  std::string_view name;
  std::string_view help;
  std::unique_ptr<Check> (*make)(const CheckConfig& defaults);
  /// Pools the shards' parts of a divisible check and judges the whole. Null if the kind is never divided.
  report::CheckResult (*pool)(const std::vector<report::CheckResult>& parts);
};

}  // namespace holdfast::checks

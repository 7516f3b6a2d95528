#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/checks/context.hpp>
#include <holdfast/config/fields.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks {

/// One named promise. A kind implements this, and adds a row to gate/kinds.cpp.
class Check {
 public:
  virtual ~Check() = default;
  virtual std::string_view kind() const = 0;
  virtual const Common& common() const = 0;

  /// Collects observations, then judges them with a pure function. After an interrupt it returns early, and
  /// the caller marks the result as unfinished. A thrown Error becomes `untrusted`.
  virtual report::Check run(Context& context) const = 0;
  /// Rewrites what the check stores, for `holdfast update`. None if it stores nothing.
  virtual std::optional<report::Check> update(Context& /*context*/) const { return std::nullopt; }
  /// Whether it has thresholds that this machine's noise limits. If so, calibrate() measures that noise.
  virtual bool can_calibrate() const { return false; }
  virtual report::Check calibrate(Context& context) const { return run(context); }

  /// Files, relative to the tree, that are part of its promise, such as a record or a public key.
  virtual std::vector<std::string> policy_files() const { return {}; }
  /// Whether shards each take a share of its runs, instead of one shard taking it whole.
  virtual bool divisible() const { return false; }
  /// Whether it may prove divisible once it is built. Every shard then starts it, and it decides.
  virtual bool may_divide(const Tree& /*tree*/) const { return false; }
  /// Whether `run` must be given.
  virtual bool needs_command() const { return true; }
  /// Whether other work on the machine would disturb it.
  virtual bool needs_quiet() const { return false; }
};

struct Kind {
  std::string_view name;
  /// Reads the kind's own keys, noting errors through `fields`.
  std::unique_ptr<Check> (*read)(Common common, config::Fields& fields);
  /// Pools the shards' parts of a divisible check and judges the whole. Null if the kind is never divided.
  report::Check (*pool)(const std::vector<report::Check>& parts);
};

}  // namespace holdfast::checks

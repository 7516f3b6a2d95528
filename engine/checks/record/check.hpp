#pragma once

#include <memory>

#include <holdfast/checks/check.hpp>
#include <holdfast/checks/record/spec.hpp>
#include <holdfast/digest/keys.hpp>

namespace holdfast::checks::record {

/// Reads its record and key from the context's tree. To run in one tree by another's record, as bisect does,
/// set Context::read_policy_file.
class RecordCheck : public Check {
 public:
  explicit RecordCheck(Spec spec) : spec_(std::move(spec)) {}

  std::string_view kind() const override { return kind_name; }
  const Common& common() const override { return spec_.common; }
  /// The record, then the files that may lie beside it, relative to the tree.
  std::vector<std::string> stored_files() const;
  report::Check run(Context& context) const override;
  std::optional<report::Check> update(Context& context) const override { return update(context, {}); }
  /// Also signs the record, if there is a key.
  report::Check update(Context& context, const std::optional<digest::PrivateKey>& key) const;
  std::vector<std::string> policy_files() const override;

 private:
  Spec spec_;
};

std::unique_ptr<Check> read(Common common, config::Fields& fields);

}  // namespace holdfast::checks::record

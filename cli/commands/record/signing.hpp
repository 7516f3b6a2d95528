#pragma once

#include <optional>

#include "cli/command.hpp"
#include "engine/digest/keys.hpp"
#include "engine/gate/project/project.hpp"

namespace holdfast::cli {

Option sign_option(const std::string& what);
/// The key that --sign names, as a file or as env:NAME; that variable is hidden too. None without --sign.
std::optional<digest::PrivateKey> signing_key(const Arguments& arguments);

/// `check --sign` and `merge --sign`: an envelope beside the report.json in --out.
class ReportSigner {
 public:
  /// Throws an Error, before anything runs, if there would be nothing to sign with or nowhere to write.
  explicit ReportSigner(const Arguments& arguments);

  git::OwnPaths paths() const;
  /// Returns `exit_code`, but never 0 if the envelope could not be written. `any_tree_dirty` is for a merged
  /// report, which has the state of only one shard's tree.
  int sign(const report::Report& report, const gate::Project& policy, int exit_code,
           bool any_tree_dirty = false) const;
  /// Whether --out has an envelope, beside a report.json that this report would leave as it is.
  bool has_envelope_for(const report::Report& report) const;
  /// An earlier envelope would go on saying PASSED beside a report that it is not about.
  void remove_envelope() const;

 private:
  std::optional<digest::PrivateKey> key_;
  std::filesystem::path envelope_;
};

}  // namespace holdfast::cli

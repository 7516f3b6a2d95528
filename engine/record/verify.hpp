#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/judgement.hpp"
#include "engine/digest/keys.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/comparison.hpp"
#include "engine/record/stored/stored.hpp"
#include <holdfast/checks/record/spec.hpp>

namespace holdfast::checks::record {

/// The digest of a run's output that `spec` compares.
inline const std::string& compared_sha256(const Spec& spec, const Run& run) {
  return spec.raw ? run.output.raw_sha256 : run.output.normalised_sha256;
}

/// How two files differ, in bounded memory however long they or their lines are.
Difference difference(const std::filesystem::path& recorded, const std::filesystem::path& now);

/// What runs a record's own command again, in its folder and with its timeout and secrets.
Spec spec_of(const Record& record, CheckConfig common);

/// Runs `spec`'s command in the context's tree, which need not be where the record is stored.
Observations collect(Context& context, const Spec& spec, const Stored& stored, const Echo& echo = {});

struct Evidence {
  const Run* run = nullptr;  ///< the first that differs
  FileChange file{};
  std::optional<MovedTime> time{};
  bool is_other_stream = false;  ///< the text is the same, but not where it went
};

/// It refers to the Observations that it was made from.
struct Judgement : Findings<Evidence> {
  int reproduced = 0;
  bool is_flaky = false;
};

Judgement judge(const Spec& spec, const Observations& seen);
/// Judges, and words the judgement.
report::CheckResult report_on(const Spec& spec, const Observations& seen);

void note_files_not_written(const std::vector<std::string>& paths, report::CheckResult& result);
/// The result for a record that is refused before anything runs.
report::CheckResult refusal(const Spec& spec, const report::Rule& rule, const std::string& message,
                            const std::string& next);

/// Verifies a record in a checkout of its own commit, with its uncommitted patch if that was kept, after
/// running `setup` there. The user's tree is not touched.
report::CheckResult verify_at_commit(const Context& context, const Spec& spec, const Stored& stored,
                                     const std::vector<std::string>& setup, const Echo& echo = {});

/// Writes the envelope beside the record, unless that very envelope is there already. Returns its path.
std::filesystem::path sign(const Stored& stored, const digest::PrivateKey& key);

/// Why the record and the files beside it are not what `key` signed; none if they are.
std::optional<std::string> signature_problem(const Stored& stored, const digest::PublicKey& key);

/// Throws an Error that calls the file `name`.
digest::PublicKey read_public_key(const std::filesystem::path& path, const std::string& name);

}  // namespace holdfast::checks::record

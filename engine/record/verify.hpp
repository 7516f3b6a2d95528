#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/digest/keys.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/judge.hpp"
#include "engine/record/stored/stored.hpp"
#include <holdfast/checks/record/spec.hpp>

namespace holdfast::checks::record {

/// How two files differ, in bounded memory however long they or their lines are.
Difference difference(const std::filesystem::path& recorded, const std::filesystem::path& now);

/// The content for NAME.files.txt. Marks the files that are in it as kept.
std::string keep_texts(const std::filesystem::path& root, std::vector<File>& files);

/// For the first few kept files that `now` has otherwise, and still as text.
std::map<std::string, Difference> text_differences(const Stored& stored, const Run& now,
                                                   const std::filesystem::path& root);

/// What runs a record's own command again, in its folder and with its timeout and secrets.
Spec spec_of(const Record& record, CheckConfig common);

/// Runs `spec`'s command in the context's tree, which need not be where the record is stored.
Observations collect(Context& context, const Spec& spec, const Stored& stored, const Echo& echo = {});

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

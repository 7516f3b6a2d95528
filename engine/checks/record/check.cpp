#include <holdfast/checks/record/check.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/record/make.hpp>
#include <holdfast/checks/record/rules.hpp>
#include <holdfast/checks/record/signature.hpp>
#include <holdfast/checks/record/verify.hpp>
#include <holdfast/process/system.hpp>

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

/// The file in the tree or, where another revision's policy judges, a copy of that revision's in `folder`.
fs::path policy_file(const Context& context, const std::string& path, const fs::path& folder) {
  if (!context.read_policy_file) return context.tree.root / path;
  fs::path copy = folder / fs::path(path).filename();
  if (const auto content = context.read_policy_file(path)) store::write_file(copy, *content);
  return copy;
}

/// How the record is of something else than the check; none if it is not.
std::optional<std::string> mismatch(const Spec& spec, const Record& record, const fs::path& root) {
  if (record.command != spec.common.run)
    return "another command: " + shorten(replace_all(shell_join(record.command), "\n", " "), 200);
  if (record.cwd != portable_path(root, spec.common.cwd)) return "a run in another folder: " + record.cwd;
  std::vector<std::string> wanted;
  std::vector<std::string> recorded;
  for (const auto& path : spec.files) wanted.push_back(portable_path(root, path));
  for (const auto& file : record.run.files) recorded.push_back(file.path);
  if (std::is_permutation(wanted.begin(), wanted.end(), recorded.begin(), recorded.end()))
    return std::nullopt;
  return recorded.empty() ? "a run with no files" : "other files: " + join_some(recorded, 5);
}

/// Versions and reasons apart, so that a new release does not make every record look stale.
bool same_choices(const normalise::Set& left, const normalise::Set& right) {
  return std::equal(
      left.begin(), left.end(), right.begin(), right.end(),
      [](const auto& one, const auto& other) { return one.name == other.name && one.match == other.match; });
}

}  // namespace

report::Check RecordCheck::run(Context& context) const {
  const std::string update = fmt::format("holdfast update {}{}", shell_quote(spec_.common.name),
                                         spec_.key.empty() ? "" : " --sign KEY");
  const store::TemporaryFolder scratch(process::scratch_folder());
  std::vector<fs::path> files;
  for (const auto& file : stored_files()) files.push_back(policy_file(context, file, scratch.path()));
  const fs::path& path = files.front();
  if (!fs::exists(path)) {
    return refusal(spec_, rules::missing, "there is no record at " + spec_.record,
                   "make it, and commit it: " + update);
  }
  const auto stored = load(path);
  if (!stored) {
    return refusal(spec_, rules::damaged, fmt::format("{} cannot be used: {}", spec_.record, stored.error()),
                   "restore it from git, or make it again: " + update);
  }

  if (!spec_.key.empty()) {
    const auto key = read_public_key(policy_file(context, spec_.key, scratch.path() / "key"), spec_.key);
    if (const auto problem = signature_problem(*stored, key)) {
      return refusal(spec_, rules::bad_signature, *problem, "have the key's holder run: " + update);
    }
  }
  if (const auto other = mismatch(spec_, stored->record, context.tree.root)) {
    return refusal(spec_, rules::mismatch, fmt::format("{} is a record of {}", spec_.record, *other),
                   "make it again: " + update);
  }

  report::Check result = judge(spec_, collect(context, spec_, *stored));
  if (!same_choices(stored->record.normalisers, normalise::choose(spec_.normalise))) {
    result
        .raise(rules::normalisers_changed,
               "the record was made, and so is verified, with other normalisers than the check asks for")
        .next = update;
  }
  return result;
}

report::Check RecordCheck::update(Context& context, const std::optional<digest::PrivateKey>& key) const {
  const auto required = spec_.key.empty()
                            ? std::nullopt
                            : std::optional(read_public_key(context.tree.root / spec_.key, spec_.key));
  context.progress.begin(spec_.common.name, 1);
  const Made made = make(context, spec_);
  context.progress.end();
  const Run& run = made.stored.record.run;
  report::Check result = blank_result(spec_.common, kind_name);
  result.runs = 1;
  result.result = made.unchanged ? "UNCHANGED" : "RECORDED";
  result.summary = fmt::format("{}: {}, {}, {}", spec_.record, run.outcome.describe(),
                               plural(run.output.lines, "line"), strength(run.output.applied));
  if (!run.outcome.succeeded()) {
    result.raise(rules::failure_recorded,
                 fmt::format("the command ended with {}, and that is now what the check expects",
                             run.outcome.describe()));
  }
  if (!made.unchanged &&
      std::count(run.output.applied.begin(), run.output.applied.end(), "ansi-colour") > 0) {
    result
        .raise(rules::colour_stripped,
               "the output has colour codes, which were stripped and will not be checked")
        .next = "if they are part of the result, add `normalise: { off: [ansi-colour] }`";
  }
  for (const auto& path : made.not_written) {
    result.raise(rules::file_not_written, path + " was not written by the run; it was there before").subject =
        path;
  }
  if (key) {
    sign(made.stored, *key);
    result.summary += ", signed";
  }
  if (const auto problem = required ? signature_problem(made.stored, *required) : std::nullopt) {
    result.raise(rules::needs_signature, "check will refuse it: " + *problem).next =
        fmt::format("holdfast update {} --sign KEY, with the private half of {}",
                    shell_quote(spec_.common.name), spec_.key);
  }
  if (!made.unchanged || key)
    result.next = fmt::format("review and commit {}.*", beside(spec_.record, "").string());
  return result;
}

std::vector<std::string> RecordCheck::stored_files() const {
  return {spec_.record, beside(spec_.record, raw_suffix), beside(spec_.record, normalised_suffix),
          beside(spec_.record, envelope_suffix)};
}

std::vector<std::string> RecordCheck::policy_files() const {
  std::vector<std::string> files{spec_.record};
  if (!spec_.key.empty()) files.push_back(spec_.key);
  return files;
}

}  // namespace holdfast::checks::record

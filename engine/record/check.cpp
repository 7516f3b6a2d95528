#include "engine/record/check.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/rules.hpp"
#include "engine/record/verify.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

/// The file in the tree or, where another revision's policy judges, a copy of that revision's in `folder`.
fs::path policy_file(const Context& context, const std::string& path, const fs::path& folder) {
  if (!context.policy.read_file) return context.tree.root / path;
  fs::path copy = folder / fs::path(path).filename();
  if (const auto content = context.policy.read_file(path)) store::write_file(copy, *content);
  return copy;
}

/// Whether the record is of the check's script, from when a script went on after a command had failed.
bool is_older_script(const Record& record, const Spec& spec) {
  const auto& run = spec.common.run;
  return !run.empty() && run == process::shell(run.back()) &&
         record.command == std::vector<std::string>{"sh", "-c", run.back()};
}

/// How the record is of something else than the check; none if it is not.
std::optional<std::string> mismatch(const Spec& spec, const Record& record, const fs::path& root) {
  if (record.command != spec.common.run && !is_older_script(record, spec))
    return "another command: " + shorten(replace_all(shell_join(record.command), "\n", " "), 200);
  if (record.cwd != portable_path(root, spec.common.cwd)) return "a run in another folder: " + record.cwd;
  std::vector<std::string> wanted;
  const std::vector<std::string> recorded = record.wanted_files();
  for (const auto& path : spec.files) wanted.push_back(portable_path(root, path));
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

report::CheckResult RecordCheck::run(Context& context) const {
  const std::string update =
      holdfast_command(spec.common, "update") + (spec.key.empty() ? "" : " --sign KEY");
  const store::TemporaryFolder scratch(process::scratch_folder());
  std::vector<fs::path> files;
  for (const auto& file : traits().stored_files) files.push_back(policy_file(context, file, scratch.path()));
  const fs::path& path = files.front();
  if (!fs::exists(path)) {
    return refusal(spec, rules::missing, "there is no record at " + spec.record,
                   "make it, and commit it: " + update);
  }
  const auto stored = load(path);
  if (!stored) {
    return refusal(spec, rules::damaged, fmt::format("{} cannot be used: {}", spec.record, stored.error()),
                   "restore it from git, or make it again: " + update);
  }

  if (!spec.key.empty()) {
    const auto key = read_public_key(policy_file(context, spec.key, scratch.path() / "key"), spec.key);
    if (const auto problem = signature_problem(*stored, key)) {
      return refusal(spec, rules::bad_signature, *problem, "have the key's holder run: " + update);
    }
  }
  if (const auto other = mismatch(spec, stored->record, context.tree.root)) {
    return refusal(spec, rules::mismatch, fmt::format("{} is a record of {}", spec.record, *other),
                   "make it again: " + update);
  }

  Spec as_recorded = spec;
  as_recorded.common.run = stored->record.command;
  report::CheckResult result = report_on(spec, collect(context, as_recorded, *stored));
  if (!same_choices(stored->record.normalisers, normalise::choose(spec.normalise))) {
    result
        .raise(rules::normalisers_changed,
               "the record was made, and so is verified, with other normalisers than the check asks for")
        .next = update;
  }
  return result;
}

report::CheckResult RecordCheck::update(Context& context,
                                        const std::optional<digest::PrivateKey>& key) const {
  const auto required = spec.key.empty()
                            ? std::nullopt
                            : std::optional(read_public_key(context.tree.root / spec.key, spec.key));
  context.progress.begin(spec.common.name, 1);
  const NewRecord made = make(context, spec);
  context.progress.end();
  const Run& run = made.stored.record.run;
  report::CheckResult result = blank_result(spec.common, kind_name);
  result.runs = 1;
  result.result = made.unchanged ? "UNCHANGED" : "RECORDED";
  result.summary = fmt::format("{}: {}, {}, {}", spec.record, run.outcome.describe(),
                               plural(run.output.lines, "line"), strength(run.output.applied));
  if (!run.outcome.succeeded()) {
    result.raise(rules::failure_recorded,
                 fmt::format("the command ended with {}, and that is now what the check expects",
                             run.outcome.describe()));
  }
  if (!made.unchanged && std::ranges::count(run.output.applied, "ansi-colour") > 0) {
    result
        .raise(rules::colour_stripped,
               "the output has colour codes, which were stripped and will not be checked")
        .next = "if they are part of the result, add `normalise: { off: [ansi-colour] }`";
  }
  note_files_not_written(made.not_written, result);
  if (key) {
    sign(made.stored, *key);
    result.summary += ", signed";
  }
  if (const auto problem = required ? signature_problem(made.stored, *required) : std::nullopt) {
    result.raise(rules::needs_signature, "check will refuse it: " + *problem).next = fmt::format(
        "{} --sign KEY, with the private half of {}", holdfast_command(spec.common, "update"), spec.key);
  }
  if (!made.unchanged || key)
    result.next = fmt::format("review and commit {}.*", beside(spec.record, "").string());
  return result;
}

Tightened RecordCheck::held_to(const Check& base) const {
  const std::string& key = static_cast<const RecordCheck&>(base).spec.key;
  if (key.empty() || key == spec.key) return {};
  auto tight = std::make_unique<RecordCheck>(spec);
  tight->spec.key = key;
  return {std::move(tight), {{"key", &rules::bad_signature}}};
}

TrialMethod RecordCheck::trial_method() const {
  TrialMethod method = Check::trial_method();
  method.attempt = [this](Context& context, int /*number*/, const std::optional<Symptom>& /*sought*/) {
    auto result = run(context);
    const auto crash = std::ranges::find(result.findings, rules::exit_changed.id, &report::Finding::rule);
    if (crash == result.findings.end()) return trial_of(result);
    // A command that crashes has other output too, which says nothing of the output it would have had.
    return Trial{{{crash->subject, crash->rule}}, crash->message, result.runs};
  };
  return method;
}

Traits RecordCheck::traits() const {
  return {
      .policy_files = spec.key.empty() ? std::vector{spec.record} : std::vector{spec.record, spec.key},
      .stored_files = {spec.record, beside(spec.record, raw_suffix), beside(spec.record, normalised_suffix),
                       beside(spec.record, texts_suffix), beside(spec.record, envelope_suffix)},
      .update = std::bind_front(&RecordCheck::update, this)};
}

}  // namespace holdfast::checks::record

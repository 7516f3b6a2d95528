#include <algorithm>

#include <fmt/format.h>

#include "engine/checks/record/capture.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

/// With milliseconds, so that records made within one second still list in order.
std::string timestamp_now() {
  using namespace std::chrono;
  const auto now = system_clock::now();
  const std::string whole = format_timestamp(floor<seconds>(now));
  return fmt::format("{}.{:03}Z", whole.substr(0, whole.size() - 1),
                     duration_cast<milliseconds>(now - floor<seconds>(now)).count());
}

/// All that is known before the run.
Record planned(const Context& context, const Spec& spec, const std::string& patch) {
  Record record{.command = spec.common.run,
                .cwd = portable_path(context.tree.root, spec.common.cwd),
                .started_at = timestamp_now(),
                .timeout = spec.common.timeout,
                .normalisers = *normalise::supported(normalise::choose(spec.normalise)),
                .secrets = spec.common.secrets,
                .git = context.git,
                .patch_sha256 = patch.empty() ? "" : digest::sha256(patch),
                .machine = process::this_machine()};
  // git's own words may name the home folder.
  if (record.git) record.git->problem.clear();
  for (const auto& path : spec.files)
    record.run.files.push_back({.path = portable_path(context.tree.root, path)});
  return identified(record);
}

/// Masking these would make a record that cannot be verified, so they are refused.
void refuse_secrets(const Record& record, const Spec& spec, const std::string& patch) {
  const auto secrets = secret_values(spec.common);
  const auto leaks = [&](const std::string& text) { return process::mask_secrets(text, secrets) != text; };
  std::vector<std::string> words = record.command;
  for (const auto& each : record.normalisers) words.push_back(each.match);
  for (const auto& file : record.run.files) words.push_back(file.path);
  if (std::ranges::any_of(words, leaks)) {
    throw Error(
        "the command, a pattern or a file's name holds a secret's value, which the record would then hold "
        "too; "
        "let the command read the variable itself");
  }
  if (leaks(patch))
    throw Error("the uncommitted changes hold a secret's value, so they cannot be kept with the record");
}

void refuse_unsound(const Run& run, const Spec& spec, const fs::path& root) {
  // A check that promised a crash or a hang would stay green for as long as the fault lasted.
  if (!ran(run.outcome) || (spec.common.configured && run.outcome.ending != process::Ending::exited)) {
    throw Error(fmt::format("nothing was recorded: {}", run.outcome.describe()));
  }
  for (const auto& file : run.files) {
    if (!file.sha256.empty()) continue;
    throw Error(
        fmt::format("nothing was recorded: {} {} after the run ({})", file.path,
                    fs::is_directory(root / file.path) ? "is a folder, not a file," : "does not exist",
                    run.outcome.describe()));
  }
  if (all_dropped(run))
    throw Error("nothing was recorded: every line was dropped, so no change could ever be seen");
}

bool says_the_same(const Record& old, const Record& fresh) {
  return old.command == fresh.command && old.cwd == fresh.cwd && old.normalisers == fresh.normalisers &&
         old.secrets == fresh.secrets && old.run.outcome.ended_like(fresh.run.outcome) &&
         old.run.output.normalised_sha256 == fresh.run.output.normalised_sha256 &&
         old.run.files == fresh.run.files;
}

/// The record at `path`, if it and its text could stand for `fresh`.
std::optional<Stored> equivalent(const fs::path& path, const Record& fresh) {
  const auto old = load(path);
  if (!old || !says_the_same(old->record, fresh)) return std::nullopt;
  const store::TemporaryFolder scratch(process::scratch_folder());
  return normalised_text(*old, scratch.path()) ? std::optional(*old) : std::nullopt;
}

/// A record that is damaged, cut short or in a merge conflict still starts like one, or has its digest's key.
bool holds_record(const fs::path& path) {
  static const Regex mark(R"re("schema":\s*\d+,\s*"id":\s*"[0-9a-f]{12}"|"normalisedSha256")re");
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && fs::file_size(path) <= record_size_limit &&
         mark.found_in(store::read_file(path, record_size_limit));
}

bool holds_something(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !(fs::is_regular_file(path, ignored) && fs::is_empty(path, ignored));
}

[[noreturn]] void refuse_to_replace(const fs::path& path, const fs::path& root) {
  throw Error(
      fmt::format("nothing was recorded: {} is no file of a holdfast record, so it was left as it is. "
                  "Give `record` another path, or remove the file",
                  path.lexically_proximate(root).string()));
}

/// The suffixes of the files beside `path` that are known to belong to the record there.
std::vector<std::string_view> own_suffixes(const fs::path& path) {
  if (!holds_record(path)) return {};
  const auto old = load(path);
  if (!old) return {raw_suffix, normalised_suffix, envelope_suffix};
  const Output& output = old->record.run.output;
  return {output.normalised_sha256 == output.raw_sha256 ? raw_suffix : normalised_suffix, envelope_suffix};
}

}  // namespace

std::string portable_path(const fs::path& root, const std::string& path) {
  fs::path normal = fs::path(path).lexically_normal();
  if (const auto inside = normal.lexically_relative(root);
      normal.is_absolute() && !inside.empty() && *inside.begin() != "..") {
    normal = inside;
  }
  if (!normal.has_filename()) normal = normal.parent_path();
  return normal.empty() ? "." : normal.string();
}

NewRecord make(Context& context, const Spec& spec, const Echo& echo, const std::string& patch) {
  const fs::path& root = context.tree.root;
  Record record = planned(context, spec, patch);
  refuse_secrets(record, spec, patch);
  std::vector<std::string> files;
  for (const auto& file : record.run.files) files.push_back(file.path);

  // Opened first, so that a read-only tree is found out before the command has run.
  const bool shelved = spec.record.empty();
  const fs::path folder = shelved ? records_folder_of(root) : (root / spec.record).parent_path();
  const auto refuse_other_file = [&] {
    if (!shelved && holds_something(root / spec.record) && !holds_record(root / spec.record))
      refuse_to_replace(root / spec.record, root);
  };
  refuse_other_file();
  store::PendingFile json(folder);
  store::PendingFile raw(folder);
  store::PendingFile normalised(folder);
  // A check's record is committed, and raw output would bring home folders and ever-changing timings with it.
  Observed observed = observe(context, spec.common, record.normalisers, files,
                              {.raw = shelved ? &raw : nullptr, .normalised = &normalised, .echo = echo});
  refuse_unsound(observed.run, spec, root);
  record.run = std::move(observed.run);
  record = identified(record);

  const fs::path path = shelved ? folder / (record.id + ".json") : root / spec.record;
  if (const auto old = shelved ? std::nullopt : equivalent(path, record)) {
    return {.stored = *old, .not_written = observed.not_written, .unchanged = true};
  }
  refuse_other_file();
  const bool exact = record.run.output.normalised_sha256 == record.run.output.raw_sha256;
  const auto text_suffix = exact ? raw_suffix : normalised_suffix;
  auto stale = shelved ? std::vector<std::string_view>{} : own_suffixes(path);
  if (const auto text = beside(path, text_suffix);
      !shelved && std::erase(stale, text_suffix) == 0 && holds_something(text) &&
      digest::sha256_file(text) != record.run.output.normalised_sha256)
    refuse_to_replace(text, root);

  // The command may have removed the folder, as `git clean` does. The JSON goes last: it is the record.
  fs::create_directories(folder);
  json.write(to_json(record));
  if (!patch.empty()) store::write_file(beside(path, patch_suffix), patch);
  if (shelved) raw.commit(beside(path, raw_suffix));
  if (!shelved || !exact) normalised.commit(beside(path, text_suffix));
  json.commit(path);
  for (const auto suffix : stale) fs::remove(beside(path, suffix));
  return {.stored = {.record = record, .path = path}, .not_written = observed.not_written};
}

}  // namespace holdfast::checks::record

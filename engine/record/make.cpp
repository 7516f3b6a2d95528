#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include "engine/record/verify.hpp"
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
                .git = context.origin.git,
                .patch_sha256 = patch.empty() ? "" : digest::sha256(patch),
                .machine = process::this_machine()};
  // git's own words may name the home folder.
  if (record.git) record.git->problem.clear();
  if (record.git && record.git->branch) record.git->branch = masked(*record.git->branch);
  for (const auto& path : spec.files) record.file_patterns.push_back(portable_path(context.tree.root, path));
  return identified(record);
}

/// Masking these would make a record that cannot be verified, so they are refused.
void refuse_secrets(const Record& record, const std::string& patch) {
  std::vector<std::string> words = record.command;
  for (const auto& each : record.normalisers) words.push_back(each.match);
  words.insert(words.end(), record.file_patterns.begin(), record.file_patterns.end());
  for (const auto& file : record.run.files) words.push_back(file.path);
  words.push_back(record.cwd);
  if (const auto variable = known_secrets()->variable_in(join(words, "\n")); !variable.empty()) {
    throw Error(fmt::format(
        "the command, a pattern or a file's name holds a secret's value, that of {}, which the record would "
        "then hold too; let the command read the variable itself",
        variable));
  }
  if (const auto variable = known_secrets()->variable_in(patch); !variable.empty())
    throw Error(fmt::format(
        "the uncommitted changes hold a secret's value, that of {}, so they cannot be kept with the record",
        variable));
}

void refuse_unsound(const Run& run, const Spec& spec, const fs::path& root) {
  // A check that promised a crash or a hang would stay green for as long as the fault lasted. Tools that take
  // after git exit with 129 to show their usage.
  const process::Outcome& outcome = run.outcome;
  if (!ran(outcome) || (spec.common.configured && outcome.crashed() && outcome.code != 129)) {
    throw Error(fmt::format(
        "nothing was recorded: {}{}", outcome.describe(),
        outcome.ending == process::Ending::exited ? ", by which a shell reports a crash or a timeout" : ""));
  }
  for (const auto& file : run.files) {
    if (!file.sha256.empty()) continue;
    throw Error(fmt::format("nothing was recorded: {} {} after the run ({})", file.path,
                            fs::is_directory(root / file.path) ? "is an empty folder" : "does not exist",
                            outcome.describe()));
  }
  if (all_dropped(run))
    throw Error("nothing was recorded: every line was dropped, so no change could ever be seen");
}

/// What differs between a record and another run of its command; empty if nothing does. Whether a file was
/// written does not count.
std::string what_differs(const Record& record, Run run) {
  for (auto& file : run.files) file.written = true;
  const Output& output = record.run.output;
  if (!record.run.outcome.ended_like(run.outcome)) return "the exit status";
  if (const auto files = changed_files(record.run, run); !files.empty()) return files.front().path();
  const bool differs = output.normalised_sha256 != run.output.normalised_sha256 ||
                       moved_between_streams(output, run.output, false) || moved_time(record, run);
  return differs ? "the output" : "";
}

bool says_the_same(const Record& old, const Record& fresh) {
  return old.command == fresh.command && old.cwd == fresh.cwd && old.normalisers == fresh.normalisers &&
         old.secrets == fresh.secrets && old.file_patterns == fresh.file_patterns &&
         !old.run.output.stderr_sha256.empty() && what_differs(old, fresh.run).empty();
}

/// A record of what varies would fail some later change that did nothing. Also learns which files every run
/// writes.
void require_repetition(Context& context, const Spec& spec, Record& record, const fs::path& text) {
  const int repeats = record.run.outcome.wall < Seconds(10) ? 2 : 1;
  const Wanted wanted = wanted_by(record, spec, context.tree.root);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    store::PendingFile again(process::scratch_folder());
    const Run run = observe(context, spec.common, record.normalisers, wanted, {.normalised = &again});
    refuse_unsound(run, spec, context.tree.root);
    if (const std::string part = what_differs(record, run); !part.empty()) {
      const bool has_diff = run.output.normalised_sha256 != record.run.output.normalised_sha256;
      throw Error(fmt::format(
          "nothing was recorded: {} varies from run to run. Make it repeat, or leave out what varies with "
          "`drop`, `unordered` or `normalise.add`\n{}",
          part, has_diff ? difference(text, again.readable_path()).diff : ""));
    }
    for (std::size_t at = 0; at < run.files.size(); ++at)
      record.run.files[at].written &= run.files[at].written;
  }
}

/// A file that is only left from an earlier run must not become part of the promise.
void refuse_leftovers(const fs::path& path, const Record& fresh) {
  const auto old = load(path);
  if (!old || old->record.command != fresh.command) return;
  for (const auto& change : changed_files(old->record.run, fresh.run)) {
    if (change.recorded == nullptr || change.now == nullptr || !change.recorded->written ||
        change.now->written)
      continue;
    throw Error(fmt::format(
        "nothing was recorded: the run did not write {}, as it once did. Delete the file, and update again",
        change.path()));
  }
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
  if (!old) return {raw_suffix, normalised_suffix, texts_suffix, envelope_suffix};
  std::vector suffixes{text_suffix(old->record.run.output), envelope_suffix};
  if (!old->record.texts_sha256.empty()) suffixes.push_back(texts_suffix);
  return suffixes;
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
  refuse_secrets(record, patch);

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
  record.run = observe(context, spec.common, record.normalisers, wanted_by(record, spec, root),
                       {.raw = shelved ? &raw : nullptr, .normalised = &normalised, .echo = echo});
  refuse_unsound(record.run, spec, root);
  const auto not_written = files_not_written(record.run);
  if (std::ranges::equal(record.file_patterns, record.run.files, {}, {}, &File::path))
    record.file_patterns.clear();
  refuse_secrets(record, "");
  if (const auto variable = process::secret_in_file((shelved ? raw : normalised).readable_path());
      !variable.empty())
    throw Error(
        fmt::format("nothing was recorded: the output holds the value of {}, which is a secret. Keep it out "
                    "of the output",
                    variable));
  if (!shelved) {
    refuse_leftovers(root / spec.record, record);
    // Then two runs agree already.
    if (const auto old = equivalent(root / spec.record, record))
      return {.stored = *old, .not_written = not_written, .unchanged = true};
  }
  if (spec.common.configured) require_repetition(context, spec, record, normalised.readable_path());
  const std::string texts = keep_texts(root, record.run.files);
  if (!texts.empty()) record.texts_sha256 = digest::sha256(texts);
  record = identified(record);

  const fs::path path = shelved ? folder / (record.id + ".json") : root / spec.record;
  // The command may have removed the folder, as `git clean` does.
  fs::create_directories(folder);
  const store::EditLock lock(path);
  refuse_other_file();
  const auto compared_suffix = text_suffix(record.run.output);
  auto stale = shelved ? std::vector<std::string_view>{} : own_suffixes(path);
  const auto claim = [&](std::string_view suffix, const std::string& sha256) {
    const auto file = beside(path, suffix);
    if (!shelved && std::erase(stale, suffix) == 0 && holds_something(file) &&
        digest::sha256_file(file) != sha256)
      refuse_to_replace(file, root);
  };
  claim(compared_suffix, record.run.output.normalised_sha256);
  if (!texts.empty()) claim(texts_suffix, record.texts_sha256);

  // All is written before anything is replaced. The JSON goes last: it is the record.
  const std::string encoded = to_json(record);
  if (encoded.size() > record_size_limit)
    throw Error("nothing was recorded: there are too many files for one record");
  json.write(encoded);
  if (!texts.empty()) store::write_file(beside(path, texts_suffix), texts);
  if (!patch.empty()) store::write_file(beside(path, patch_suffix), patch);
  if (shelved) raw.commit(beside(path, raw_suffix));
  if (!shelved || compared_suffix != raw_suffix) normalised.commit(beside(path, compared_suffix));
  json.commit(path);
  for (const auto suffix : stale) fs::remove(beside(path, suffix));
  return {.stored = {.record = record, .path = path}, .not_written = not_written};
}

}  // namespace holdfast::checks::record

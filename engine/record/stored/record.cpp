#include "engine/record/stored/record.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/serialise.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"

namespace holdfast::normalise {

void keys(auto& io, Is<Normaliser> auto& normaliser) {
  io.key("name", normaliser.name);
  io.key("version", normaliser.version);
  io.key("reason", normaliser.reason);
  io.sparse("match", normaliser.match);
}

void keys(auto& io, Is<Times> auto& times) {
  io.key("minute", times.minute);
  io.key("count", times.count);
}

}  // namespace holdfast::normalise

namespace holdfast::checks::record {

void keys(auto& io, Is<Output> auto& output) {
  io.key("lines", output.lines);
  io.key("bytes", output.bytes);
  io.key("rawSha256", output.raw_sha256);
  io.key("normalisedSha256", output.normalised_sha256);
  io.key("normalisersApplied", output.applied);
  io.sparse("stderrSha256", output.stderr_sha256);
  io.sparse("stderrBytes", output.stderr_bytes);
  io.sparse("times", output.times);
}

void keys(auto& io, Is<File> auto& file) {
  io.key("path", file.path);
  io.key("bytes", file.bytes);
  io.key("sha256", file.sha256);
  io.sparse("written", file.written);
  io.sparse("kept", file.kept);
}

namespace {

constexpr int schema_version = 1;

/// A record's times and ending as they are stored. Whole numbers survive every JSON formatter unchanged;
/// fractions do not.
struct StoredEnding {
  std::uint64_t duration_ms = 0;
  std::optional<int> exit_code{};
  std::optional<int> signal{};
  bool timed_out = false;
  std::optional<std::uint64_t> timeout_ms{};
};

void record_keys(auto& io, auto& record, StoredEnding& ending) {
  io.key("id", record.id);
  io.key("command", record.command);
  io.key("cwd", record.cwd);
  io.key("startedAt", record.started_at);
  io.key("durationMs", ending.duration_ms);
  io.key("exitCode", ending.exit_code);
  io.sparse("signal", ending.signal);
  io.sparse("timedOut", ending.timed_out);
  io.sparse("timeoutMs", ending.timeout_ms);
  io.key("output", record.run.output);
  io.key("normalisers", record.normalisers);
  io.sparse("secrets", record.secrets);
  io.key("git", record.git);
  io.sparse("patchSha256", record.patch_sha256);
  io.key("machine", record.machine);
  io.sparse("utcOffsetMinutes", record.run.utc_offset);
  io.sparse("filePatterns", record.file_patterns);
  io.sparse("textsSha256", record.texts_sha256);
  io.key("files", record.run.files);
}

std::string canonical_form(const Json& json) { return nlohmann::json(json).dump(); }

std::string id_of(Json json) {
  json.erase("id");
  return digest::sha256(canonical_form(json)).substr(0, 12);
}

Json encode(const Record& record) {
  const auto milliseconds = [](Seconds time) {
    return static_cast<std::uint64_t>(std::llround(time.count() * 1000));
  };
  const process::Outcome& outcome = record.run.outcome;
  StoredEnding ending{.duration_ms = milliseconds(outcome.wall),
                      .timed_out = outcome.ending == process::Ending::timed_out};
  if (outcome.ending == process::Ending::exited) ending.exit_code = outcome.code;
  if (outcome.ending == process::Ending::signalled) ending.signal = outcome.code;
  if (record.timeout) ending.timeout_ms = milliseconds(*record.timeout);
  JsonWriter writer;
  writer.key("schema", schema_version);
  record_keys(writer, record, ending);
  return writer.take();
}

Record decode(const Json& json) {
  const auto seconds = [](std::uint64_t time) { return Seconds(static_cast<double>(time) / 1000); };
  Record record{.canonical = canonical_form(json)};
  StoredEnding ending;
  JsonReader reader(json);
  record_keys(reader, record, ending);
  if (!ending.timed_out && !ending.signal && !ending.exit_code)
    throw JsonMismatch{"must be a number", ".exitCode"};
  record.run.outcome = {.ending = ending.timed_out ? process::Ending::timed_out
                                  : ending.signal  ? process::Ending::signalled
                                                   : process::Ending::exited,
                        .code = ending.timed_out ? 0 : ending.signal.value_or(ending.exit_code.value_or(0)),
                        .wall = seconds(ending.duration_ms)};
  if (ending.timeout_ms) record.timeout = seconds(*ending.timeout_ms);
  return record;
}

}  // namespace

std::vector<std::string> Record::wanted_files() const {
  std::vector<std::string> paths = file_patterns;
  if (paths.empty()) std::ranges::transform(run.files, std::back_inserter(paths), &File::path);
  return paths;
}

Record identified(Record record) {
  try {
    record.id = id_of(encode(record));
    record.canonical = canonical_form(encode(record));
    return record;
  } catch (const Json::type_error&) {
    throw Error("a record holds only UTF-8, and the command, a path or the branch's name is not");
  }
}

std::string to_json(const Record& record) {
  // The usual order reads better, but would lose any field that only a later release knows.
  Json json = encode(record);
  const Json whole = *parse_json(record.canonical);
  return dump_json(canonical_form(json) == record.canonical ? json : whole);
}

Result<Record> from_json(std::string_view text) {
  const auto json = parse_json(text);
  if (!json)
    return Failure{contains(text, "\n<<<<<<< ") ? "it holds a merge conflict"
                                                : "it is not JSON: " + json.error()};
  if (!json->contains("schema") || !json->contains("id")) return Failure{"it is not a holdfast record"};
  if (json->at("schema") != schema_version) {
    return Failure{
        fmt::format("it has schema {}, and this holdfast reads only schema {}; use a newer release",
                    shorten(json->at("schema").dump(), 20), schema_version)};
  }
  if (json->at("id") != id_of(*json))
    return Failure{"it was changed after it was made: its content does not match its id"};
  try {
    Record record = decode(*json);
    if (record.command.empty()) return Failure{"it has no command"};
    if (record.commit() && !is_hex_id(*record.commit(), 40)) return Failure{"its commit is no commit id"};
    if (const auto set = normalise::supported(record.normalisers); !set) return Failure{set.error()};
    return record;
  } catch (const JsonMismatch& mismatch) {
    return Failure{"it does not fit the schema: " + mismatch.describe()};
  }
}

std::string strength(const std::vector<std::string>& applied) {
  return applied.empty() ? "exact" : fmt::format("normalised ({})", join(applied, ", "));
}

std::string describe(const std::optional<GitState>& git) {
  if (!git) return "not in a repository";
  return fmt::format("{}{}, {}", git->commit ? short_commit(*git->commit) : "no commit",
                     git->branch ? " on " + *git->branch : "",
                     !git->dirty   ? "state unknown"
                     : *git->dirty ? "dirty"
                                   : "clean");
}

std::string describe(const Machine& machine) {
  return fmt::format("{} {}, {}", machine.platform, machine.arch, plural(machine.cores, "core"));
}

}  // namespace holdfast::checks::record

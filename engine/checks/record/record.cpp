#include <holdfast/checks/record/record.hpp>

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <holdfast/base/provenance_json.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/digest/sha256.hpp>

namespace holdfast::checks::record {
namespace {

constexpr int schema_version = 1;

std::string canonical_form(const Json& json) { return nlohmann::json(json).dump(); }

std::string id_of(Json json) {
  json.erase("id");
  return digest::sha256(canonical_form(json)).substr(0, 12);
}

/// Whole numbers survive every JSON formatter unchanged; fractions do not.
std::int64_t milliseconds(Seconds time) { return std::llround(time.count() * 1000); }
Seconds from_milliseconds(const Json& json) { return Seconds(json.get<double>() / 1000); }

Json encode(const Record& record) {
  const auto& [outcome, output, files] = record.run;
  Json json{{"schema", schema_version},
            {"id", record.id},
            {"command", record.command},
            {"cwd", record.cwd},
            {"startedAt", record.started_at},
            {"durationMs", milliseconds(outcome.wall)},
            {"exitCode", outcome.ending == process::Ending::exited ? Json(outcome.code) : Json()}};
  if (outcome.ending == process::Ending::signalled) json["signal"] = outcome.code;
  if (outcome.ending == process::Ending::timed_out) json["timedOut"] = true;
  if (record.timeout) json["timeoutMs"] = milliseconds(*record.timeout);
  json["output"] = {{"lines", output.lines},
                    {"bytes", output.bytes},
                    {"rawSha256", output.raw_sha256},
                    {"normalisedSha256", output.normalised_sha256},
                    {"normalisersApplied", output.applied}};
  json["normalisers"] = Json::array();
  for (const auto& each : record.normalisers) {
    json["normalisers"].push_back({{"name", each.name}, {"version", each.version}, {"reason", each.reason}});
    if (!each.match.empty()) json["normalisers"].back()["match"] = each.match;
  }
  if (!record.secrets.empty()) json["secrets"] = record.secrets;
  json["git"] = git_to_json(record.git);
  if (!record.patch_sha256.empty()) json["patchSha256"] = record.patch_sha256;
  json["machine"] = machine_to_json(record.machine);
  json["files"] = Json::array();
  for (const auto& file : files) {
    json["files"].push_back({{"path", file.path}, {"bytes", file.bytes}, {"sha256", file.sha256}});
  }
  return json;
}

process::Outcome decode_outcome(const Json& json) {
  process::Outcome outcome{.wall = from_milliseconds(json.at("durationMs"))};
  if (json.value("timedOut", false)) {
    outcome.ending = process::Ending::timed_out;
  } else if (json.contains("signal")) {
    outcome.ending = process::Ending::signalled;
    json.at("signal").get_to(outcome.code);
  } else {
    json.at("exitCode").get_to(outcome.code);
  }
  return outcome;
}

Output decode_output(const Json& json) {
  return {.lines = json.at("lines").get<std::uint64_t>(),
          .bytes = json.at("bytes").get<std::uint64_t>(),
          .raw_sha256 = json.at("rawSha256").get<std::string>(),
          .normalised_sha256 = json.at("normalisedSha256").get<std::string>(),
          .applied = json.at("normalisersApplied").get<std::vector<std::string>>()};
}

Record decode(const Json& json) {
  // Built apart: if a later field throws, GCC 12 destroys a nested braced member twice.
  const Run run{.outcome = decode_outcome(json), .output = decode_output(json.at("output"))};
  Record record{.id = json.at("id").get<std::string>(),
                .command = json.at("command").get<std::vector<std::string>>(),
                .cwd = json.at("cwd").get<std::string>(),
                .started_at = json.at("startedAt").get<std::string>(),
                .run = run,
                .secrets = json.value("secrets", std::vector<std::string>()),
                .git = git_from_json(json.at("git")),
                .patch_sha256 = json.value("patchSha256", ""),
                .machine = machine_from_json(json.at("machine")),
                .canonical = canonical_form(json)};
  if (json.contains("timeoutMs")) record.timeout = from_milliseconds(json.at("timeoutMs"));
  for (const auto& each : json.at("normalisers")) {
    record.normalisers.push_back({.name = each.at("name").get<std::string>(),
                                  .version = each.at("version").get<int>(),
                                  .reason = each.at("reason").get<std::string>(),
                                  .match = each.value("match", "")});
  }
  for (const auto& each : json.at("files")) {
    record.run.files.push_back({.path = each.at("path").get<std::string>(),
                                .bytes = each.at("bytes").get<std::uint64_t>(),
                                .sha256 = each.at("sha256").get<std::string>()});
  }
  return record;
}

bool is_commit_id(const std::string& text) {
  return text.size() >= 40 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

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
    if (record.commit() && !is_commit_id(*record.commit())) return Failure{"its commit is no commit id"};
    if (const auto set = normalise::supported(record.normalisers); !set) return Failure{set.error()};
    return record;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    return Failure{fmt::format("it does not fit the schema: {}", message.substr(message.find("] ") + 2))};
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
  return fmt::format("{} {}, {}", machine.platform, machine.arch,
                     plural(static_cast<std::size_t>(machine.cores), "core"));
}

}  // namespace holdfast::checks::record

#include "engine/history/run.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/serialise.hpp"
#include "engine/digest/sha256.hpp"

namespace holdfast::history {

void keys(auto& io, Is<Numbers> auto& numbers) {
  io.key("names", numbers.names);
  io.key("units", numbers.units);
  io.key("better", numbers.better);
  io.key("values", numbers.values);
  io.sparse("ratios", numbers.ratios);
  io.sparse("margins", numbers.margins);
  io.sparse("pairs", numbers.pairs);
  io.sparse("carried", numbers.carried);
}

void keys(auto& io, Is<TestOutcome> auto& test) {
  io.key("id", test.id);
  io.key("passed", test.passed);
  io.key("failed", test.failed);
  io.sparse("flaky", test.flaky);
  io.sparse("message", test.message);
  io.sparse("wastedMs", test.wasted_ms);
}

void keys(auto& io, Is<Tests> auto& tests) {
  io.key("lists", tests.lists);
  io.key("passes", tests.passes);
  io.key("others", tests.others);
  io.sparse("timed", tests.timed);
  io.sparse("ms", tests.ms);
}

void keys(auto& io, Is<CheckRun> auto& check) {
  io.key("name", check.name);
  io.sparse("project", check.project);
  io.sparse("label", check.label);
  io.sparse("numbers", check.numbers);
  io.sparse("tests", check.tests);
}

void keys(auto& io, Is<Run> auto& run) {
  io.key("commit", run.commit);
  io.sparse("base", run.base);
  io.key("parents", run.parents);
  io.key("committed", run.committed);
  io.key("time", run.time);
  io.key("onDefaultBranch", run.on_default_branch);
  io.key("machine", run.machine);
  io.key("checks", run.checks);
}

Date day_of(Time time) {
  constexpr Time last_day = 2'932'896;  // of the year 9999
  return Date(std::chrono::days(std::min(time / 86'400, last_day)));
}

std::string kind_of(const Machine& machine) {
  return fmt::format("{} {}, {} cores", machine.platform, machine.arch, machine.cores);
}

std::string short_digest(std::string_view bytes) { return digest::sha256(bytes).substr(0, 24); }

std::string add_list(Lists& lists, std::vector<std::string> items) {
  return lists.emplace(short_digest(write_list(items)), std::move(items)).first->first;
}

std::string write_run(const Run& run) {
  JsonWriter writer;
  writer.key("schema", format_version);
  keys(writer, run);
  return dump_json(writer.take(), -1) + "\n";
}

Result<Run> read_run(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return Failure{"is damaged: " + json.error()};
  try {
    JsonReader reader(*json);
    int schema = 0;
    reader.key("schema", schema);
    if (schema > format_version)
      return Failure{fmt::format("has the newer format {}: upgrade holdfast to read it", schema)};
    Run run;
    keys(reader, run);
    if (!is_commit_id(run.commit)) return Failure{"is damaged: commit must be a commit's id"};
    return run;
  } catch (const JsonMismatch& mismatch) {
    return Failure{"is damaged: " + mismatch.describe()};
  }
}

std::string write_list(const std::vector<std::string>& items) { return dump_json(items, -1) + "\n"; }

Result<std::vector<std::string>> read_list(std::string_view text) {
  const auto json = parse_json(text);
  if (!json || !json->is_array() || !std::ranges::all_of(*json, &Json::is_string))
    return Failure{"it is not a JSON list of strings"};
  return json->get<std::vector<std::string>>();
}

std::vector<std::string> lists_named_by(const Run& run) {
  std::vector<std::string> ids;
  for (const auto& check : run.checks) {
    const auto& numbers = check.numbers;
    const auto& tests = check.tests;
    if (numbers) ids.insert(ids.end(), {numbers->names, numbers->units, numbers->better});
    if (tests) ids.insert(ids.end(), tests->lists.begin(), tests->lists.end());
  }
  return ids;
}

bool fits_lists(const Run& run, const Lists& lists) {
  return std::ranges::all_of(run.checks, [&](const CheckRun& check) {
    if (check.tests && check.tests->timed.size() != check.tests->ms.size()) return false;
    if (!check.numbers) return true;
    const Numbers& numbers = *check.numbers;
    const auto fits = [&](const auto& column) { return column.size() == numbers.values.size(); };
    const auto fits_if_there = [&](const auto& column) { return column.empty() || fits(column); };
    return fits(lists.at(numbers.names)) && fits(lists.at(numbers.units)) && fits(lists.at(numbers.better)) &&
           fits_if_there(numbers.ratios) && fits_if_there(numbers.margins) && fits_if_there(numbers.pairs) &&
           fits_if_there(numbers.carried);
  });
}

}  // namespace holdfast::history

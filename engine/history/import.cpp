#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/serialise.hpp"
#include "engine/history/sources.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::history {
namespace {

const Json& member(const Json& object, const char* key) {
  if (!object.is_object() || !object.contains(key)) throw Error(fmt::format("it has no '{}'", key));
  return object[key];
}

std::string text_of(const Json& object, const char* key) {
  const Json value = object.is_object() ? object.value(key, Json("")) : Json("");
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

/// The action takes a number in quotes too, and writes NaN as null.
double value_of(const Json& bench) {
  const Json& given = member(bench, "value");
  const Json value = given.is_string() ? Json::parse(given.get<std::string>(), nullptr, false) : given;
  if (!value.is_number() && !value.is_null())
    throw Error(fmt::format("the value {} is not a number", shorten(given.dump(), 40)));
  return value.is_null() ? std::nan("") : value.get<double>();
}

/// From 2020-01-02T03:04:05+09:00, or the same with a Z.
std::optional<Time> time_of(const std::string& timestamp) {
  static const Regex form(R"(^(\d{4}-\d\d-\d\d)T(\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:Z|([+-])(\d\d):(\d\d))$)");
  const auto match = form.find(timestamp);
  const auto day = parse_date(match.empty() ? "" : match[1]);
  if (!day) return std::nullopt;
  const auto number = [&](std::size_t group) {
    return match[group].empty() ? 0L : std::stol(std::string(match[group]));
  };
  const long zone = (number(6) * 60 + number(7)) * (match[5] == "-" ? -1 : 1);
  return std::max(
      0L, day->time_since_epoch().count() * 86'400 + (number(2) * 60 + number(3) - zone) * 60 + number(4));
}

Run run_of(const Json& entry, const std::string& check, Lists& lists) {
  const Json &commit = member(entry, "commit"), &date = member(entry, "date"),
             &benches = member(entry, "benches");
  if (!is_commit_id(text_of(commit, "id"))) throw Error("its commit has no id");
  if (!date.is_number_unsigned()) throw Error("its date is not a count of milliseconds");
  if (!benches.is_array()) throw Error("its benches are not a list");
  std::vector<std::string> names, units;
  Numbers numbers;
  for (const auto& bench : benches) {
    numbers.values.push_back(value_of(bench));
    names.push_back(text_of(bench, "name"));
    // For Go, the action leaves the rest of the line in the unit: "ns/op\t 112 B/op".
    const std::string unit = text_of(bench, "unit");
    units.emplace_back(trim(std::string_view(unit).substr(0, unit.find('\t'))));
  }
  // For the other tools the unit tells.
  const std::string tool = text_of(entry, "tool");
  const char* better = tool == "customBiggerIsBetter"    ? "higher"
                       : tool == "customSmallerIsBetter" ? "lower"
                                                         : "";
  numbers.better = add_list(lists, std::vector<std::string>(names.size(), better));
  numbers.names = add_list(lists, std::move(names));
  numbers.units = add_list(lists, std::move(units));
  const Time time = date.get<Time>() / 1000;
  return {.id = short_digest(check + dump_json(entry, -1)),
          .commit = text_of(commit, "id"),
          .committed = time_of(text_of(commit, "timestamp")).value_or(time),
          .time = time,
          .on_default_branch = true,
          .machine = "imported",
          .checks = {{.name = check, .numbers = std::move(numbers)}}};
}

}  // namespace

History read_benchmark_action(std::string_view text, const std::string& check) {
  text = trim(without_byte_order_mark(text));
  if (text.starts_with("window.BENCHMARK_DATA")) text.remove_prefix(text.find('=') + 1);
  if (text.ends_with(';')) text.remove_suffix(1);
  const auto json = parse_json(text);
  if (!json) throw Error("it is not github-action-benchmark's data: " + json.error());
  const Json& suites = member(*json, "entries");
  if (!suites.is_object()) throw Error("its entries are not an object");
  if (!check.empty() && suites.size() > 1)
    throw Error(
        fmt::format("it has {} suites, which cannot all become one check: leave out --check", suites.size()));
  History found;
  for (const auto& [suite, entries] : suites.items()) {
    std::size_t number = 0;
    for (const auto& entry : entries) {
      ++number;
      try {
        found.runs.push_back(run_of(entry, check.empty() ? suite : check, found.lists));
      } catch (const Error& error) {
        throw Error(fmt::format("entry {} of '{}' is wrong: {}", number, shorten(suite, 100), error.what()));
      }
    }
  }
  return found;
}

}  // namespace holdfast::history

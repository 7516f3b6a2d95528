#include "engine/report/json.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "engine/base/secrets.hpp"
#include "engine/base/serialise.hpp"

namespace holdfast::report {

constexpr int schema_version = 1;

constexpr Verdict last_of(Verdict) { return Verdict::broken; }
constexpr Pairing last_of(Pairing) { return Pairing::together; }
constexpr Blame last_of(Blame) { return Blame::unknown; }
constexpr Level last_of(Level) { return Level::error; }

void keys(auto& io, Is<ConfigEntry> auto& entry) {
  io.key("list", entry.list);
  io.sparse("check", entry.check);
  io.sparse("number", entry.number);
  io.sparse("test", entry.test);
  io.sparse("up_to", entry.up_to);
  io.sparse("until", entry.until);
  io.sparse("max_rate", entry.max_rate);
  io.sparse("reason", entry.reason);
  io.sparse("mute", entry.mute);
}

void keys(auto& io, Is<Finding> auto& finding) {
  io.key("rule", finding.rule);
  io.key("level", finding.level);
  io.key("message", finding.message);
  keys(io, finding.place);
  io.key("subject", finding.subject);
  io.key("about", finding.about);
  io.key("detail", finding.detail);
  io.key("next", finding.next);
  io.sparse("link", finding.link);
  io.sparse("entries", finding.entries);
}

void keys(auto& io, Is<Comparison> auto& comparison) {
  io.key("baseMedian", comparison.base_median);
  io.key("change", comparison.change);
  io.key("low", comparison.low);
  io.key("high", comparison.high);
  io.key("threshold", comparison.threshold);
  io.key("baseSamples", comparison.base_samples);
  io.sparse("higherIsBetter", comparison.higher_is_better);
  io.sparse("pairs", comparison.pairs);
  io.sparse("layouts", comparison.layouts);
  io.sparse("doubt", comparison.doubt);
}

void keys(auto& io, Is<Number> auto& number) {
  io.key("name", number.name);
  io.key("unit", number.unit);
  io.key("median", number.median);
  io.key("min", number.min);
  io.key("max", number.max);
  io.key("spread", number.spread);
  io.key("stability", number.stability);
  io.key("samples", number.samples);
  io.sparse("stream", number.stream);
  io.sparse("line", number.line);
  io.sparse("verdict", number.verdict);
  io.sparse("promise", number.promise);
  io.sparse("minLimit", number.min_limit);
  io.sparse("maxLimit", number.max_limit);
  io.sparse("comparison", number.comparison);
  io.sparse("pairing", number.pairing);
  io.sparse("drift", number.drift);
  io.sparse("trend", number.trend);
  io.sparse("measured", number.measured);
}

void keys(auto& io, Is<Test> auto& test) {
  io.key("id", test.id);
  io.key("result", test.result);
  io.key("passed", test.passed);
  io.key("failed", test.failed);
  io.key("skipped", test.skipped);
  io.key("rateLow", test.rate_low);
  io.key("rateHigh", test.rate_high);
  io.key("excused", test.excused);
  io.sparse("file", test.place.file);
  io.sparse("line", test.place.line);
  io.sparse("column", test.place.column);
  io.sparse("message", test.message);
  io.sparse("history", test.history);
  io.sparse("blame", test.blame);
  io.sparse("verdict", test.verdict);
  io.sparse("retryMs", test.retry_ms);
  io.sparse("durationMs", test.duration_ms);
  io.sparse("change", test.change);
}

void keys(auto& io, Is<Control> auto& control) {
  io.key("name", control.name);
  io.key("passed", control.passed);
  io.key("detail", control.detail);
}

void keys(auto& io, Is<Fact> auto& fact) {
  io.key("label", fact.label);
  io.key("value", fact.value);
}

void keys(auto& io, Is<Table> auto& table) {
  io.key("title", table.title);
  io.key("columns", table.columns);
  io.key("rows", table.rows);
}

void keys(auto& io, Is<Culprit> auto& culprit) {
  io.key("commit", culprit.commit);
  io.key("probability", culprit.probability);
}

void keys(auto& io, Is<Claim> auto& claim) {
  io.key("kind", claim.kind);
  io.key("subject", claim.subject);
  io.key("shown", claim.shown);
}

void keys(auto& io, Is<FunctionCost> auto& function) {
  io.key("name", function.name);
  io.key("file", function.place.file);
  io.key("line", function.place.line);
  io.key("base", function.base);
  io.key("head", function.head);
  io.key("changed", function.changed);
  io.sparse("baseCalls", function.base_calls);
  io.sparse("headCalls", function.head_calls);
}

void keys(auto& io, Is<FlameFrame> auto& frame) {
  io.key("name", frame.name);
  io.key("depth", frame.depth);
  io.key("base", frame.base);
  io.key("head", frame.head);
  io.sparse("changed", frame.changed);
}

void keys(auto& io, Is<Profile> auto& profile) {
  io.key("number", profile.number);
  io.key("tool", profile.tool);
  io.key("unit", profile.unit);
  io.key("functions", profile.functions);
  io.key("frames", profile.frames);
  io.key("baseFile", profile.base_file);
  io.key("headFile", profile.head_file);
}

void keys(auto& io, Is<CheckResult> auto& check) {
  io.key("name", check.name);
  io.sparse("project", check.project);
  io.sparse("label", check.label);
  io.key("kind", check.kind);
  io.key("verdict", check.verdict);
  io.key("result", check.result);
  io.key("summary", check.summary);
  io.key("runs", check.runs);
  io.key("description", check.description);
  io.key("required", check.required);
  io.key("strict", check.strict);
  io.key("command", check.command);
  io.key("seed", check.seed);
  io.key("durationMs", check.duration_ms);
  keys(io, check.place);
  io.key("next", check.next);
  io.sparse("nextArgv", check.next_argv);
  io.sparse("claim", check.claim);
  io.sparse("culprit", check.culprit);
  io.key("findings", check.findings);
  io.key("numbers", check.numbers);
  io.key("tests", check.tests);
  io.key("controls", check.controls);
  io.key("facts", check.facts);
  io.key("tables", check.tables);
  io.sparse("profiles", check.profiles);
  io.embedded("observations", check.observations);
}

void keys(auto& io, Is<Shard> auto& shard) {
  io.key("index", shard.index);
  io.key("count", shard.count);
}

void keys(auto& io, Is<Report> auto& report) {
  io.key("version", report.version);
  io.key("command", report.command);
  io.key("verdict", report.verdict);
  io.key("complete", report.complete);
  io.sparse("time", report.time);
  io.key("git", report.git);
  io.sparse("untrackedOnly", report.untracked_only);
  io.key("machine", report.machine);
  io.key("base", report.base);
  io.key("shard", report.shard);
  io.sparse("merged", report.merged);
  io.key("configSha256", report.config_sha256);
  io.key("checks", report.checks);
}

namespace {

/// Goes by the lists of keys, so that no field can be forgotten.
class Masker {
 public:
  explicit Masker(const Secrets& secrets) : secrets_(secrets) {}

  void key(std::string_view name, auto& value) const {
    // holdfast's own words must stay readable, though a secret may be one of them.
    constexpr std::array own{"rule",    "about",  "kind", "result",       "stability",  "history", "tool",
                             "version", "commit", "base", "configSha256", "diffSha256", "machine", "stream"};
    if (std::ranges::count(own, name) == 0) mask(value);
  }
  void sparse(std::string_view name, auto& value) const { key(name, value); }
  void embedded(std::string_view /*name*/, std::string& text) const {
    if (text.empty()) return;
    Json json = *parse_json(text);
    mask(json);
    text = dump_json(json, -1);
  }

 private:
  void mask(std::string& text) const {
    if (!text.empty()) text = secrets_.mask(text);
  }
  /// Seeds and dates are held as strings too, and a key starts with a word that judging goes by.
  void mask(Json& json) const {
    if (json.is_string()) {
      auto& text = json.get_ref<std::string&>();
      if (text.find_first_not_of("0123456789-") != std::string::npos) mask(text);
    } else if (json.is_array()) {
      for (auto& item : json) mask(item);
    } else if (json.is_object()) {
      Json renamed = Json::object();
      for (const auto& [name, value] : json.items()) {
        const auto rest = std::min(name.find(' '), name.size());
        mask(renamed[name.substr(0, rest) + secrets_.mask(name.substr(rest))] = value);
      }
      json = std::move(renamed);
    }
  }
  template <typename T>
  void mask(T& value) const {
    if constexpr (requires { value.has_value(); }) {
      if (value) mask(*value);
    } else if constexpr (requires { value.begin(); }) {
      for (auto& item : value) mask(item);
    } else if constexpr (std::is_class_v<T>) {
      keys(*this, value);
    }
  }

  const Secrets& secrets_;
};

}  // namespace

void mask_secrets(Report& report) {
  const auto secrets = known_secrets();
  if (secrets->empty()) return;
  // These two say which checks of several reports are one, and are the project's own words.
  const std::string command = report.command;
  std::vector<std::string> names;
  for (const auto& check : report.checks) names.push_back(check.name);
  const Masker masker(*secrets);
  keys(masker, report);
  report.command = command;
  for (std::size_t at = 0; at < names.size(); ++at) report.checks[at].name = names[at];
}

std::string to_json(const Report& report) {
  JsonWriter writer;
  writer.key("schema", schema_version);
  keys(writer, report);
  return dump_json(writer.take());
}

Result<Report> from_json(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return Failure{json.error()};
  try {
    JsonReader reader(*json);
    int schema = 0;
    reader.key("schema", schema);
    if (schema != schema_version) {
      return Failure{fmt::format("the report has schema {}, and holdfast {} reads only schema {}", schema,
                                 version(), schema_version)};
    }
    Report report;
    keys(reader, report);
    return report;
  } catch (const JsonMismatch& mismatch) {
    return Failure{"not a holdfast report: " + mismatch.describe()};
  }
}

}  // namespace holdfast::report

#include <holdfast/report/json.hpp>

#include <limits>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include <holdfast/base/provenance_json.hpp>
#include <holdfast/base/text.hpp>

namespace holdfast::report {
namespace {

constexpr int schema_version = 1;

// Each type lists its keys once, for writing and for reading. A `key` is always there; a `sparse` one is left
// out while it holds its type's default.

/// `T` or `const T`.
template <typename Given, typename T>
concept Is = std::is_same_v<std::remove_const_t<Given>, T>;

void keys(auto& io, Is<Place> auto& place) {
  io.key("file", place.file);
  io.key("line", place.line);
  io.sparse("column", place.column);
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

void keys(auto& io, Is<Check> auto& check) {
  io.key("name", check.name);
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
  io.sparse("culprit", check.culprit);
  io.key("findings", check.findings);
  io.key("numbers", check.numbers);
  io.key("tests", check.tests);
  io.key("controls", check.controls);
  io.key("facts", check.facts);
  io.key("tables", check.tables);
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
  io.key("git", report.git);
  io.key("machine", report.machine);
  io.key("base", report.base);
  io.key("shard", report.shard);
  io.key("configSha256", report.config_sha256);
  io.key("checks", report.checks);
}

template <typename T>
constexpr bool is_scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

class Writer {
 public:
  // The object is a vector whose growth copies every value in it, however large.
  Writer() { object_.reserve(24); }

  void key(const char* name, const auto& value) { object_.emplace_back(name, write(value)); }
  template <typename T>
  void sparse(const char* name, const T& value) {
    if (value != T{}) key(name, value);
  }
  template <typename T>
  void sparse(const char* name, const std::optional<T>& value) {
    if (value) key(name, *value);
  }
  void embedded(const char* name, const std::string& text) {
    if (!text.empty()) object_.emplace_back(name, *parse_json(text));
  }
  Json take() { return std::move(object_); }

 private:
  template <typename T>
  static Json write(const T& value) {
    if constexpr (is_scalar<T>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(name_of(value));
    } else {
      Writer writer;
      keys(writer, value);
      return writer.take();
    }
  }
  template <typename T>
  static Json write(const std::optional<T>& value) {
    return value ? write(*value) : Json();
  }
  template <typename T>
  static Json write(const std::vector<T>& values) {
    Json::array_t array;
    array.reserve(values.size());
    for (const auto& value : values) array.push_back(write(value));
    return array;
  }
  static Json write(const std::optional<GitState>& git) { return git_to_json(git); }
  static Json write(const Machine& machine) { return machine_to_json(machine); }

  Json::object_t object_;
};

/// Thrown where a value is wrong. Each level that it passes through puts its own step in front of `path`.
struct Mismatch {
  std::string problem{};
  std::string path{};
};

void expect(bool holds, std::string_view what) {
  if (!holds) throw Mismatch{.problem = fmt::format("must be {}", what)};
}

class Reader {
 public:
  explicit Reader(const Json& object) : object_(object) { expect(object.is_object(), "an object"); }

  void key(const char* name, auto& value) const {
    const auto found = object_.find(name);
    if (found == object_.end()) throw Mismatch{"is missing", fmt::format(".{}", name)};
    try {
      read(*found, value);
    } catch (const Mismatch& inner) {
      throw Mismatch{inner.problem, fmt::format(".{}{}", name, inner.path)};
    } catch (const Json::exception&) {
      throw Mismatch{"lacks a key, or has one of the wrong type", fmt::format(".{}", name)};
    }
  }
  void sparse(const char* name, auto& value) const {
    if (object_.contains(name)) key(name, value);
  }
  void embedded(const char* name, std::string& text) const {
    if (object_.contains(name)) text = dump_json(object_.at(name), -1);
  }

 private:
  static void read(const Json& json, auto& value) {
    const Reader reader(json);
    keys(reader, value);
  }
  template <typename T>
  static void read(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) read(json, value.emplace());
  }
  template <typename T>
  static void read(const Json& json, std::vector<T>& values) {
    expect(json.is_array(), "a list");
    try {
      for (const auto& item : json) read(item, values.emplace_back());
    } catch (const Mismatch& inner) {
      throw Mismatch{inner.problem, fmt::format("[{}]{}", values.size() - 1, inner.path)};
    }
  }
  static void read(const Json& json, std::string& value) {
    expect(json.is_string(), "a string");
    value = json.get<std::string>();
  }
  static void read(const Json& json, bool& value) {
    expect(json.is_boolean(), "true or false");
    value = json.get<bool>();
  }
  static void read(const Json& json, std::uint64_t& value) {
    expect(json.is_number_unsigned(), "a whole number, not negative");
    value = json.get<std::uint64_t>();
  }
  static void read(const Json& json, int& value) {
    std::uint64_t wide = 0;
    read(json, wide);
    expect(std::in_range<int>(wide), "below 2147483648");
    value = static_cast<int>(wide);
  }
  /// JSON has no infinity or NaN, so both were written as null.
  static void read(const Json& json, double& value) {
    expect(json.is_number() || json.is_null(), "a number");
    value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
  }
  static void read(const Json& json, Verdict& value) { value = named(json, Verdict::broken); }
  static void read(const Json& json, Pairing& value) { value = named(json, Pairing::together); }
  static void read(const Json& json, Level& value) { value = named(json, Level::error); }
  static void read(const Json& json, std::optional<GitState>& git) { git = git_from_json(json); }
  static void read(const Json& json, Machine& machine) { machine = machine_from_json(json); }

  template <typename Enum>
  static Enum named(const Json& json, Enum last) {
    std::vector<std::string> names;
    for (int i = 0; i <= static_cast<int>(last); ++i) {
      if (json == names.emplace_back(name_of(static_cast<Enum>(i)))) return static_cast<Enum>(i);
    }
    throw Mismatch{.problem = fmt::format("must be one of {}", join(names, ", "))};
  }

  const Json& object_;
};

}  // namespace

std::string to_json(const Report& report) {
  Writer writer;
  writer.key("schema", schema_version);
  keys(writer, report);
  return dump_json(writer.take());
}

Result<Report> from_json(std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return Failure{json.error()};
  try {
    const Reader reader(*json);
    int schema = 0;
    reader.key("schema", schema);
    if (schema != schema_version) {
      return Failure{fmt::format("the report has schema {}, and holdfast {} reads only schema {}", schema,
                                 version(), schema_version)};
    }
    Report report;
    keys(reader, report);
    return report;
  } catch (const Mismatch& mismatch) {
    return Failure{fmt::format("not a holdfast report: {} {}",
                               mismatch.path.empty() ? "the top level" : mismatch.path.substr(1),
                               mismatch.problem)};
  }
}

}  // namespace holdfast::report

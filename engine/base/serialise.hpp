#pragma once
// Structs as JSON. A type lists its fields once, for writing and for reading, in its own namespace:
//
//     void keys(auto& io, Is<Shard> auto& shard) { io.key("index", shard.index); io.sparse("of",
//     shard.count); }
//
// A `key` is always there; a `sparse` one is left out while it holds its type's default. An enum needs
// name_of(), and last_of() to be read.

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include <holdfast/base/provenance.hpp>
#include <holdfast/base/time.hpp>

namespace holdfast {

/// `T` or `const T`.
template <typename Given, typename T>
concept Is = std::is_same_v<std::remove_const_t<Given>, T>;

enum class JsonLayout {
  objects,
  /// Each struct is an array of its fields, of which sparse ones may be missing from the end. Wide integers
  /// are text, since tools that pass JSON through doubles would round them.
  rows,
};

class JsonWriter {
 public:
  // The object is a vector whose growth copies every value in it, however large.
  explicit JsonWriter(JsonLayout layout = JsonLayout::objects) : layout_(layout) { object_.reserve(24); }

  void key(const char* name, const auto& value) { object_.emplace_back(name, write(value)); }
  template <typename T>
  void sparse(const char* name, const T& value) {
    if (layout_ == JsonLayout::rows || !is_default(value)) key(name, value);
  }
  /// For a field that holds JSON text.
  void embedded(const char* name, const std::string& text) {
    if (!text.empty()) object_.emplace_back(name, *parse_json(text));
  }
  Json take() { return std::move(object_); }

  template <typename T>
  static bool is_default(const T& value) {
    if constexpr (requires { value.has_value(); })
      return !value.has_value();
    else if constexpr (requires { value.empty(); })
      return value.empty();
    else if constexpr (std::equality_comparable<T>)
      return value == T{};
    else
      return false;
  }

 private:
  template <typename T>
  Json write(const T& value) const {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(name_of(value));
    } else {
      JsonWriter writer(layout_);
      keys(writer, value);
      if (layout_ == JsonLayout::objects) return writer.take();
      Json::array_t row;
      for (auto& field : writer.object_) row.push_back(std::move(field.second));
      return row;
    }
  }
  Json write(const std::uint64_t& value) const {
    return layout_ == JsonLayout::rows ? Json(std::to_string(value)) : Json(value);
  }
  static Json write(const Date& value) { return format_date(value); }
  static Json write(const Seconds& value) { return value.count(); }
  template <typename T>
  [[gnu::noinline]] Json write(const std::optional<T>& value) const {  // inlined, GCC 12 warns falsely
    return value ? write(*value) : Json();
  }
  template <typename T>
  Json write(const std::vector<T>& values) const {
    Json::array_t array;
    array.reserve(values.size());
    for (const auto& value : values) array.push_back(write(value));
    return array;
  }
  template <typename T>
  Json write(const std::map<std::string, T>& values) const {
    Json object = Json::object();
    for (const auto& [name, value] : values) object[name] = write(value);
    return object;
  }

  JsonLayout layout_;
  Json::object_t object_;
};

/// Thrown where a value is wrong. Each level that it passes through puts its own step in front of `path`.
struct JsonMismatch {
  std::string problem{};
  std::string path{};

  /// "checks[0].runs must be a whole number"
  std::string describe() const { return (path.empty() ? "the top level" : path.substr(1)) + " " + problem; }
};

class JsonReader {
 public:
  /// The top level is an object in either layout.
  explicit JsonReader(const Json& json, JsonLayout layout = JsonLayout::objects)
      : json_(json), layout_(layout) {
    expect(json.is_object() || (layout == JsonLayout::rows && json.is_array()), "an object");
  }

  void key(const char* name, auto& value) {
    if (!has(name)) throw JsonMismatch{"is missing", std::string(".") + name};
    try {
      read(json_.is_array() ? json_[next_++] : json_[name], value);
    } catch (const JsonMismatch& inner) {
      throw JsonMismatch{inner.problem, std::string(".") + name + inner.path};
    }
  }
  void sparse(const char* name, auto& value) {
    if (has(name)) key(name, value);
  }
  void embedded(const char* name, std::string& text) const {
    if (has(name)) text = dump_json(json_[name], -1);
  }

 private:
  bool has(const char* name) const { return json_.is_array() ? next_ < json_.size() : json_.contains(name); }
  static void expect(bool holds, std::string_view what) {
    if (!holds) throw JsonMismatch{.problem = std::string("must be ").append(what)};
  }

  template <typename T>
  void read(const Json& json, T& value) const {
    if constexpr (std::is_enum_v<T>) {
      std::vector<std::string> names;
      for (int i = 0; i <= static_cast<int>(last_of(T{})); ++i) {
        value = static_cast<T>(i);
        if (json == names.emplace_back(name_of(value))) return;
      }
      expect(false, "one of " + join(names, ", "));
    } else {
      JsonReader reader(json, layout_);
      keys(reader, value);
    }
  }
  template <typename T>
  void read(const Json& json, std::optional<T>& value) const {
    if (!json.is_null()) read(json, value.emplace());
  }
  template <typename T>
  void read(const Json& json, std::vector<T>& values) const {
    expect(json.is_array(), "a list");
    try {
      for (const auto& item : json) read(item, values.emplace_back());
    } catch (const JsonMismatch& inner) {
      throw JsonMismatch{inner.problem, "[" + std::to_string(values.size() - 1) + "]" + inner.path};
    }
  }
  template <typename T>
  void read(const Json& json, std::map<std::string, T>& values) const {
    expect(json.is_object(), "an object");
    for (const auto& item : json.items()) read(item.value(), values[item.key()]);
  }
  static void read(const Json& json, std::string& value) {
    expect(json.is_string(), "a string");
    json.get_to(value);
  }
  static void read(const Json& json, bool& value) {
    expect(json.is_boolean(), "true or false");
    json.get_to(value);
  }
  void read(const Json& json, std::uint64_t& value) const {
    const Json number = layout_ == JsonLayout::rows && json.is_string()
                            ? Json::parse(json.get<std::string>(), nullptr, false)
                            : json;
    expect(number.is_number_unsigned(), "a whole number, not negative");
    number.get_to(value);
  }
  void read(const Json& json, int& value) const {
    std::uint64_t wide = 0;
    read(json, wide);
    expect(std::in_range<int>(wide), "below 2147483648");
    value = static_cast<int>(wide);
  }
  static void read(const Json& json, std::int64_t& value) {
    expect(json.is_number_integer(), "a whole number");
    json.get_to(value);
  }
  /// JSON has no infinity or NaN, so both were written as null.
  static void read(const Json& json, double& value) {
    expect(json.is_number() || json.is_null(), "a number");
    value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
  }
  static void read(const Json& json, Seconds& value) {
    expect(json.is_number(), "a number");
    value = Seconds(json.get<double>());
  }
  static void read(const Json& json, Date& value) {
    const auto date = parse_date(json.is_string() ? json.get<std::string>() : "");
    expect(static_cast<bool>(date), "a date");
    value = *date;
  }

  const Json& json_;
  JsonLayout layout_;
  std::size_t next_ = 0;
};

void keys(auto& io, Is<Place> auto& place) {
  io.key("file", place.file);
  io.key("line", place.line);
  io.sparse("column", place.column);
}

void keys(auto& io, Is<GitState> auto& git) {
  io.key("commit", git.commit);
  io.key("branch", git.branch);
  io.key("dirty", git.dirty);
  io.key("diffSha256", git.diff_sha256);
  io.sparse("problem", git.problem);
}

void keys(auto& io, Is<Machine> auto& machine) {
  io.key("platform", machine.platform);
  io.key("arch", machine.arch);
  io.key("cores", machine.cores);
  io.key("holdfast", machine.holdfast);
}

}  // namespace holdfast

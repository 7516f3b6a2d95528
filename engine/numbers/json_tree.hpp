#pragma once
// JSON as benchmarks write it: among other output, and with bare NaN and Infinity.

#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/lines.hpp"

namespace holdfast::numbers {

/// Unlike Json it knows each value's line and precision, and a large object is built in linear time.
struct JsonNode {
  enum class Kind { missing, word, number, string, array, object };

  Kind kind = Kind::missing;
  int line = 0;
  std::string_view stream{};
  std::string key{};   ///< in the object that holds it
  std::string text{};  ///< a string's, one of the words true, false and null, or a number's long_digits()
  double value = 0;
  double step = 0;
  std::vector<JsonNode> items{};

  bool is_number() const { return kind == Kind::number; }
  bool has(std::string_view name) const { return (*this)[name].kind != Kind::missing; }
  /// The member, or a missing node.
  const JsonNode& operator[](std::string_view name) const;
};

struct Output {
  std::vector<Line> lines{};  ///< those that are not JSON
  std::vector<JsonNode> documents{};
  std::vector<std::string> cut_off_json{};  ///< each is a sentence with its place
  std::vector<std::string> invalid_json{};
};

/// Takes out of `lines` each object or array that starts a line and ends one. It may have trailing commas.
Output split_off_json(std::vector<Line> lines);

}  // namespace holdfast::numbers

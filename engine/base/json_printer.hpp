#pragma once

#include <functional>

#include "engine/base/serialise.hpp"

namespace holdfast {

/// Gives the same text as dump_json() of a JsonWriter's objects, but piece by piece and with no tree, which
/// would take ten times the memory of the structs. A piece never ends inside a string.
class JsonPrinter {
 public:
  using Sink = std::function<void(std::string_view)>;

  /// Opens the outermost object.
  explicit JsonPrinter(const Sink& sink) : sink_(sink) { open('{'); }

  void key(std::string_view name, const auto& value) {
    start_member(name);
    print(value);
  }
  void sparse(std::string_view name, const auto& value) {
    if (!JsonWriter::is_default(value)) key(name, value);
  }
  void embedded(std::string_view name, const std::string& text) {
    if (!text.empty()) key(name, *parse_json(text));
  }
  /// Closes the outermost object.
  void finish();

 private:
  void open(char bracket);
  void close(char bracket);
  void start_item();
  void start_member(std::string_view name);
  void print_string(std::string_view text);
  void print(const Json& json);
  void print(const std::string& text) { print_string(text); }

  template <typename T>
  void print(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      text_ += value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      text_ += std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      text_ += dump_json(value, -1);
    } else if constexpr (std::is_enum_v<T>) {
      print_string(name_of(value));
    } else {
      open('{');
      keys(*this, value);
      close('}');
    }
  }
  template <typename T>
  void print(const std::optional<T>& value) {
    value ? print(*value) : void(text_ += "null");
  }
  template <typename T>
  void print(const std::vector<T>& values) {
    open('[');
    for (const auto& value : values) {
      start_item();
      print(value);
    }
    close(']');
  }

  const Sink& sink_;
  std::string text_;  ///< that the sink has yet to get
  std::size_t depth_ = 0;
  bool is_empty_ = true;  ///< the innermost object or list
};

}  // namespace holdfast

#pragma once
// Typed reading of a key or a flag. A wrong value is noted with its place and gives none, so that reading
// goes on and every error is listed at once.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/document.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/base/time.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::config {

using ErrorSink = std::function<void(const Place&, const std::string& message)>;

/// The value under a key. If the key is absent, each reader gives none (or nothing) and notes no error.
class Value {
 public:
  Value(const ErrorSink& errors, const Node* node, std::string key, Place key_place);

  explicit operator bool() const { return node_ != nullptr; }
  bool is_list() const;
  bool is_map() const;
  const std::string& key() const { return key_; }
  /// Where its key stands or, in a list, the item itself.
  const Place& place() const { return key_place_; }
  void error(const std::string& message) const;

  /// On one line, in YAML's flow style: equal values give equal text, however they were laid out.
  std::string render() const;

  std::optional<std::string> text() const;
  std::optional<bool> boolean() const;
  std::optional<int> integer(int least, int most) const;
  std::optional<Seconds> duration() const;
  std::optional<double> fraction() const;
  std::optional<numbers::Quantity> quantity() const;
  std::optional<Regex> regex() const;
  std::optional<Date> date() const;
  std::optional<std::string> choice(const std::vector<std::string>& allowed) const;
  /// A list is an argv; a string is a script for the shell.
  std::optional<std::vector<std::string>> command() const;

  /// Anything but a list counts as a list of one.
  std::vector<Value> items() const;
  std::vector<std::string> texts() const;
  std::vector<Regex> regexes() const;
  std::vector<Value> entries() const;
  Value operator[](const std::string& key) const;
  /// Notes that this key is none of `known`.
  void unknown(const std::vector<std::string>& known) const;

 private:
  template <typename T, typename Parse>
  std::optional<T> parsed(std::string_view expected, Parse parse) const;

  const ErrorSink* errors_;
  const Node* node_;
  std::string key_;
  Place key_place_;
};

}  // namespace holdfast::config

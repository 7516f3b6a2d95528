#pragma once
// Typed reading of holdfast.yml. A wrong value is noted with its place and gives none, so that reading goes
// on and every error is listed at once.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/time.hpp>
#include <holdfast/config/document.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::config {

class Fields;

/// The value under a key. If the key is absent, each reader gives none (or nothing) and notes no error.
class Value {
 public:
  Value(Document& document, const Node* node, std::string key, Place key_place);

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
  /// A list is an argv; a string is `sh -c STRING`.
  std::optional<std::vector<std::string>> command() const;

  /// Anything but a list counts as a list of one.
  std::vector<Value> items() const;
  std::vector<std::string> texts() const;
  std::vector<Regex> regexes() const;
  /// A mapping whose keys are the user's own names.
  std::vector<Value> entries() const;
  /// A mapping whose keys are holdfast's.
  Fields fields() const;

 private:
  template <typename T, typename Parse>
  std::optional<T> parsed(std::string_view expected, Parse parse) const;

  Document* document_;
  const Node* node_;
  std::string key_;
  Place key_place_;
};

/// When it goes out of scope, every key that was never asked for is noted as unknown. So ask for every key,
/// whatever the others hold.
class Fields {
 public:
  Fields(Document& document, Value owner, std::vector<Value> entries);
  ~Fields();
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;

  Value operator[](const std::string& key);
  /// Notes an error if the key is absent.
  Value require(const std::string& key);
  /// For a mapping that is wrong in a way that makes its other keys unknowable.
  void accept_the_rest();

 private:
  Document& document_;
  Value owner_;
  std::vector<Value> entries_;
  std::vector<std::string> known_;
};

}  // namespace holdfast::config

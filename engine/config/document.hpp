#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <holdfast/base/provenance.hpp>
#include <holdfast/base/result.hpp>

namespace holdfast::config {

inline constexpr std::size_t size_limit = std::size_t{1} << 20;

/// YAML with its aliases resolved and its `<<` merges done.
struct Node {
  enum class Type { null, scalar, list, map };
  struct Entry {
    std::string key;
    Place place;
    std::shared_ptr<const Node> value;
  };

  Type type = Type::null;
  Place place{};
  std::string scalar{};
  std::vector<Entry> children{};  ///< a list's have no keys
  std::size_t weight = 16;        ///< roughly its size in bytes with every alias written out
  std::size_t depth = 0;
};

/// One line of a file, counted from 1.
std::string source_line(std::string_view source, int line);

struct Problem {
  Place place{};
  std::string message{};
  std::string excerpt{};

  bool operator==(const Problem&) const = default;
};

/// Its text lists the problems.
class Invalid : public Error {
 public:
  explicit Invalid(std::vector<Problem> sorted);
  const std::vector<Problem>& problems() const { return *problems_; }

 private:
  std::shared_ptr<const std::vector<Problem>> problems_;  // so that copying cannot throw
};

/// Errors in the user's files, each with its place and source line.
class Problems {
 public:
  void add(const Place& place, const std::string& message, std::string_view source);
  bool empty() const { return entries_.empty(); }
  /// Throws them all as one Invalid, if there are any.
  void raise() const;

 private:
  std::vector<Problem> entries_;
};

class Document {
 public:
  /// `file` is how places name it.
  Document(std::string file, std::string source);

  /// Null if the syntax was too broken to read on.
  const Node* root() const { return root_.get(); }
  const std::string& file() const { return file_; }
  void error(const Place& place, const std::string& message);
  Problems& problems() { return problems_; }

 private:
  std::string file_;
  std::string source_;
  Problems problems_;
  std::shared_ptr<const Node> root_;
};

}  // namespace holdfast::config

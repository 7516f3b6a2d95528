#pragma once
// Gathers one run's lines and numbers into an Extraction.

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include <holdfast/numbers/extract.hpp>

namespace holdfast::numbers {

/// Hands out `label`, `label#2`, `label#3`, never the same name twice.
class UniqueNames {
 public:
  std::string next(const std::string& label);

 private:
  std::unordered_map<std::string, int> uses_;
};

class Sheet {
 public:
  void add_line(ShapeLine line);
  /// A number on the line added last, named by its label. One that is not finite becomes an error.
  void add_number(Reading reading);
  void add_error(std::string_view message);
  Extraction finish(std::string format) &&;

 private:
  void pin(std::size_t line);

  Extraction extraction_;
  UniqueNames names_;
  std::unordered_map<std::string, std::size_t> first_line_of_label_;
  std::vector<bool> pinned_;
};

}  // namespace holdfast::numbers

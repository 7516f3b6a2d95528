#pragma once
// Gathers one run's lines and numbers into an Extraction.

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/numbers/extract.hpp"

namespace holdfast::numbers {

/// Any text as a name that fits on one line of a report.
std::string as_name(std::string_view text);

class ExtractionBuilder {
 public:
  void add_line(ShapeLine&& line);
  /// A number on the line added last, named by its label: `label`, `label#2`, never one name twice.
  /// One that is not finite becomes an error.
  void add_number(Reading&& reading);
  void add_error(std::string_view message);
  void add_unmeasured(const std::string& benchmark) { extraction_.unmeasured.push_back(benchmark); }
  void add_unread(std::string_view description);
  Extraction finish(std::string format) &&;

 private:
  struct Label {
    std::size_t first_line = 0;
    int uses = 0;
  };

  void make_unique(std::string& label, std::size_t line);
  void pin(std::size_t line);

  Extraction extraction_;
  std::unordered_map<std::string, Label> labels_;
  std::vector<bool> pinned_;
};

}  // namespace holdfast::numbers

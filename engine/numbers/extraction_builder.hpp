#pragma once
// Gathers one run's lines and numbers into an Extraction.

#include <cstddef>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <vector>

#include <holdfast/numbers/extract.hpp>

namespace holdfast::numbers {

/// Any text as a name that fits on one line of a report.
std::string as_name(std::string_view text);

class ExtractionBuilder {
 public:
  /// Growing tables of names costs more than filling them.
  void expect(std::size_t lines, std::size_t numbers);
  void add_line(ShapeLine line);
  /// A number on the line added last, named by its label: `label`, `label#2`, never one name twice.
  /// One that is not finite becomes an error.
  void add_number(Reading reading);
  void add_error(std::string_view message);
  void add_unmeasured(const std::string& benchmark) { extraction_.unmeasured.push_back(benchmark); }
  void add_unread(std::string_view description);
  Extraction finish(std::string format) &&;

 private:
  struct Label {
    std::size_t first_line = 0;
    int uses = 0;
  };

  std::string unique_name(const std::string& label, std::size_t line);
  void pin(std::size_t line);

  Extraction extraction_;
  // Freed all at once: one by one, a large run's labels leave the heap in pieces.
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::string, Label> labels_{&arena_};
  std::vector<bool> pinned_;
};

}  // namespace holdfast::numbers

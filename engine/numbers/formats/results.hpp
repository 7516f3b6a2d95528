#pragma once
// What a reader hands over: benchmarks, each with a main measure and maybe others.

#include <compare>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/numbers/extraction_builder.hpp"
#include "engine/numbers/json_tree.hpp"
#include "engine/numbers/lines.hpp"

namespace holdfast::numbers {

struct Value {
  double number = 0;
  double step = 0;
  std::string unit{};
  Better better = Better::unknown;  ///< only where the unit does not say
};

/// Digits from a harness that never groups thousands, so that a comma is a decimal one. Anything else, such
/// as "nan", gives a value that is reported as an error.
Value value_of(std::string_view digits, std::string_view unit, Better better = Better::unknown);
/// The same from a harness that puts commas between thousands.
Value grouped_value_of(std::string_view digits, std::string_view unit, Better better = Better::unknown);
/// Harnesses write JSON at full precision, so it has no step.
Value value_of(const JsonNode& node, std::string_view unit, Better better = Better::unknown);

/// The words of a line, between blanks.
std::vector<std::string_view> words_of(std::string_view text);

class Results {
 public:
  struct Where {
    Where(const Line& at) : stream(at.stream), line(at.number) {}
    Where(const JsonNode& at) : stream(at.stream), line(at.line) {}
    std::string_view stream;
    int line;
    auto operator<=>(const Where&) const = default;  // NOLINT(modernize-use-nullptr): it sees a 0 in here
  };

  void next_harness();
  /// Whether this harness has given a benchmark or an error.
  bool has_found_any() const { return benchmarks_.size() + errors_.size() > before_this_harness_; }

  /// Starts a benchmark. Its `scope` (a package, a test case) joins its name only if another has that name.
  void start(std::string_view name, Where where, std::string_view scope = {});
  /// Like start(), but a name seen before in this process is another repetition, folded into the median.
  void start_or_repeat(std::string_view name, Where where, std::string_view scope = {});
  void next_process() { repeatable_ = {}; }

  /// For a benchmark whose name was shortened.
  void printed_as(std::string_view name) { benchmarks_.at(current_).printed = name; }
  /// For a scope that was printed with something that depends on which others ran. Names keep the printed
  /// one.
  void belongs_to(std::string_view scope) { benchmarks_.at(current_).own_scope = as_name(scope); }
  void main(Value value) { also("", std::move(value)); }
  void also(std::string_view measure, Value value);
  void error(std::string_view name, std::string_view what);
  /// It has no result, and that is no error.
  void skipped(std::string_view name);

  /// Marks a line as understood, as start() does with its own.
  void account_for(Where where) { understood_.push_back(where); }
  /// Notes a row that holds a result, but not in the form that the harness prints.
  void unread(const Line& line);
  void unread(const JsonNode& row);
  void unread(std::string description) { unread_.emplace_back(Line{}, std::move(description)); }
  /// If this harness has found anything, each line that fits `hint` is unread unless some reader understands
  /// it.
  void expect_all_read(const std::vector<Line>& lines, const Regex& hint);

  /// The more benchmarks are told apart by name, and the fewer rows are unread, the higher.
  std::ptrdiff_t merit() const;
  void write_to(ExtractionBuilder& builder) const;

 private:
  struct Benchmark {
    std::string name;
    std::string scope;
    Where where;
    std::map<std::string, std::vector<Value>> measures{};
    std::string printed{};
    std::string own_scope{};
  };

  std::vector<std::string> left_unread() const;

  std::vector<Benchmark> benchmarks_;
  std::vector<Where> understood_;
  std::vector<std::pair<Where, std::string>> unread_;
  std::size_t before_this_harness_ = 0;
  std::vector<std::string> errors_;
  std::vector<std::string> unmeasured_;
  std::unordered_map<std::string, std::size_t> repeatable_;
  std::size_t current_ = 0;
};

using Rows = std::vector<std::reference_wrapper<const JsonNode>>;
/// The items of `array` that are the harness's rows. If some are, the others are unread. If none is, though
/// the document `is_known` to be the harness's, its format has changed, which is an error.
Rows rows_of(const JsonNode& array, bool (*is_row)(const JsonNode&), Results& results, bool is_known = false);

/// An object's "mean" as the main measure, and its "median" and "min" where it has them.
void add_summary(const JsonNode& statistics, std::string_view unit, Results& results);

using Lines = std::vector<Line>;

/// One harness's output. A reader adds what it recognises, and nothing when the output is not its harness's.
struct Format {
  std::string_view name;                                  ///< for the key `format`
  void (*read_json)(const JsonNode& document, Results&);  ///< any reader may be null
  void (*read_console)(const Lines&, Results&);
  /// For JSON documents that only make sense together.
  void (*read_events)(const std::vector<JsonNode>&, Results&) = nullptr;
  std::string_view json_result{};  ///< what only an event with a result holds
};

/// Reads every harness in the output, or `only` that one, and returns their names; empty if there is none. It
/// sees through a launcher's prefixes.
std::string read_harnesses(const Output& output, std::string_view only, ExtractionBuilder& builder);

}  // namespace holdfast::numbers

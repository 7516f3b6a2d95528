#include "engine/numbers/formats/results.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <unordered_set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"

namespace holdfast::numbers {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// The median, in the first repetition's unit. One repetition without a value spoils them all.
Value fold(const std::vector<Value>& repetitions) {
  Value folded = repetitions[0];
  if (repetitions.size() == 1) return folded;
  std::vector<double> numbers;
  for (const auto& each : repetitions) {
    numbers.push_back(convert(each.number, each.unit, folded.unit).value_or(no_value));
    if (!std::isfinite(numbers.back())) return {no_value};
  }
  std::sort(numbers.begin(), numbers.end());
  folded.number = numbers[(numbers.size() - 1) / 2] / 2 + numbers[numbers.size() / 2] / 2;
  return folded;
}

}  // namespace

Value value_of(std::string_view digits, std::string_view unit, Better better) {
  return grouped_value_of(replace_all(digits, ",", "."), unit, better);
}

Value grouped_value_of(std::string_view digits, std::string_view unit, Better better) {
  const auto read = scan_digits(digits, true);
  if (!read || read->length != digits.size()) return {no_value};
  return {read->value, read->step, as_name(unit), better};
}

Value value_of(const JsonNode& node, std::string_view unit, Better better) {
  if (node.kind == JsonNode::Kind::string) return grouped_value_of(node.text, unit, better);
  return {node.is_number() ? node.value : no_value, 0, as_name(unit), better};
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto at = text.find_first_not_of(" \t"); at != std::string_view::npos;) {
    const auto end = text.find_first_of(" \t", at);
    words.push_back(text.substr(at, end - at));
    refuse_beyond_limit(words.size(), "words on one line");
    at = text.find_first_not_of(" \t", end);
  }
  return words;
}

void Results::next_harness() {
  next_process();
  before_this_harness_ = benchmarks_.size() + errors_.size();
}

void Results::start(std::string_view name, Where where, std::string_view scope) {
  account_for(where);
  current_ = benchmarks_.size();
  benchmarks_.push_back({as_name(name), as_name(scope), where});
  if (benchmarks_.back().name.empty()) benchmarks_.back().name = "unnamed";
}

void Results::start_or_repeat(std::string_view name, Where where, std::string_view scope) {
  const auto key = fmt::format("{}\n{}", as_name(scope), name);
  current_ = repeatable_.try_emplace(key, benchmarks_.size()).first->second;
  current_ == benchmarks_.size() ? start(name, where, scope) : account_for(where);
}

void Results::also(std::string_view measure, Value value) {
  // The last colon of a name is where its measure starts.
  benchmarks_.at(current_).measures[replace_all(as_name(measure), ":", ".")].push_back(std::move(value));
}

void Results::error(std::string_view name, std::string_view what) {
  errors_.push_back(fmt::format("{}: {}", as_name(name), as_name(what)));
  skipped(name);
}

void Results::skipped(std::string_view name) { unmeasured_.push_back(as_name(name)); }

void Results::unread(const Line& line) {
  unread_.emplace_back(
      line, fmt::format("{} line {}: {}", line.stream, line.number, trim(line.text).substr(0, 300)));
}

void Results::unread(const JsonNode& row) {
  unread(fmt::format("{} line {}: an entry lacks the fields that the others have", row.stream, row.line));
}

void Results::expect_all_read(const std::vector<Line>& lines, const Regex& hint) {
  if (!has_found_any()) return;
  std::sort(understood_.begin(), understood_.end());
  for (const auto& line : lines) {
    if (!std::binary_search(understood_.begin(), understood_.end(), Where(line)) && hint.found_in(line.text))
      unread(line);
  }
}

std::vector<std::string> Results::left_unread() const {
  std::set<Where> told(understood_.begin(), understood_.end());
  std::vector<std::string> left;
  for (const auto& [where, description] : unread_) {
    if (where.line == 0 || told.insert(where).second) left.push_back(description);
  }
  return left;
}

std::ptrdiff_t Results::merit() const {
  std::unordered_set<std::string> names;
  for (const auto& benchmark : benchmarks_) names.insert(benchmark.scope + "\n" + benchmark.name);
  return benchmarks_.empty() ? std::ssize(errors_)
                             : 2 * std::ssize(names) + std::ssize(errors_) -
                                   std::min(std::ssize(left_unread()), std::ssize(names));
}

void Results::write_to(ExtractionBuilder& builder) const {
  std::unordered_map<std::string_view, int> uses;
  for (const auto& benchmark : benchmarks_) ++uses[benchmark.name];
  std::unordered_map<std::string, int> namesakes;
  for (const auto& benchmark : benchmarks_) {
    std::string name = benchmark.name;
    std::string identity =
        benchmark.scope.empty()
            ? ""
            : fmt::format("{}\n{}", benchmark.scope, benchmark.printed.empty() ? name : benchmark.printed);
    if (uses[benchmark.name] > 1) {
      // The scope comes last, so that a glob such as Benchmark* still reaches the name.
      if (!benchmark.scope.empty()) name += fmt::format(" ({})", benchmark.scope);
      if (const int ordinal = ++namesakes[name]; ordinal > 1) {
        name += fmt::format("#{}", ordinal);
        identity.clear();
      }
    }
    for (const auto& [measure, repetitions] : benchmark.measures) {
      const auto full = measure.empty() ? name : fmt::format("{}:{}", name, measure);
      const auto value = fold(repetitions);
      builder.add_line({full, full, std::string(benchmark.where.stream), benchmark.where.line});
      builder.add_number({.name = full,
                          .value = value.number,
                          .unit = value.unit,
                          .step = value.step,
                          .better = value.better,
                          .secondary = !measure.empty(),
                          .identity = identity.empty() ? "" : fmt::format("{}\n{}", identity, measure),
                          .benchmark = benchmark.printed.empty() ? benchmark.name : benchmark.printed,
                          .scope = benchmark.own_scope.empty() ? benchmark.scope : benchmark.own_scope});
    }
  }
  for (const auto& error : errors_) builder.add_error(error);
  for (const auto& name : unmeasured_) builder.add_unmeasured(name);
  for (const auto& description : left_unread()) builder.add_unread(description);
}

Rows rows_of(const JsonNode& array, bool (*is_row)(const JsonNode&), Results& results, bool is_known) {
  Rows rows;
  if (std::ranges::none_of(array.items, is_row)) {
    if (is_known && !array.items.empty())
      results.error(array.key,
                    "the harness's format has changed, so upgrade holdfast or use an earlier harness");
    return rows;
  }
  for (const auto& item : array.items) is_row(item) ? rows.push_back(item) : results.unread(item);
  return rows;
}

void add_summary(const JsonNode& statistics, std::string_view unit, Results& results) {
  results.main(value_of(statistics["mean"], unit));
  for (const auto* measure : {"median", "min"}) {
    if (statistics.has(measure)) results.also(measure, value_of(statistics[measure], unit));
  }
}

}  // namespace holdfast::numbers

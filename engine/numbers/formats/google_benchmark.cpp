#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

struct ConsoleRow {
  const Line* line;
  Regex::Match match;  ///< name, time and unit, CPU time and unit, iterations, counters

  std::size_t stray_bytes = 0;  ///< what the benchmark printed, with no line end, before its name

  std::string_view name() const { return match[1].substr(stray_bytes); }
  std::string_view iterations() const { return match[6]; }
};

/// "14.04G/s", "1.2Mi", "350m", "12ns". Bytes per second go in steps of 1024, whatever the spelling.
Value counter_value(std::string_view name, std::string_view text) {
  const auto digits = scan_digits(text);
  if (!digits) return value_of(text, "");
  Value value = value_of(text.substr(0, digits->length), text.substr(digits->length));
  const char prefix = char_at(value.unit, 0);
  const bool large = contains("kKMGT", std::string_view(&prefix, 1));
  if (name == "bytes_per_second") {
    value.unit = large ? std::string(1, prefix == 'k' ? 'K' : prefix) + "iB/s" : "B/s";
  } else if (const auto small = std::string_view("munp").find(prefix);
             small != std::string_view::npos && (value.unit.size() == 1 || value.unit[1] == '/')) {
    const double scale = std::pow(1000.0, static_cast<double>(small + 1));
    value = {value.number / scale, value.step / scale, value.unit.substr(1)};
  }
  return value;
}

/// After the counters comes the row's label, which is free text.
bool is_counter(std::string_view text) {
  static const Regex counter(R"((?i)^-?([\d.]+(e[+-]?\d+)?[kmgtunp]?i?|nan|inf)(/s|s)?$)");
  return counter.found_in(text);
}

/// The counters that --benchmark_counters_tabular names in the header. A name may hold a space, but no column
/// is narrower than ten.
std::vector<std::string_view> counter_columns(std::string_view header) {
  std::vector<std::string_view> columns;
  while (header.size() > 10 && !header.ends_with(" UserCounters...")) {
    const auto end = std::min(header.find(' ', header.find_first_not_of(' ', 10)), header.size());
    columns.push_back(trim(header.substr(0, end)));
    header.remove_prefix(end);
  }
  return columns;
}

void add_counters(std::string_view text, Results& results) {
  const auto words = words_of(text);
  const char* name_begin = text.data();
  for (std::size_t index = 0; index < words.size(); ++index) {
    const auto word = words[index];
    if (const auto equals = word.rfind('='); equals != std::string_view::npos) {
      const auto name = trim({std::exchange(name_begin, word.data() + word.size()), word.data() + equals});
      const auto value = word.substr(equals + 1);
      if (!name.empty() && is_counter(value)) results.also(name, counter_value(name, value));
    } else if (is_digit(word[0]) && word.ends_with("B/s")) {
      results.also("bytes_per_second", counter_value("bytes_per_second", word));
    } else if (is_digit(word[0]) && index + 1 < words.size() && words[index + 1] == "items/s") {
      results.also("items_per_second",
                   counter_value("", std::string(word) + (is_digit(word.back()) ? "/s" : "i/s")));
    }
  }
}

void add_console_row(const ConsoleRow& row, std::string_view name,
                     const std::vector<std::string_view>& columns, Results& results) {
  results.start_or_repeat(name, *row.line);
  results.main(value_of(row.match[2], row.match[3]));
  results.also("cpu", value_of(row.match[4], row.match[5]));
  if (columns.empty()) return add_counters(row.match[7], results);
  const auto cells = words_of(row.match[7]);
  for (std::size_t index = 0; index < std::min(cells.size(), columns.size()); ++index) {
    if (is_counter(cells[index])) results.also(columns[index], counter_value(columns[index], cells[index]));
  }
}

/// NAME, if the rows from `at` are NAME_mean, NAME_median and NAME_stddev: a benchmark may be called BM_mean.
std::optional<std::string> aggregated_name(const std::vector<ConsoleRow>& rows, std::size_t at) {
  if (at + 2 >= rows.size() || !rows[at].name().ends_with("_mean")) return std::nullopt;
  const std::string name(rows[at].name().substr(0, rows[at].name().size() - 5));
  const bool follows = rows[at + 1].name() == name + "_median" && rows[at + 2].name() == name + "_stddev";
  return follows && rows[at].iterations() == rows[at + 1].iterations() ? std::optional(name) : std::nullopt;
}

void add_console_table(const std::vector<ConsoleRow>& rows, const std::vector<std::string_view>& columns,
                       Results& results) {
  std::unordered_set<std::string_view> measured;
  for (std::size_t at = 0; at < rows.size();) {
    const auto name = aggregated_name(rows, at);
    if (!name) {
      measured.insert(rows[at].name());
      add_console_row(rows[at], rows[at].name(), columns, results);
      ++at;
      continue;
    }
    if (!measured.contains(*name)) add_console_row(rows[at + 1], *name, columns, results);
    const auto repetitions = rows[at].iterations();
    // Statistics of the user's own follow the three.
    at += 3;
    while (at < rows.size() && rows[at].name().starts_with(*name + "_") &&
           rows[at].iterations() == repetitions && !aggregated_name(rows, at)) {
      ++at;
    }
  }
}

/// Where the digits of the row's first time end.
std::size_t time_column(const ConsoleRow& row) {
  return static_cast<std::size_t>(row.match[2].data() - row.line->text.data()) + row.match[2].size();
}

/// A row that is out of line by just what stands before a name like the others' has stray output before it.
void find_stray_bytes(std::vector<ConsoleRow>& rows, std::size_t column) {
  std::unordered_set<std::string_view> starts{"BM_"};
  for (const auto& row : rows) {
    if (time_column(row) == column) starts.insert(row.name().substr(0, 3));
  }
  for (auto& row : rows) {
    const auto shift = time_column(row) - column;
    if (shift < row.name().size() && starts.contains(row.name().substr(shift, 3))) row.stray_bytes = shift;
  }
}

bool looks_like_row(std::string_view text, std::size_t column) {
  static const Regex two_times(R"(\d ?[num]?s *[\d.,]+ ?[num]?s(?:\b|\d)|^BM_\S*\s+\d)");
  static const Regex statistic(R"(_(?:BigO|RMS)\s|\d %)");
  constexpr std::size_t time_width = 10;
  const auto figure = text.find_first_not_of(' ', text.substr(0, column).rfind("  "));
  const bool in_column = figure < column && figure + time_width >= column && is_digit(text[figure]) &&
                         !is_digit(char_at(text, column)) && !text.starts_with(' ');
  return (in_column || two_times.found_in(text)) && !statistic.found_in(text);
}

void add_json_row(const JsonNode& row, std::string_view name, Results& results) {
  constexpr std::string_view bookkeeping =
      " family_index per_family_instance_index repetitions repetition_index threads iterations real_time "
      "cpu_time ";
  results.start_or_repeat(name, row);
  results.main(value_of(row["real_time"], row["time_unit"].text));
  if (row.has("cpu_time")) results.also("cpu", value_of(row["cpu_time"], row["time_unit"].text));
  for (const auto& counter : row.items) {
    if (!counter.is_number() || contains(bookkeeping, " " + counter.key + " ")) continue;
    const auto* unit = counter.key == "bytes_per_second"   ? "B/s"
                       : counter.key == "items_per_second" ? "/s"
                                                           : "";
    results.also(counter.key, value_of(counter, unit));
  }
}

}  // namespace

void read_google_benchmark(const Lines& lines, Results& results) {
  static const Regex header(R"(^Benchmark +Time +CPU +Iterations(.*)$)");
  static const Regex timed(R"(^(\S.*?) +(\S+) ([num]?s) +(\S+) ([num]?s) +(\d[\d,.']*)( .*)?$)");
  static const Regex failed(R"(^(\S.*?) +ERROR OCCURRED: (.*)$)");
  static const Regex skipped(R"(^(\S.*?) +SKIPPED: )");
  std::vector<ConsoleRow> rows;
  std::vector<std::string_view> columns;
  std::size_t column = 0;  // 0 before the first header
  const auto end_table = [&] {
    find_stray_bytes(rows, column);
    add_console_table(std::exchange(rows, {}), columns, results);
  };
  for (const auto& line : lines) {
    if (const auto top = header.find(line.text); !top.empty()) {
      end_table();
      columns = counter_columns(top[1]);
      results.next_process();
      // "Time" ends where a time's unit does.
      column = line.text.find("Time") + 1;
    } else if (column == 0) {
      continue;
    } else if (const auto error = failed.find(line.text); !error.empty()) {
      results.error(error[1], error[2]);
    } else if (const auto skip = skipped.find(line.text); !skip.empty()) {
      results.skipped(skip[1]);
    } else if (auto match = timed.find(line.text); !match.empty()) {
      rows.push_back({&line, std::move(match)});
    } else if (looks_like_row(line.text, column)) {
      results.unread(line);
    }
  }
  end_table();
}

void read_google_benchmark_json(const JsonNode& document, Results& results) {
  results.next_process();
  std::unordered_set<std::string_view> measured;
  const auto is_row = [](const JsonNode& item) {
    const bool is_timed = item.has("time_unit") && (item.has("real_time") || item.has("error_occurred") ||
                                                    item.has("skipped") || item.has("big_o"));
    return item.has("name") && (is_timed || item.has("rms") || item.has("aggregate_name"));
  };
  for (const JsonNode& row :
       rows_of(document["benchmarks"], is_row, results, document["context"].has("num_cpus"))) {
    if (row["skipped"].text == "true") {
      results.skipped(row["name"].text);
    } else if (row["error_occurred"].text == "true") {
      results.error(row["name"].text, row["error_message"].text);
    } else if (row["run_type"].text == "aggregate") {
      const auto& name = row["run_name"].text;
      if (row["aggregate_name"].text == "median" && !measured.contains(name))
        add_json_row(row, name, results);
    } else if (row.has("real_time")) {
      measured.insert(row["name"].text);
      add_json_row(row, row["name"].text, results);
    }
  }
}

Format google_benchmark_format() {
  return {"google-benchmark", read_google_benchmark_json, read_google_benchmark};
}

}  // namespace holdfast::numbers

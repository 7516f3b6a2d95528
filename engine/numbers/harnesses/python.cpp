#include <algorithm>
#include <unordered_set>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/numbers/harnesses/readers.hpp>

namespace holdfast::numbers {
namespace {

/// A row's words without the ratios to the best, "(1.85)", and a header's without units, "(Kops/s)".
std::vector<std::string_view> without_brackets(std::string_view text) {
  static const Regex aside(R"(^\(([\d.,>]+|inf|nan|\w*ops/s)\)$)");
  auto words = words_of(text);
  std::erase_if(words, [](std::string_view word) { return word.starts_with('(') && aside.found_in(word); });
  return words;
}

/// "11.1±0.01μs", "2.42k", "failed"
void add_asv_value(const Line& line, const std::string& name, std::string_view scope, std::string_view text,
                   Results& results) {
  static const Regex value(R"(^(-?[\d.]+(?:e[+-]?\d+)?|nan|inf)(?:±[\d.]+(?:e[+-]?\d+)?)?([^\d.]*)$)");
  if (text == "failed") return results.error(name, "failed");
  const auto match = value.find(text);
  if (match.empty()) return;
  results.start(name, line, scope);
  const bool memory = contains(name, ".mem_") || contains(name, ".peakmem_");
  results.main(value_of(match[1], match[2], memory ? Better::lower : Better::unknown));
}

/// A row of a parameterised benchmark: its parameters, then a value for each of the last one's `columns`.
void add_asv_row(const Line& line, std::string_view name, const std::vector<std::string_view>& columns,
                 std::string_view scope, Results& results) {
  const auto words = words_of(line.text);
  const auto values = std::max<std::size_t>(columns.size(), 1);
  if (words.size() <= values || line.text.size() > 2000) return;
  const auto parameters = join({words.begin(), words.end() - static_cast<std::ptrdiff_t>(values)}, ", ");
  for (std::size_t index = 0; index < values; ++index) {
    std::string full(name);
    full.append("(").append(parameters);
    if (!columns.empty()) full.append(", ").append(columns[index]);
    add_asv_value(line, full + ")", scope, words[words.size() - values + index], results);
  }
}

/// The table that opens with the rule at `top`. Returns the index of its last line.
std::size_t add_asv_table(const Lines& lines, std::size_t top, std::string_view name, std::string_view scope,
                          Results& results) {
  const auto beyond = [&](std::size_t at) {
    return at >= lines.size() || lines[at].stream != lines[top].stream;
  };
  const auto ruled = [&](std::size_t at, std::string_view rule) {
    return trim(lines[at].text).starts_with(rule);
  };
  std::vector<std::string_view> columns;
  std::size_t at = top + 3;
  // With two parameters or more, the last one's values head the columns, in a second header.
  if (!beyond(at + 1) && ruled(top + 1, "--")) {
    columns = words_of(lines[at].text);
    const auto parameters =
        std::min(columns.size(), std::max<std::size_t>(words_of(lines[at - 1].text).size(), 2) - 1);
    columns.erase(columns.begin(), columns.begin() + static_cast<std::ptrdiff_t>(parameters));
    at += 2;
  }
  for (; !beyond(at) && !ruled(at, "=="); ++at) add_asv_row(lines[at], name, columns, scope, results);
  return at;
}

}  // namespace

void read_pytest_benchmark(const Lines& lines, Results& results) {
  static const Regex header(R"(^Name \(time in (\w+)\) +(.*)$)");
  static const Regex title(R"(^-+ benchmark '(.*)': \d+ tests? -+$)");
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto top = lines[at].text.starts_with("Name (") ? header.find(lines[at].text) : Regex::Match();
    if (top.empty() || at + 1 == lines.size() || !lines[at + 1].text.starts_with("---")) continue;
    const auto group = at > 0 ? title.find(lines[at - 1].text) : Regex::Match();
    const auto columns = without_brackets(top[2]);
    const bool has_mean = std::count(columns.begin(), columns.end(), "Mean") > 0;
    std::unordered_set<std::string_view> names;
    for (at += 2; at < lines.size() && !lines[at].text.starts_with("---"); ++at) {
      const auto words = without_brackets(lines[at].text);
      if (words.size() <= columns.size() || columns.empty()) break;
      const auto first = words.size() - columns.size();
      const std::string_view name(words[0].data(), words[first - 1].data() + words[first - 1].size());
      // Rows are sorted by time, so their order cannot tell two of one name apart.
      if (!names.insert(name).second)
        results.error(name, "two rows have this name: pass --benchmark-name=long");
      results.start(name, lines[at], group.empty() ? "" : group[1]);
      for (std::size_t index = 0; index < columns.size(); ++index) {
        const auto value = value_of(words[first + index], top[1]);
        if (columns[index] == (has_mean ? "Mean" : columns[0])) results.main(value);
        if (columns[index] == "Median" || columns[index] == "Min") results.also(lower(columns[index]), value);
      }
    }
  }
}

void read_pytest_benchmark_json(const Documents& documents, Results& results) {
  for (const auto& document : documents) {
    for (const auto& row : document["benchmarks"].items) {
      if (!row.has("fullname") || !row.has("stats")) continue;
      results.start(row["fullname"].text, row);
      add_summary(row["stats"], "s", results);
    }
  }
}

void read_asv(const Lines& lines, Results& results) {
  static const Regex progress(R"(^\[ *[\d.]+%\] (·+) (\S+) *(.*?) *$)");
  std::string_view environment;
  std::string_view name;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto match = contains(lines[at].text, "%] ·") ? progress.find(lines[at].text) : Regex::Match();
    if (match.empty()) continue;
    if (match[2] == "Benchmarking") environment = match[3];
    if (match[1] != "···") continue;
    if (match[2].starts_with("==")) {
      at = add_asv_table(lines, at, name, environment, results);
    } else {
      name = match[2].substr(0, 1000);
      add_asv_value(lines[at], std::string(name), environment, match[3], results);
    }
  }
}

}  // namespace holdfast::numbers

#include "engine/numbers/formats/divan.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/formats/results.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

struct DivanCells {
  std::string_view first;  ///< the name and the fastest time, which no bar divides
  std::string_view median;
  std::string_view mean;
};

/// Counts bars from the right, because the tree on the left is drawn with them too.
std::optional<DivanCells> divan_cells(std::string_view text) {
  static const Regex cells(R"(([^│]*)│[^│]*│([^│]*)│([^│]*)│[^│]*│[^│]*$)");
  const auto match = cells.find(text);
  if (match.empty()) return std::nullopt;
  return DivanCells{trim(match[1]), trim(match[2]), trim(match[3])};
}

Value divan_value(std::string_view cell, Better better) {
  const auto blank = std::min(cell.find(' '), cell.size());
  return value_of(cell.substr(0, blank), trim(cell.substr(blank)), better);
}

/// False if the row has no results for the lines below it to add to.
bool read_divan_branch(const Line& line, const DivanTree::Branch& branch, DivanTree& tree, Results& results) {
  const auto cells = divan_cells(branch.text);
  if (!cells) {
    results.error(tree.enter(branch.depth, branch.text.substr(0, branch.text.find("  "))), "no result");
    return false;
  }
  if (cells->median.empty() && !cells->first.ends_with("  (ignored)")) {
    tree.enter(branch.depth, cells->first);
    return false;
  }
  const auto gap = cells->first.rfind("  ");
  const auto name = tree.enter(branch.depth, trim(cells->first.substr(0, gap)));
  if (cells->median.empty()) {
    results.skipped(name + ":median");
    return false;
  }
  // divan singles out none of its four times, so the main one says which it is.
  results.start(name + ":median", line);
  results.printed_as(name);
  results.main(divan_value(cells->median, Better::lower));
  results.start(name, line);
  results.also("mean", divan_value(cells->mean, Better::lower));
  if (gap != std::string_view::npos)
    results.also("min", divan_value(trim(cells->first.substr(gap)), Better::lower));
  return true;
}

/// Below a benchmark come its counters, then a count and a size under each heading of the allocator.
void read_divan_detail(const DivanCells& cells, std::string_view& heading, Results& results) {
  if (cells.first.ends_with(':')) {
    heading = cells.first;
  } else if (cells.median.ends_with("B/s")) {
    results.also("throughput", divan_value(cells.median, Better::higher));
  } else if (heading == "alloc:") {
    results.also(cells.median.ends_with('B') ? "bytes" : "allocs", divan_value(cells.median, Better::lower));
  }
}

}  // namespace

std::optional<DivanTree::Branch> DivanTree::branch_in(std::string_view line) {
  static const Regex branch(R"(^((?:│  |   )*)[├╰]─ (.*))");
  const auto match = branch.find(line);
  if (match.empty()) return std::nullopt;
  return Branch{replace_all(match[1], "│", " ").size() / 3 + 1, match[2]};
}

std::string DivanTree::enter(std::size_t depth, std::string_view name) {
  path_.resize(std::min(depth, path_.size()));
  path_.emplace_back(name);
  return join(path_, "::");
}

void read_divan(const Lines& lines, Results& results) {
  static const Regex header(R"(^(\S+) +fastest +│ slowest +│ median +│ mean +│ samples +│ iters)");
  std::optional<DivanTree> tree;
  std::string_view stream, heading;
  bool has_results = false;
  for (const auto& line : lines) {
    if (const auto match = header.find(line.text); !match.empty()) {
      tree.emplace(match[1]);
      stream = line.stream;
      has_results = false;
    } else if (!tree || line.stream != stream) {
      continue;
    } else if (const auto branch = DivanTree::branch_in(line.text)) {
      results.account_for(line);
      has_results = read_divan_branch(line, *branch, *tree, results);
      heading = {};
    } else if (const auto cells = has_results ? divan_cells(line.text) : std::nullopt) {
      read_divan_detail(*cells, heading, results);
    }
  }
  static const Regex hint(R"([├╰]─.*\d.*│)");
  results.expect_all_read(lines, hint);
}

Format divan_format() { return {"divan", nullptr, read_divan}; }

}  // namespace holdfast::numbers

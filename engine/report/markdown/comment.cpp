#include "engine/report/markdown/comment.hpp"

#include <fmt/format.h>

#include "engine/report/markdown/markdown_parts.hpp"
#include "engine/report/writers/wording.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::writers {
namespace {

/// GitHub refuses more than 65,536 characters. The rest is room for the marker and the last lines.
constexpr std::size_t comment_budget = 60000;

/// The summary in pieces that can each be left out: a line, a whole code block, or a whole fold.
/// GitLab runs a line such as "/close", and some of its releases misread where a code block ends. So each
/// block is indented by a space, which Markdown takes off again.
std::vector<std::string> pieces_of(std::string_view summary) {
  static const Regex opens_code("^(```+)[^`]*$");
  std::vector<std::string> pieces;
  std::string_view fence;
  int open_folds = 0;
  for (const auto line : split_lines(summary)) {
    if (fence.empty() && open_folds == 0) pieces.emplace_back();
    const bool is_code = !fence.empty() || opens_code.found_in(line);
    pieces.back().append(is_code || line.starts_with('/') ? " " : "").append(line).append("\n");
    if (!fence.empty()) {
      if (line == fence) fence = {};
    } else if (is_code) {
      fence = opens_code.find(line)[1];
    } else if (line.starts_with("<details>")) {
      ++open_folds;
    } else if (line.starts_with("</details>")) {
      --open_folds;
    }
  }
  return pieces;
}

/// The gravest comes first in a summary, and what is folded matters least.
std::string within_budget(std::vector<std::string> pieces) {
  std::size_t size = 0;
  for (const auto& piece : pieces) size += piece.size();
  if (size <= comment_budget) return join(pieces, "");
  for (const bool only_folds : {true, false}) {
    for (auto piece = pieces.rbegin(); piece != pieces.rend() && size > comment_budget; ++piece) {
      if (only_folds && !piece->starts_with("<details>")) continue;
      size -= piece->size();
      piece->clear();
    }
  }
  return join(pieces, "") + "\n… and more than a comment can hold. The job's reports have it all.\n";
}

}  // namespace

std::string to_comment(std::string_view summary, const std::string& name, const std::string& commit,
                       const std::string& link) {
  std::string footer = markdown::code(name);
  if (!commit.empty()) footer += " at " + markdown::prose(short_commit(commit));
  if (wording::is_web_address(link)) footer += fmt::format(" · [Open the run](<{}>)", link);
  return fmt::format("{}\n<sub>{} · This comment is edited on each push.</sub>\n",
                     within_budget(pieces_of(summary)), footer);
}

std::string summary_of_no_report() {
  return "## ⛔ holdfast: no report\n\nNothing was checked. The job's log says why.\n";
}

}  // namespace holdfast::writers

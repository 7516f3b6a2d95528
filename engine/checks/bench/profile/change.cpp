#include "engine/checks/bench/profile/change.hpp"

#include <algorithm>
#include <cctype>

#include "engine/base/text.hpp"
#include "engine/checks/bench/profile/source_file.hpp"
#include "engine/diff/diff.hpp"

namespace holdfast::checks::bench::profile {
namespace {

/// The part of a function's lines that must be another's for it to be that one renamed, or made from it.
constexpr double least_likeness = 0.6;

/// A function's lines of code, by their number.
using Code = std::map<int, std::string>;
using Functions = std::map<FunctionId, Code>;

void add_functions(const std::string& path, Language language, std::string_view text, Functions& functions) {
  const SourceFile file = read_source(language, text);
  const auto add = [&](const std::string& name, int line) {
    const auto& code = file.lines.at(static_cast<std::size_t>(line - 1));
    if (!code.empty()) functions[{path, name}][line] = code;
  };
  // An outer definition comes after those in it, and leaves them their lines.
  std::vector<bool> taken(file.lines.size() + 1);
  for (const auto& definition : file.definitions) {
    const auto name = file.qualified_name(definition);
    for (int line = definition.first_line;
         line <= std::min<long>(definition.last_line, std::ssize(file.lines)); ++line) {
      const auto index = static_cast<std::size_t>(line);
      if (!taken[index] || line == definition.first_line) add(name, line);
      taken[index] = true;
    }
  }
  for (std::size_t line = 1; line < taken.size() && language >= Language::javascript; ++line) {
    if (!taken[line]) add(std::string(top_level), static_cast<int>(line));
  }
}

std::string text_of(const Code& code) {
  std::string text;
  for (const auto& [number, line] : code) text.append(line).append("\n");
  return text;
}

/// The lines that tell one function from another: not its first, which has the name, nor a lone bracket.
std::set<std::string> telling_lines(const Code& code) {
  std::set<std::string> lines;
  for (auto line = std::next(code.begin()); line != code.end(); ++line) {
    if (trim(line->second).size() > 2) lines.emplace(trim(line->second));
  }
  return lines;
}

double part_among(const std::set<std::string>& lines, const std::set<std::string>& others) {
  const auto shared = std::ranges::count_if(lines, [&](const auto& line) { return others.contains(line); });
  return static_cast<double>(shared) / static_cast<double>(std::max<std::size_t>(lines.size(), 1));
}

class ChangeReader {
 public:
  explicit ChangeReader(const std::vector<ChangedFile>& files) {
    for (const auto& file : files) {
      const auto language = language_of(file.path);
      if (!language) continue;
      add_functions(file.path, *language, file.before, before_);
      add_functions(file.path, *language, file.after, after_);
    }
    for (const auto& [id, code] : before_) {
      auto lines = telling_lines(code);
      if (!after_.contains(id)) {
        gone_[id] = lines;
      } else {
        for (const auto& line : telling_lines(after_.at(id))) lines.erase(line);
      }
      removed_lines_.merge(lines);
    }
  }

  Change read() && {
    for (const auto& [id, code] : after_) {
      if (before_.contains(id)) {
        compare(id, before_.at(id));
      } else if (const auto former = former_self(id)) {
        change_.renamed[*former] = id;
        gone_.erase(*former);
        compare(id, before_.at(*former));
      } else {
        change_.edits[id] = {code, code.begin()->first,
                             part_among(telling_lines(code), removed_lines_) >= least_likeness};
      }
    }
    return std::move(change_);
  }

 private:
  std::optional<FunctionId> former_self(const FunctionId& id) const {
    const auto lines = telling_lines(after_.at(id));
    std::optional<FunctionId> likeliest;
    double best = 0;
    for (const auto& [former, former_lines] : gone_) {
      const double likeness = part_among(former_lines, lines) + (former.second == id.second ? 1 : 0);
      if (likeness >= least_likeness && likeness > best)
        std::tie(likeliest, best) = std::pair(former, likeness);
    }
    return likeliest;
  }

  void compare(const FunctionId& id, const Code& before) {
    const Code& after = after_.at(id);
    const std::vector<std::pair<int, std::string>> lines(after.begin(), after.end());
    Edit edit;
    int after_gap = 0;
    for (const auto& [first, count] : changed_runs(text_of(before), text_of(after))) {
      if (count == 0 && after_gap == 0) after_gap = lines[std::min(first, lines.size() - 1)].first;
      for (std::size_t at = first; at < first + count; ++at) edit.added.insert(lines.at(at));
    }
    edit.first_line = edit.added.empty() ? after_gap : edit.added.begin()->first;
    if (edit.first_line > 0) change_.edits[id] = std::move(edit);
  }

  Functions before_;
  Functions after_;
  std::map<FunctionId, std::set<std::string>> gone_;
  std::set<std::string> removed_lines_;
  Change change_;
};

}  // namespace

Change read_change(const std::vector<ChangedFile>& files) { return ChangeReader(files).read(); }

bool mentions(std::string_view code, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < code.size() && (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '_');
  };
  for (auto at = code.find(word); at != std::string_view::npos && !word.empty();
       at = code.find(word, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + word.size())) return true;
  }
  return false;
}

std::string_view unqualified(std::string_view name) { return name.substr(name.find_last_of(":.") + 1); }

}  // namespace holdfast::checks::bench::profile

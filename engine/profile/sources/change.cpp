#include "engine/profile/sources/change.hpp"

#include <algorithm>
#include <cctype>

#include "engine/base/text.hpp"
#include "engine/diff/diff.hpp"
#include "engine/profile/sources/source_file.hpp"
#include <holdfast/base/regex.hpp>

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
  for (std::size_t line = 1; line < taken.size(); ++line) {
    if (!taken[line]) add(std::string(top_level), static_cast<int>(line));
  }
}

/// What lines outside functions give a value, by name, with the line's number and text.
std::map<std::string, Code::value_type> constants_in(const Code& code) {
  static const Regex assignment(
      R"(^(?:#\s*define\s+(\w+)|[\w\s:<>,*&]*?(\w+)\s*(?::\s[^=]+|\[.*\]\s*)?=[^=]))");
  std::map<std::string, Code::value_type> constants;
  for (const auto& line : code) {
    if (const auto match = assignment.find(line.second); !match.empty())
      constants.emplace(match[1].empty() ? match[2] : match[1], line);
  }
  return constants;
}

std::vector<std::string> lines_of(const Code& code) {
  std::vector<std::string> lines;
  lines.reserve(code.size());
  for (const auto& [number, line] : code) lines.push_back(line);
  return lines;
}

/// A loop is the likeliest to be dear, and the line with the function's name the least likely.
int most_telling(const Code& added, int first_of_function) {
  static const Regex loop(R"(^\s*(?:for|while|loop)\b)");
  const auto found = std::ranges::find_if(added, [](const auto& line) { return loop.found_in(line.second); });
  if (found != added.end()) return found->first;
  return (added.size() > 1 ? added.upper_bound(first_of_function) : added.begin())->first;
}

bool is_test_or_doc(const std::string& path) {
  static const Regex name(
      R"((?i)(?:^|[/_.-])(?:tests?|unittest|spec|docs?)[/_.-]|\.(?:md|rst|adoc|svg)$|^\.git|holdfast\.ya?ml$)");
  return name.found_in(path);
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
      if (!language) {
        change_.parts += is_test_or_doc(file.path) ? 0U : 1U;
        continue;
      }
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
      } else if (id.second != top_level || language_of(id.first) >= Language::javascript) {
        change_.edits[id] = {code, most_telling(code, code.begin()->first),
                             part_among(telling_lines(code), removed_lines_) >= least_likeness};
      }
    }
    for (const auto& [id, edit] : change_.edits) change_.parts += is_test_or_doc(id.first) ? 0U : 1U;
    return std::move(change_);
  }

 private:
  std::optional<FunctionId> former_self(const FunctionId& id) const {
    const auto lines = telling_lines(after_.at(id));
    std::optional<FunctionId> likeliest;
    double best = 0;
    for (const auto& [former, former_lines] : gone_) {
      if (former.second == top_level || id.second == top_level) continue;
      const std::string signature =
          replace_all(before_.at(former).begin()->second, unqualified(former.second), unqualified(id.second));
      const bool is_namesake = former.second == id.second ||
                               (former.first == id.first && signature == after_.at(id).begin()->second &&
                                !contains(signature, "()"));
      const double likeness = part_among(former_lines, lines) + (is_namesake ? 1 : 0);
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
    edit.first_line = edit.added.empty() ? after_gap : most_telling(edit.added, lines.front().first);
    if (edit.first_line == 0) return;
    edit.is_rewording = is_rewording(lines_of(before), lines_of(after));
    edit.has_new_decorators = before.begin()->second != lines.front().second &&
                              contains(before.begin()->second + lines.front().second, "@");
    if (id.second == top_level) {
      const auto former = constants_in(before);
      for (const auto& [name, line] : constants_in(edit.added)) {
        if (former.contains(name) && former.at(name).second != line.second)
          change_.constants[name] = {id.first, line.first};
      }
    }
    // Only a script runs its top level. Elsewhere it has types and constants, or merely names what functions
    // use.
    static const Regex inclusion(R"(^(?:#\s*include|use |import |(?:\w+ )?"))");
    if (id.second != top_level || language_of(id.first) >= Language::javascript) {
      change_.edits[id] = std::move(edit);
    } else if (std::ranges::any_of(edit.added,
                                   [](const auto& line) { return !inclusion.found_in(line.second); })) {
      change_.parts += is_test_or_doc(id.first) ? 0U : 1U;
    }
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

bool calls(std::string_view code, std::string_view name) {
  for (auto at = code.find(name); at != std::string_view::npos; at = code.find(name, at + 1)) {
    const auto next = code.find_first_not_of(' ', at + name.size());
    const bool has_arguments = next != std::string_view::npos && (code[next] == '(' || code[next] == '<');
    const auto start = at - std::min<std::size_t>(at, 1);
    if (has_arguments && mentions(code.substr(start, next + 1 - start), name)) return true;
  }
  return false;
}

std::string_view unqualified(std::string_view name) { return name.substr(name.find_last_of(":.") + 1); }

}  // namespace holdfast::checks::bench::profile

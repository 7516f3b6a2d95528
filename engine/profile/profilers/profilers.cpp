#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench::profile {

namespace fs = std::filesystem;

std::vector<Profiler> profilers_for(Runtime runtime, bool counts_iterations) {
  std::vector all{callgrind_profiler(), perf_profiler(), pprof_profiler(), cprofile_profiler(),
                  node_profiler()};
  if (!counts_iterations) std::swap(all[0], all[1]);
  std::erase_if(all, [&](const Profiler& each) { return each.runtime != runtime; });
  return all;
}

std::optional<Runtime> runtime_of(const Words& argv, const fs::path& cwd) {
  static const Regex interpreter(
      R"((?:^|[\s/;&|!])(?:(python[\d.]*|uv|poetry)|(node|nodejs|npm|npx|pnpm|yarn)|)"
      R"((java|mvn|gradlew?|dotnet|ruby|bundle|perl|php|deno|bun))(?:\s|$))");
  constexpr std::uintmax_t longest_script = 1 << 20;
  std::string words = join(argv, " ");
  const auto simple = sole_program(argv);
  std::error_code missing;
  if (simple && !simple->words.empty() &&
      fs::file_size(cwd / simple->words.front(), missing) < longest_script) {
    const std::string script = store::read_file(cwd / simple->words.front(), longest_script);
    if (script.starts_with("#!")) words = script;
  }
  const auto match = interpreter.find(words);
  if (match.empty()) return Runtime::native;
  if (!match[3].empty()) return std::nullopt;
  return match[1].empty() ? Runtime::node : Runtime::python;
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view part) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && contains(entry.path().filename().string(), part))
      files.push_back(entry.path());
  }
  std::ranges::sort(files, std::greater(), [](const fs::path& file) { return fs::file_size(file); });
  return files;
}

bool is_foreign_object(std::string_view object, const fs::path& top) {
  // The project's program may be built anywhere.
  static const Regex foreign(R"(^(?:\[|/usr/|/bin/|\?)|\.so(?:\.|$))");
  return !object.starts_with(top.string() + "/") && foreign.found_in(object);
}

std::string symbol_name(std::string_view symbol) {
  // Rust writes a trait's method as <Type as Trait>::method.
  static const Regex trait_method(R"(^<&?(?:mut )?([\w:]+).*>::(\w+)(::.*)?$)");
  static const Regex operator_name(
      R"(^operator(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[-+*/%^&|~!=<>,]=?|&&|\|\||\+\+|--| [\w ]+(?:\[\])?)[(< \[])");
  static const Regex trailer(R"((?:::\{+closure[^}]*\}+|::h[0-9a-f]{16}|\.\w+|@.*|'\d+)+$)");
  const std::string text =
      replace_all(trait_method.replace_all(symbol, "\\1::\\2"), "(anonymous namespace)::", "") + " ";
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const char c = text[at];
    const bool starts_word = depth == 0 && c == 'o' && (name.empty() || name.back() == ':');
    if (const auto match =
            starts_word ? operator_name.find(std::string_view(text).substr(at)) : Regex::Match{};
        !match.empty())
      return name.append(match[0].substr(0, match[0].size() - 1));
    if (c == '(' && depth == 0 && name != "decltype" && !name.empty()) break;
    if (contains("<[(", {&c, 1})) ++depth;
    // What stands before a blank is the type that it returns.
    if (depth == 0 && c == ' ' && text[at + 1] != '(' && text[at + 1] != '[') name.clear();
    if (depth == 0 && c != ' ') name += c;
    if (contains(">])", {&c, 1}) && depth > 0) --depth;
  }
  // The C library has a version of these for each kind of CPU.
  static const Regex tuned(R"(^__((?:mem|str)[a-z]+)_\w+$)");
  return name.starts_with("0x") ? "" : tuned.replace_all(trailer.replace_all(name, ""), "\\1");
}

}  // namespace holdfast::checks::bench::profile

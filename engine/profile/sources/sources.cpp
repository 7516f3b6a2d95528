#include "engine/profile/sources/sources.hpp"

#include <algorithm>
#include <deque>

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_sources = 5000;
/// Larger files are data, or generated.
constexpr std::uint64_t largest_source = std::uint64_t{4} << 20;

/// Whether the path goes through a folder of others' code or of a tool's own files.
bool is_installed(std::string_view path) {
  static const Regex folder(
      R"((?:^|/)(?:node_modules|site-packages|dist-packages|vendor|third.party|_deps|CMakeFiles|\.\w[^/]*)(?:/|$))");
  return folder.found_in(path);
}

/// How well a definition fits a frame's name whose last part is its own; negative if it is another's.
int fit(const Definition& definition, std::string_view name) {
  static const Regex standard(R"(^(?:std|__gnu_cxx|core|alloc)::)");
  if (standard.found_in(name)) return -1;
  const auto qualifiers = name.substr(0, name.size() - unqualified(name).size());
  if (qualifiers.empty()) return definition.scope.empty() ? 1 : 0;
  if (!definition.scope.empty() && !mentions(qualifiers, definition.scope.back())) return -1;
  return static_cast<int>(
      std::ranges::count_if(definition.scope, [&](const auto& part) { return mentions(qualifiers, part); }));
}

}  // namespace

std::string source_text(const fs::path& file) {
  std::error_code missing;
  return fs::file_size(file, missing) > largest_source ? "" : store::read_file(file, largest_source);
}

Sources::Sources(fs::path top, std::vector<std::string> paths,
                 std::function<std::string(const std::string&)> read)
    : top_(std::move(top)), paths_(std::move(paths)), read_(std::move(read)) {
  std::ranges::copy_if(paths_, std::back_inserter(compiled_), [](const std::string& path) {
    return language_of(path).value_or(Language::python) <= Language::go;
  });
}

Sources Sources::on_disk(const fs::path& top, std::vector<std::string> first) {
  std::set<std::string> listed(first.begin(), first.end());
  std::error_code ignored;
  // Level by level, so that a project's own files come before those that it has vendored or built.
  for (std::deque<fs::path> folders{top}; !folders.empty() && first.size() < most_sources;
       folders.pop_front()) {
    for (const auto& entry :
         std::set<fs::directory_entry>(fs::directory_iterator(folders.front(), ignored), {})) {
      const std::string path = entry.path().lexically_relative(top);
      if (is_installed(path) || entry.is_symlink(ignored)) continue;
      if (entry.is_directory(ignored)) {
        folders.push_back(entry.path());
      } else if (language_of(path) && listed.insert(path).second) {
        first.push_back(path);
      }
    }
  }
  return {top, std::move(first), [top](const std::string& path) { return source_text(top / path); }};
}

const std::string& Sources::text_of(const std::string& path) {
  const auto [text, is_new] = texts_.try_emplace(path);
  if (is_new) text->second = read_(path);
  return text->second;
}

const SourceFile& Sources::file(const std::string& path) {
  const auto [parsed, is_new] = files_.try_emplace(path);
  if (is_new) parsed->second = read_source(language_of(path).value_or(Language::c), text_of(path));
  return parsed->second;
}

const std::string& Sources::own_path(const std::string& given) {
  // A build may write paths from its own folder or from a module's name, and Python may run an installed
  // copy.
  static const Regex lead(R"(^(?:.*/(?:site|dist)-packages/|(?:\.\./)+))");
  const auto [own, is_new] = own_paths_.try_emplace(given);
  if (!is_new || given.empty()) return own->second;
  const fs::path path = lead.replace_all(fs::path(given).lexically_normal().string(), "");
  if (path.is_absolute()) {
    const std::string relative = path.lexically_relative(top_);
    // Others' code is among the paths if the change touches it.
    if (!relative.starts_with("../") && language_of(relative) &&
        (!is_installed(relative) || std::ranges::count(paths_, relative) > 0))
      own->second = relative;
    return own->second;
  }
  const std::string tail = "/" + path.string();
  // A module's name starts with a host.
  const bool is_in_module = contains(path.begin()->string(), ".") && !is_installed(tail);
  for (const auto& each : paths_) {
    const bool fits = ("/" + each).ends_with(tail) || (is_in_module && tail.ends_with("/" + each));
    if (fits && each.size() > own->second.size()) own->second = each;
  }
  return own->second;
}

std::optional<ProjectFunction> Sources::best_named(const std::string& name,
                                                   const std::vector<std::string>& paths) {
  const auto own_name = unqualified(name);
  const auto word = own_name.starts_with("operator") ? "operator" : own_name;
  std::optional<ProjectFunction> best;
  int best_fit = -1;
  for (const auto& path : paths) {
    if (!contains(text_of(path), word)) continue;
    for (const auto& definition : file(path).definitions) {
      // V8 gives a constructor the name of its class.
      const bool is_constructor = definition.name == "constructor" && !definition.scope.empty();
      if ((is_constructor ? definition.scope.back() : definition.name) != own_name ||
          fit(definition, name) <= best_fit)
        continue;
      best_fit = fit(definition, name);
      best = {{path, file(path).qualified_name(definition)}, definition.first_line};
    }
  }
  return best;
}

std::optional<ProjectFunction> Sources::function_at(const Frame& frame) {
  const std::string& path = own_path(frame.file);
  const auto* definition = path.empty() || frame.in_library ? nullptr : file(path).definition_at(frame.line);
  if (definition == nullptr) return std::nullopt;
  return ProjectFunction{{path, file(path).qualified_name(*definition)}, definition->first_line};
}

std::optional<ProjectFunction> Sources::function_of(const Frame& frame) {
  const std::string& path = own_path(frame.file);
  if (frame.in_library || (path.empty() && !frame.file.empty())) return std::nullopt;
  const auto [found, is_new] = found_.try_emplace({path, frame.name});
  if (is_new && !frame.name.empty())
    found->second = best_named(frame.name, path.empty() ? compiled_ : std::vector{path});
  if (found->second || path.empty()) return found->second;
  return ProjectFunction{{path, frame.name.empty() ? std::string(top_level) : frame.name}};
}

std::set<FunctionId> Sources::functions_in(const std::string& path) {
  std::set<FunctionId> functions;
  for (const auto& definition : file(path).definitions)
    functions.emplace(path, file(path).qualified_name(definition));
  return functions;
}

std::string Sources::code_of(const FunctionId& id) {
  const SourceFile& source = file(id.first);
  std::string code;
  for (const auto& definition : source.definitions) {
    if (source.qualified_name(definition) != id.second) continue;
    for (int line = definition.first_line;
         line <= std::min<long>(definition.last_line, std::ssize(source.lines)); ++line)
      code.append(source.lines[static_cast<std::size_t>(line - 1)]).append("\n");
  }
  return code;
}

}  // namespace holdfast::checks::bench::profile

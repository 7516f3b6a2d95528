#include "engine/init/sources.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {

Sources::Sources(Files files) : files_(std::move(files)), paths_(files_.glob("**")) {
  static const Regex foreign(
      R"((?i)(^|/)(\.[^/]*|node_modules|site-packages|vendor(ed)?|(third|3rd)[-_]?party|extern(als?)?|_?deps|testdata)/)");
  static const Regex submodule(R"((?m)^\s*path\s*=\s*(.*\S))");
  std::sort(paths_.begin(), paths_.end());
  std::set<std::string> left_out;
  const std::string modules = text(".gitmodules");
  for (const auto& match : submodule.find_all(modules)) left_out.emplace(match[1]);
  // CI and the base have no file that git ignores.
  for (const auto& path : files_.ignored ? files_.ignored() : std::vector<std::string>{})
    left_out.insert(inside("", path));
  for (const char* marker : {"CMakeCache.txt", "CACHEDIR.TAG", "pyvenv.cfg"}) {
    for (const auto& path : named(marker)) left_out.insert(folder_of(path));
  }
  std::erase_if(paths_, [&](const std::string& path) {
    for (auto part = path; !part.empty(); part = folder_of(part)) {
      if (left_out.contains(part)) return true;
    }
    // YAML has no way to spell a name that is not UTF-8.
    return foreign.found_in(path) || printable(path) != path;
  });
}

bool Sources::has(const std::string& path) const {
  return std::binary_search(paths_.begin(), paths_.end(), path);
}

std::vector<std::string> Sources::named(std::string_view glob) const {
  std::vector<std::string> found;
  std::copy_if(paths_.begin(), paths_.end(), std::back_inserter(found),
               [&](const std::string& path) { return glob_match(glob, name_of(path)); });
  return found;
}

std::string Sources::text(const std::string& path) const {
  try {
    return has(path) ? printable(without_byte_order_mark(files_.read(path).value_or(""))) : "";
  } catch (const Error&) {
    return "";
  }
}

std::optional<std::string> Sources::nearest_with(std::string folder, std::string_view name) const {
  for (; !has(inside(folder, name)); folder = folder_of(folder)) {
    if (folder.empty()) return std::nullopt;
  }
  return folder;
}

std::string folder_of(std::string_view path) {
  const auto slash = path.rfind('/');
  return std::string(slash == std::string_view::npos ? "" : path.substr(0, slash));
}

std::string name_of(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

bool fits_folder(std::string_view glob, const std::string& folder) {
  return glob_match(replace_all(glob, "**", "*"), folder) &&
         (contains(glob, "**") || std::ranges::count(glob, '/') == std::ranges::count(folder, '/'));
}

std::string inside(const std::string& folder, std::string_view path) {
  std::string whole = (std::filesystem::path(folder) / path).lexically_normal();
  if (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
  return whole == "." ? "" : whole;
}

std::string below(const std::string& folder, const std::string& path) {
  const std::string rest = path.substr(folder.empty() ? 0 : std::min(folder.size() + 1, path.size()));
  return rest.starts_with('-') ? "./" + rest : rest;
}

}  // namespace holdfast::gate::init

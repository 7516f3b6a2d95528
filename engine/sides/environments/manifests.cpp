#include "engine/sides/environments/manifests.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::sides {
namespace {

/// A lock file may hold several versions of a package.
using Packages = std::map<std::string, std::set<std::string>>;
using ManifestReader = std::function<void(std::string_view text, Packages& packages)>;

/// For a pattern whose first group is a name, and whose others make up its version.
ManifestReader matches_of(std::string_view pattern) {
  return [regex = Regex(pattern)](std::string_view text, Packages& packages) {
    for (const auto& match : regex.find_all(text)) {
      std::string version;
      for (std::size_t group = 2; group < match.size(); ++group) version += match[group];
      const auto exact = trim(std::string_view(version).substr(version.starts_with("==") ? 2 : 0));
      packages[std::string(match[1])].emplace(exact.empty() ? "any" : exact);
    }
  };
}

/// The arrays of requirements in pyproject.toml and setup.py.
void read_quoted_requirements(std::string_view text, Packages& packages) {
  static const Regex array(
      R"re(=\s*\[((?:"[^"]*"|'[^']*'|#.*|[^\]"'#])*)\]|:\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\])re");
  static const Regex about_packages(R"((?i)depend|requires?\b|_require)");
  static const auto read_items =
      matches_of(R"re(["']([A-Za-z][\w.-]*)(?:\[[^\]]*\])? *((?:[=<>~!@(][^"';]*)?)["';])re");
  for (const auto& match : array.find_all(text)) {
    // Its own key tells what it holds, or else the table or argument that it is in.
    const auto before = text.substr(0, static_cast<std::size_t>(match[0].data() - text.data()));
    const auto line_at = [&](std::size_t at) {
      const auto start = at == std::string_view::npos ? 0 : before.rfind('\n', at) + 1;
      return before.substr(start, before.find('\n', start) - start);
    };
    const auto table = before.rfind("\n[");
    const auto parent = table != std::string_view::npos ? table + 1 : before.rfind('{');
    if (about_packages.found_in(line_at(before.size())) || about_packages.found_in(line_at(parent)))
      read_items(match[1].empty() ? match[2] : match[1], packages);
  }
}

/// Tables such as [dependencies] and [dependencies.NAME], as Cargo, Poetry and Pipenv have them.
void read_dependency_tables(std::string_view text, Packages& packages) {
  static const Regex table(R"(^\[(?:.*[.-])?(?:dependencies|packages)(?:\.([\w-]+))?\])");
  static const Regex entry(R"re(^"?([\w-]+)[\w.]*"?\s*=\s*(?:["']([^"']*)["']|([^\[\s].*)))re");
  std::optional<std::string> sole_name;
  for (const auto line : split_lines(text)) {
    if (trim(line).starts_with('[')) {
      const auto match = table.find(trim(line));
      sole_name = match.empty() ? std::nullopt : std::optional(std::string(match[1]));
    } else if (const auto match = entry.find(trim(line)); sole_name && !match.empty()) {
      packages[sole_name->empty() ? std::string(match[1]) : *sole_name].emplace(match[2].empty() ? match[3]
                                                                                                 : match[2]);
    }
  }
}

void read_pyproject(std::string_view text, Packages& packages) {
  read_quoted_requirements(text, packages);
  read_dependency_tables(text, packages);
}

/// Each of these objects has a member for each package: its version, or an object that holds that.
void read_json_manifest(std::string_view text, Packages& packages) {
  const auto json = parse_json(text);
  if (!json || !json->is_object()) return;
  for (const char* key : {"dependencies", "devDependencies", "optionalDependencies", "overrides",
                          "resolutions", "packages", "default", "develop", "require", "require-dev"}) {
    if (!json->contains(key) || !json->at(key).is_object()) continue;
    for (const auto& [path, entry] : json->at(key).items()) {
      constexpr std::string_view installed = "node_modules/";
      const auto at = path.rfind(installed);
      const Json& version = entry.contains("version") ? entry.at("version") : entry;
      // The project's own packages are listed by their folders.
      if (!version.is_string() || (at == std::string::npos && key == std::string_view("packages"))) continue;
      const std::string source = entry.contains("resolved") ? entry.at("resolved").dump() : "";
      packages[at == std::string::npos ? path : path.substr(at + installed.size())].insert(
          version.get<std::string>() + (contains(source, "#") ? source.substr(source.find('#'), 8) : ""));
    }
  }
}

struct ManifestKind {
  Regex name;
  Ecosystem ecosystem;
  ManifestReader read;
};

const ManifestKind* kind_of(const std::string& path) {
  using enum Ecosystem;
  static const auto kinds = [] {
    const auto named = [](std::string_view names) { return Regex(fmt::format("(?:^|/)(?:{})$", names)); };
    const auto toml_lock =
        matches_of(R"re((?m)^name = "(.+)"\nversion = "(.+)"(?:\nsource = .*(#\w{7}))?)re");
    return std::vector<ManifestKind>{
        {named(R"([^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]+\.(?:txt|in))"),
         python, matches_of(R"((?m)^ *([A-Za-z][\w.-]*)(?:\[.*\])? *((?:[=<>~!@][^;#\\\n]*)?)(?:[;#\\]|$))")},
        {named(R"(setup\.cfg|environment\.ya?ml)"), python,
         matches_of(R"((?m)^[ \t]+(?:- )?([A-Za-z][\w.-]*)(?:\[.*\])? *((?:[=<>~!]=|[<>]|=\d)[^;#\n]*))")},
        {named(R"(pyproject\.toml|setup\.py|Pipfile)"), python, read_pyproject},
        {named(R"((?:uv|poetry|pdm)\.lock|pylock\.toml)"), python, toml_lock},
        {named(R"(Pipfile\.lock)"), python, read_json_manifest},
        {named(R"((?:package|package-lock|npm-shrinkwrap)\.json)"), node, read_json_manifest},
        {named(R"(yarn\.lock)"), node, matches_of(R"re((?m)^"?(@?[^@\s"]+)@.*:\n +version:? "?([^"\s]+))re")},
        {named(R"(pnpm-lock\.yaml)"), node, matches_of(R"((?m)^  '?/?(@?[^@\s']+)@([^:('\s]+))")},
        {named(R"(bun\.lock)"), node, matches_of(R"re(": \["(@?[^@"]+)@([^"]+)")re")},
        {named(R"(Cargo\.toml)"), other, read_dependency_tables},
        {named(R"(Cargo\.lock)"), other, toml_lock},
        {named(R"(go\.mod)"), other,
         matches_of(R"((?m)^\s*(?:require |replace )?(\S+\.\S+) +(v\d.*?|=>.*?) *(?://.*)?$)")},
        {named(R"(Gemfile\.lock)"), other, matches_of(R"((?m)^    (\S+) \((.+)\))")},
        {named(R"(composer\.json)"), other, read_json_manifest},
        {named(R"(composer\.lock)"), other, matches_of(R"re("name": "(.+)",\s+"version": "(.+)")re")},
        {named(R"(pom\.xml)"), other,
         matches_of(R"(<artifactId>(.+?)</artifactId>\s*<version>(.+?)</version>)")},
        {named(R"(build\.gradle(?:\.kts)?|gradle\.lockfile)"), other,
         matches_of(R"([\w.-]+:([\w.-]+):(\d[\w.+-]*))")},
        {named(R"(conanfile\.(?:txt|py)|conan\.lock)"), other,
         matches_of(R"((?m)(?:^|["'])([\w+.-]+)/(\d[\w.+-]*))")}};
  }();
  const auto found = std::ranges::find_if(kinds, [&](const auto& kind) { return kind.name.found_in(path); });
  return found == kinds.end() || contains("/" + path, "/node_modules/") ? nullptr : &*found;
}

std::map<std::string, std::string> versions_in(const ManifestKind& kind, const std::string& text) {
  static const Regex separators("[-_.]+");
  Packages packages;
  kind.read(replace_all(without_byte_order_mark(text), "\r\n", "\n"), packages);
  std::map<std::string, std::string> versions;
  for (const auto& [name, all] : packages) {
    const bool is_python = kind.ecosystem == Ecosystem::python;
    versions[is_python ? separators.replace_all(lower(name), "-") : name] +=
        join({all.begin(), all.end()}, " and ");
  }
  return versions;
}

}  // namespace

bool is_manifest(const std::string& path) { return kind_of(path) != nullptr; }

std::vector<ChangedManifest> changed_manifests(const std::vector<checks::ChangedFile>& files) {
  std::vector<ChangedManifest> manifests;
  for (const auto& file : files) {
    const ManifestKind* kind = kind_of(file.path);
    if (kind == nullptr) continue;
    auto before = versions_in(*kind, file.before);
    auto after = versions_in(*kind, file.after);
    for (const auto& [name, version] : before) after.try_emplace(name);
    ChangedManifest manifest{file.path, kind->ecosystem};
    for (const auto& [name, version] : after) {
      if (before[name] != version) manifest.packages.push_back({name, before[name], version});
    }
    if (!manifest.packages.empty()) manifests.push_back(std::move(manifest));
  }
  return manifests;
}

std::string describe(const MovedPackage& package) {
  if (package.before.empty()) return fmt::format("{} {} added", package.name, package.after);
  if (package.after.empty()) return package.name + " removed";
  return fmt::format("{} {} to {}", package.name, package.before, package.after);
}

}  // namespace holdfast::sides

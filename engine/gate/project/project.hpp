#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/check.hpp"
#include "engine/history/settings.hpp"
#include "engine/store/files.hpp"

namespace holdfast::gate {

/// The largest doc that is searched for quoted numbers.
inline constexpr std::uint64_t text_file_limit = std::uint64_t{64} << 20;

/// One value that defines a check, in words that can be compared between revisions.
struct ConfigValue {
  std::string value{};
  Place place{};
};

struct Entry {
  std::unique_ptr<checks::Check> check{};
  std::map<std::string, ConfigValue> values{};  ///< by key path: "hold.p50.max"
  std::vector<std::string> docs{};              ///< those that quote it, relative to the project
  std::vector<Place> markers_in_code{};         ///< that name it, and so may have been meant as promises
};

/// Lets one change remove, sideline or loosen a whole check.
struct AcceptedCheck {
  std::string check{};
  std::string reason{};
  bool operator==(const AcceptedCheck&) const = default;
};

/// How a build system made the configuration, so that it can make the base's too.
struct Generator {
  std::string source{};
  std::vector<std::string> inputs{};
  std::vector<std::string> run{};
};

/// A holdfast.yml that has been read without error.
struct Project {
  std::filesystem::path root{};  ///< absolute; the folder of the file
  std::string file_name{};
  std::string named_as{};  ///< by --config; empty if it was found
  std::string prefix{};    ///< from the repository's root to `root`: "" or "sub/"
  std::string sha256{};
  std::vector<Entry> entries{};
  history::Settings history{};
  std::vector<AcceptedCheck> accepted{};
  std::optional<Generator> generator{};

  /// Null if there is no such check.
  const Entry* find(const std::string& name) const;
  /// Says that there is no check of this name, and which one may have been meant.
  std::string suggest(const std::string& name) const;
  /// Throws suggest()'s words as an Error.
  const checks::Check& named(const std::string& name) const;
};

/// The files of a project, on disk or at a commit. Paths are relative to the project.
struct Files {
  std::function<std::optional<std::string>(const std::string& path)> read{};
  std::function<std::vector<std::string>(const std::string& pattern)> glob{};
  /// The files and folders that git ignores, each folder with a final slash. Unset if there are none.
  std::function<std::vector<std::string>()> ignored{};
};

Files files_on_disk(const std::filesystem::path& root, store::Search search = store::Search::everywhere);
Files files_at_commit(const git::Repository& repository, const std::string& commit,
                      const std::string& prefix);

/// holdfast.yml or holdfast.yaml in `start` or the nearest folder above it.
std::optional<std::filesystem::path> find_config(const std::filesystem::path& start);
/// What places are relative to: the root of the repository that holds `root` or, outside one, `root` itself.
std::filesystem::path top_of(const std::filesystem::path& root);
/// Reads `config`'s file name from `files`. Throws one Error that lists every problem in it and in its docs.
Project load_project(const std::filesystem::path& config, const Files& files,
                     const std::string& named_as = {});
/// The keys at the top of holdfast.yml, to be looked at and not read with.
config::Keys project_keys();
/// schemas/config.schema.json, made from the tables of keys.
std::string config_schema();

/// Gives each check the numbers that the docs quote from it.
void attach_quotes(const config::Value& docs, const Files& files, config::Document& document,
                   Project& project);

const std::vector<checks::Kind>& kinds();
/// Null if there is none of that name.
const checks::Kind* find_kind(std::string_view name);

/// `{ schema, checks: [{ name, kind, description, tags, required, serial }] }`. `serial` says that the check
/// should have the machine to itself.
std::string list_as_json(const std::vector<const Entry*>& entries);

/// What another commit's `files` have for `config`; none if they have nothing.
std::optional<Project> load_earlier_project(const std::filesystem::path& config, const Files& files);

}  // namespace holdfast::gate

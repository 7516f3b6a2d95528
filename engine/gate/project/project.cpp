#include "engine/gate/project/project.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"

namespace holdfast::gate {
namespace {

using ConfigValues = std::map<std::string, ConfigValue>;

void add_values(const config::Value& value, const std::string& path, ConfigValues& values) {
  if (value.is_map()) {
    for (const auto& entry : value.entries())
      add_values(entry, path.empty() ? entry.key() : fmt::format("{}.{}", path, entry.key()), values);
    return;
  }
  const auto items = value.items();
  if (items.empty() || !items.front().is_map()) {
    if (value && path != "description") values[path] = {value.render(), value.place()};
    return;
  }
  // Each entry of a list such as `quarantine` is a value of its own, known by all that it says.
  for (const auto& item : items) values[fmt::format("{} {}", path, item.render())] = {"", item.place()};
}

config::Key accept_key(std::vector<AcceptedCheck>& accepted) {
  using enum config::Type;
  const auto keys_of = +[](AcceptedCheck& entry) -> config::Keys {
    return {config::required(config::key<text>("check", entry.check, "the check's name, as the base has it")),
            config::required(config::key<text>("reason", entry.reason, "why that is deliberate"))};
  };
  return config::mappings(
      "accept", accepted, keys_of,
      "checks that this change removes, sidelines or loosens; an entry lapses once it is in the base",
      [](AcceptedCheck& entry, const config::Value& value) {
        if (value["reason"] && trim(entry.reason).empty()) value["reason"].error("give a reason");
      });
}

config::Keys generator_keys(Generator& generator) {
  using enum config::Type;
  return {config::required(config::key<text>("source", generator.source, "the folder that it is made from")),
          config::required(
              config::key<texts>("inputs", generator.inputs, "globs of the files that can change it")),
          config::required(config::key<command>(
              "run", generator.run, "prints the base's version, when run in the base's `source`"))};
}

config::Keys history_keys(history::Settings& settings) {
  using config::Type;
  const auto read_ref = [&settings](const config::Value& value) {
    static const Regex good_ref(R"(^refs(?:/\w[\w-]*(?:\.\w[\w-]*)*){2,}$)");
    settings.ref = value.text().value_or(settings.ref);
    if (!good_ref.found_in(settings.ref)) value.error("expected a full ref, such as refs/holdfast/history");
  };
  const auto read_renamed = [&settings](const config::Value& value) {
    for (const auto& entry : value.entries()) settings.renamed[entry.key()] = entry.text().value_or("");
  };
  return {
      {"ref", Type::text, "the git ref that holds it (default refs/holdfast/history)", read_ref},
      config::key<Type::text>("remote", settings.remote, "the git remote that shares it (default origin)"),
      config::integer("max_excused", settings.max_excused, 0, 10'000,
                      "the most flaky tests that it may excuse in one run of a check (default 5)"),
      {"renamed", Type::variables, "the new name of each renamed number, by its old name", read_renamed}};
}

config::Key kind_key() {
  config::Key key{"kind", config::Type::choice, "what the check holds to"};
  for (const auto& kind : kinds()) key.choices.emplace_back(kind.name);
  return config::required(key);
}

/// `docs` and `checks` depend on the others, and are read after them.
config::Keys top_keys(Project& project, checks::CheckConfig& defaults, Generator& generator) {
  using config::Type;
  const auto read_version = [](const config::Value& version) {
    if (!is_any(version.render(), "1", "1.0")) version.error("this holdfast reads version 1 only");
  };
  return {
      {"version", Type::integer, "the version of this file's format: 1", read_version, {}, {}, 1},
      {"docs", Type::texts, "files or globs that are searched for quoted numbers (default README.md)"},
      config::mapping(
          "defaults", checks::common_keys(defaults),
          "values for every check; its own env and secrets add to these, and its other keys replace them"),
      config::mapping("history", history_keys(project.history),
                      "where the history is kept; with this key, checks fetch it"),
      accept_key(project.accepted),
      config::mapping("generated", generator_keys(generator), "how the CMake module wrote this file"),
      config::required({"checks", Type::named_mappings, "the checks, by name", {}, {}, {kind_key()}})};
}

std::optional<Entry> read_check(const config::Value& definition, checks::CheckConfig common,
                                ConfigValues values) {
  static const Regex good_name(R"(^[\pL\pN_][\pL\pM\pN_.+@ -]{0,99}$)");
  if (!good_name.found_in(definition.key())) {
    definition.error(
        "a check's name starts with a letter or digit, and goes on with up to 99 of those, spaces and _ . + "
        "@ -");
  }
  const checks::Kind* kind = find_kind(definition["kind"].choice(kind_key().choices).value_or(""));
  common.name = definition.key();
  common.place = definition.place();
  if (kind == nullptr) {
    auto keys = config::joined({kind_key()}, checks::common_keys(common));
    // Without a kind, there is no telling which of the other keys are wrong.
    for (const auto& entry : definition.is_map() ? definition.entries() : std::vector<config::Value>{})
      keys.push_back({entry.key()});
    read_mapping(definition, keys);
    return std::nullopt;
  }
  auto check = kind->make(common);
  read_mapping(definition, config::joined({kind_key()}, check->keys()));
  if (check->common().run.empty() && check->traits().needs_command && !definition["run"])
    definition.error("the key 'run' is missing");
  checks::learn_secrets(check->common());
  add_values(definition, "", values);
  // It is the generator's own, and names each build's settings.
  if (common.generated) values.erase("setup");
  return Entry{.check = std::move(check), .values = std::move(values)};
}

void read_project(config::Document& document, const Files& files, Project& project) {
  const config::ErrorSink errors = [&](const Place& place, const std::string& message) {
    document.error(place, message);
  };
  const config::Value top(errors, document.root(), "", {document.file(), 1, 1});
  checks::CheckConfig defaults{.configured = true, .config_file = project.named_as};
  Generator generator;
  read_mapping(top, top_keys(project, defaults, generator));
  if (top["generated"]) project.generator = generator;
  defaults.generated = project.generator.has_value();
  project.history.is_configured = static_cast<bool>(top["history"]);
  ConfigValues default_values;
  add_values(top["defaults"], "", default_values);
  const auto definitions = top["checks"];
  if (definitions.is_map() && definitions.entries().empty())
    definitions.error("there are none, so the gate could never fail");
  for (const auto& definition : definitions.entries()) {
    if (auto entry = read_check(definition, defaults, default_values))
      project.entries.push_back(std::move(*entry));
  }
  attach_quotes(top["docs"], files, document, project);
}

}  // namespace

config::Keys project_keys() {
  Project project;
  checks::CheckConfig defaults;
  Generator generator;
  return top_keys(project, defaults, generator);
}

const Entry* Project::find(const std::string& name) const {
  for (const auto& entry : entries) {
    if (entry.check->common().name == name) return &entry;
  }
  return nullptr;
}

std::string Project::suggest(const std::string& name) const {
  std::vector<std::string> names;
  for (const auto& entry : entries) names.push_back(entry.check->common().name);
  const std::string close = nearest(name, names);
  return fmt::format(
      "{} has no check named '{}'. {}", file_name, name,
      close.empty() ? "Its checks are: " + join_some(names, 20) : fmt::format("Did you mean '{}'?", close));
}

const checks::Check& Project::named(const std::string& name) const {
  const Entry* entry = find(name);
  if (entry == nullptr) throw Error(suggest(name));
  return *entry->check;
}

Project load_project(const std::filesystem::path& config, const Files& files, const std::string& named_as) {
  Project project{.root = std::filesystem::weakly_canonical(std::filesystem::absolute(config).parent_path()),
                  .file_name = config.filename(),
                  .named_as = named_as};
  const auto prefix = project.root.lexically_relative(top_of(project.root));
  project.prefix = prefix == "." ? "" : prefix.string() + "/";

  auto source = files.read(project.file_name);
  if (!source) throw Error(fmt::format("there is no {}", config.string()));
  if (source->size() > config::size_limit)
    throw Error(fmt::format("{} is larger than the limit of 1 MiB", config.string()));
  project.sha256 = digest::sha256(*source);
  config::Document document(project.prefix + project.file_name, std::move(*source));
  if (document.root() != nullptr) read_project(document, files, project);
  document.problems().raise();
  return project;
}

std::optional<Project> load_earlier_project(const std::filesystem::path& config, const Files& files) {
  std::vector<std::string> names{config.filename()};
  // Renaming the file between its two usual names must not hide what else changed in it.
  if (names[0] == "holdfast.yml" || names[0] == "holdfast.yaml")
    names.insert(names.end(), {"holdfast.yml", "holdfast.yaml"});
  for (const auto& name : names) {
    if (files.read(name)) return load_project(config.parent_path() / name, files);
  }
  return std::nullopt;
}

}  // namespace holdfast::gate

#include "engine/gate/project/project.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/gate/known_history.hpp"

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

std::optional<Entry> read_check(const config::Value& definition, checks::CheckConfig common,
                                ConfigValues values) {
  static const Regex good_name(R"(^[\pL\pN_][\pL\pM\pN_.+@ -]{0,99}$)");
  if (!good_name.found_in(definition.key())) {
    definition.error(
        "a check's name starts with a letter or digit, and goes on with up to 99 of those, spaces and _ . + "
        "@ -");
  }
  const config::Key kind_key = project_keys().back().keys.front();
  const checks::Kind* kind = find_kind(definition["kind"].choice(kind_key.choices).value_or(""));
  common.name = definition.key();
  common.place = definition.place();
  if (kind == nullptr) {
    auto keys = config::joined({kind_key}, checks::common_keys(common));
    // Without a kind, there is no telling which of the other keys are wrong.
    for (const auto& entry : definition.is_map() ? definition.entries() : std::vector<config::Value>{})
      keys.push_back({entry.key()});
    read_mapping(definition, keys);
    return std::nullopt;
  }
  auto check = kind->make(common);
  read_mapping(definition, config::joined({kind_key}, check->keys()));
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
  read_mapping(top, project_keys());
  if (const auto version = top["version"]; version && version.render() != "1" && version.render() != "1.0") {
    version.error("this holdfast reads version 1 only");
  }
  if (const auto generated = top["generated"])
    read_mapping(generated, generator_keys(project.generator.emplace()));
  checks::CheckConfig defaults{.configured = true, .config_file = project.named_as};
  defaults.generated = project.generator.has_value();
  ConfigValues default_values;
  if (const auto shared = top["defaults"]) {
    read_mapping(shared, checks::common_keys(defaults));
    add_values(shared, "", default_values);
  }
  if (const auto history = top["history"]) {
    read_mapping(history, history_keys(project.history));
    project.history.is_configured = true;
  }
  accept_key(project.accepted).read(top["accept"]);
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
  using enum config::Type;
  config::Key kind{"kind", choice, "what the check holds to", {}, {}, {}, 0, true};
  for (const auto& each : kinds()) kind.choices.emplace_back(each.name);
  checks::CheckConfig example;
  history::Settings history;
  std::vector<AcceptedCheck> accepted;
  config::Key accept = accept_key(accepted);
  accept.read = nullptr;
  Generator generator;
  return {{"version", integer, "the version of this file's format: 1", {}, {}, {}, 1},
          {"docs", texts, "files or globs that are searched for quoted numbers (default README.md)"},
          {"defaults",
           mapping,
           "values for every check; its own env and secrets add to these, and its other keys replace them",
           {},
           {},
           checks::common_keys(example)},
          {"history",
           mapping,
           "where the history is kept; with this key, checks fetch it",
           {},
           {},
           history_keys(history)},
          accept,
          {"generated", mapping, "how the CMake module wrote this file", {}, {}, generator_keys(generator)},
          config::required({"checks", named_mappings, "the checks, by name", {}, {}, {kind}})};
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

#include <holdfast/gate/project.hpp>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/digest/sha256.hpp>
#include <holdfast/gate/docs.hpp>
#include <holdfast/gate/kinds.hpp>

namespace holdfast::gate {
namespace {

using Terms = std::map<std::string, Term>;

void read_environment(const config::Value& env, checks::Common& common) {
  for (const auto& variable : env.entries()) {
    if (variable.key().empty() || contains(variable.key(), "="))
      variable.error("this cannot be a variable's name");
    if (const auto value = variable.text()) common.env[variable.key()] = *value;
  }
}

/// Lays the keys that every kind takes over `common`. `env` and `secrets` add to it; the others replace.
checks::Common read_common(config::Fields& fields, checks::Common common) {
  common.description = fields["description"].text().value_or(common.description);
  const auto setup = fields["setup"];
  const bool no_setup = setup.is_list() && setup.items().empty();
  common.setup = no_setup ? std::vector<std::string>{} : setup.command().value_or(common.setup);
  if (const auto limit = fields["setup_timeout"].duration()) common.setup_timeout = limit;
  common.run = fields["run"].command().value_or(common.run);
  common.cwd = fields["cwd"].text().value_or(common.cwd);
  read_environment(fields["env"], common);
  if (const auto limit = fields["timeout"].duration()) common.timeout = limit;
  if (const auto tags = fields["tags"]) common.tags = tags.texts();
  common.strict = fields["strict"].boolean().value_or(common.strict);
  for (auto& name : fields["secrets"].texts()) common.secrets.push_back(std::move(name));
  common.required = fields["required"].boolean().value_or(common.required);
  if (const auto paths = fields["paths"]) common.paths = paths.texts();
  for (const auto& path : fields["paths"].items()) {
    if (path.render().starts_with('!') || path.render().find_first_of("{[") != std::string::npos) {
      path.error("a pattern may use *, ** and ?, but not !, [ ] or { }");
    }
  }
  return common;
}

void add_terms(const config::Value& value, const std::string& path, Terms& terms) {
  if (value.is_map()) {
    for (const auto& entry : value.entries())
      add_terms(entry, path.empty() ? entry.key() : fmt::format("{}.{}", path, entry.key()), terms);
    return;
  }
  const auto items = value.items();
  if (items.empty() || !items.front().is_map()) {
    if (value && path != "description") terms[path] = {value.render(), value.place()};
    return;
  }
  // Each entry of a list such as `quarantine` is a term of its own, known by all that it says.
  for (const auto& item : items) terms[fmt::format("{} {}", path, item.render())] = {"", item.place()};
}

std::optional<Entry> read_check(const config::Value& definition, checks::Common common, Terms terms) {
  static const Regex good_name(R"(^[\pL\pN_][\pL\pM\pN_.+@ -]{0,99}$)");
  if (!good_name.found_in(definition.key())) {
    definition.error(
        "a check's name starts with a letter or digit, and goes on with up to 99 of those, spaces and _ . + "
        "@ -");
  }
  std::vector<std::string> kind_names;
  for (const auto& kind : kinds()) kind_names.emplace_back(kind.name);

  config::Fields fields = definition.fields();
  const checks::Kind* kind = find_kind(fields.require("kind").choice(kind_names).value_or(""));
  common.name = definition.key();
  common.place = definition.place();
  common = read_common(fields, std::move(common));
  if (kind == nullptr) {
    fields.accept_the_rest();
    return std::nullopt;
  }
  auto check = kind->read(std::move(common), fields);
  if (check->common().run.empty() && check->needs_command()) fields.require("run");
  add_terms(definition, "", terms);
  return Entry{.check = std::move(check), .terms = std::move(terms)};
}

void read_project(config::Document& document, const Files& files, Project& project) {
  const config::Value root(document, document.root(), "", {document.file(), 1, 1});
  config::Fields top = root.fields();
  if (const auto version = top["version"]; version && version.render() != "1" && version.render() != "1.0") {
    version.error("this holdfast reads version 1 only");
  }
  checks::Common defaults{.configured = true};
  Terms default_terms;
  if (const auto shared = top["defaults"]) {
    config::Fields fields = shared.fields();
    defaults = read_common(fields, defaults);
    add_terms(shared, "", default_terms);
  }
  const auto definitions = top.require("checks");
  if (definitions.is_map() && definitions.entries().empty())
    definitions.error("there are none, so the gate could never fail");
  for (const auto& definition : definitions.entries()) {
    if (auto entry = read_check(definition, defaults, default_terms))
      project.entries.push_back(std::move(*entry));
  }
  attach_quotes(top["docs"], files, document, project);
}

}  // namespace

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

Project load_project(const std::filesystem::path& config, const Files& files) {
  Project project{.root = std::filesystem::weakly_canonical(std::filesystem::absolute(config).parent_path()),
                  .file_name = config.filename()};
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

}  // namespace holdfast::gate

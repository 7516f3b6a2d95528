#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/sides/environments/environments.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::sides {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view layer_maker =
#include <quoted/holdfast_venv.py.inc>
    ;
constexpr std::string_view layer_mark = "zz-holdfast.pth";

bool is_venv(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "pyvenv.cfg", ignored);
}

/// The Python that is this program, lies beside it in a virtual environment, or that its first line names.
fs::path interpreter_of(const fs::path& program) {
  static const Regex python(R"(^(?:#!)?(/.*/(?:python|pypy)[\d.]*)(?: -\w+)?$)");
  if (python.found_in(program.native())) return program;
  if (is_venv(program.parent_path().parent_path())) return program.parent_path() / "python";
  std::string line(256, '\0');
  std::ifstream(program).read(line.data(), std::ssize(line));
  const auto match = python.find(std::string_view(line).substr(0, line.find('\n')));
  return match.empty() || !line.starts_with("#!") ? fs::path() : fs::path(match[1]);
}

/// "left-pad" for the folder left_pad-1.0.dist-info.
std::string package_of(std::string_view distribution) {
  static const Regex separators("[_.]+");
  return separators.replace_all(lower(distribution.substr(0, distribution.find('-'))), "-");
}

bool is_layer(const fs::path& venv) {
  return !store::glob_files(venv, fmt::format("lib/*/site-packages/{}", layer_mark)).empty();
}

}  // namespace

PythonLayers::PythonLayers(const UserTree& user, const checks::CheckConfig& common, bool has_python_files)
    : user_(user), common_(common) {
  auto command = checks::command_for(common, user.tree);
  const auto on_path = process::locate({.argv = {"python3"}, .cwd = command.cwd, .env = command.env});
  for (const auto* more : {&common.setup, &common.serve})
    command.argv.insert(command.argv.end(), more->begin(), more->end());
  if (has_python_files) command.argv.insert(command.argv.begin(), {"python3", "python"});
  for (const auto& program : checks::files_named_by(command)) {
    const fs::path interpreter = interpreter_of(program);
    const auto is_known = [&](const Environment& each) {
      return each.interpreter.parent_path() == interpreter.parent_path();
    };
    // One in the tree that is not active may be the work of `setup`, which each side does for itself.
    const bool is_active = on_path && fs::path(*on_path).parent_path() == program.parent_path();
    if (interpreter.empty() || std::ranges::any_of(environments_, is_known) ||
        (store::is_inside(program, user.top()) && !is_active))
      continue;
    static int layers = 0;
    const fs::path layer = process::scratch_folder() / fmt::format("python-{}", ++layers);
    if (auto environment = lay(interpreter, layer, user.top())) {
      environment->program = program;
      environment->head_layer = std::exchange(environment->layer, {});
      environments_.push_back(std::move(*environment));
    }
  }
}

std::optional<PythonLayers::Environment> PythonLayers::lay(const fs::path& interpreter, const fs::path& layer,
                                                           const fs::path& top) const {
  const fs::path script = process::scratch_folder() / "python" / "holdfast_venv.py";
  store::write_file(script, layer_maker);
  const auto printed =
      ask_tool(user_.runner, common_, user_.tree, {interpreter, "-B", script, layer, user_.top(), top});
  if (!printed || trim(*printed).empty()) return std::nullopt;
  const std::string description(split_lines(trim(*printed)).back());
  const auto json = parse_json(description);
  if (!json || !json->is_object()) return std::nullopt;
  const auto words = [&](const char* key) { return json->value(key, std::vector<std::string>{}); };
  return Environment{.interpreter = interpreter,
                     .venv = json->value("venv", ""),
                     .sites = words("sites"),
                     .program_folders = words("programs"),
                     .installed = words("installed"),
                     .description = description,
                     .layer = layer};
}

std::string PythonLayers::identity() const {
  std::string identity;
  for (const auto& each : environments_) identity += each.interpreter.native() + each.description;
  return identity;
}

std::vector<fs::path> PythonLayers::files_of_user() const {
  std::vector<fs::path> files;
  for (const auto& environment : environments_) {
    for (const auto& site : environment.sites) {
      files.emplace_back(site);
      for (auto& file : store::glob_files(site, "*.pth")) files.push_back(std::move(file));
    }
  }
  return files;
}

void PythonLayers::put_on_path(const Environment& environment, const fs::path& layer,
                               checks::Tree& tree) const {
  std::set<std::string> folders(environment.program_folders.begin(), environment.program_folders.end());
  // That of a version manager's shims.
  folders.insert(environment.program.parent_path());
  for (const auto& folder : folders)
    tree.redirects.push_back({folder, layer / "bin", checks::Redirect::Kind::precedes});
}

void PythonLayers::level(checks::Tree& head, const checks::Tree& checkout) const {
  static int folders = 0;
  const fs::path sources = process::scratch_folder() / fmt::format("python-sources-{}", ++folders);
  for (const auto& each : environments_) {
    if (!each.head_layer.empty()) put_on_path(each, each.head_layer, head);
    // An installed copy of the project may be of older code, unless `setup` installs it.
    std::error_code ignored;
    for (const auto& shadow : fs::directory_iterator(each.layer / "shadows", ignored)) {
      const std::string name = shadow.path().filename();
      const std::string installed = "**/site-packages/" + name + (shadow.is_directory() ? "/*" : "");
      if (!shadow.is_symlink() ||
          !store::glob_files(checkout.folder, installed, store::Search::plain_folders).empty())
        continue;
      fs::create_directories(sources);
      fs::create_symlink(user_.top() / fs::read_symlink(shadow).lexically_relative(top_of(checkout)),
                         sources / name, ignored);
      head.searched_last["PYTHONPATH"] = sources;
    }
  }
}

void PythonLayers::redirect(checks::Tree& checkout) {
  int number = 0;
  for (auto& each : environments_) {
    if (store::is_inside(each.venv, user_.top())) {
      each.layer = checks::redirected(checkout, each.venv);
      continue;
    }
    each.layer = checkout.folder / fmt::format("python-{}", ++number);
    put_on_path(each, each.layer, checkout);
    checkout.redirects.push_back({each.program, each.layer / "bin" / each.program.filename()});
    if (!each.venv.empty()) checkout.redirects.push_back({each.venv, each.layer});
    if (each.venv.empty()) checkout.env.emplace("PYTHONUSERBASE", each.layer / "user");
    // uv installs into conda's environment unless a virtual one is active.
    if (store::is_inside(each.interpreter, process::environment_value("CONDA_PREFIX").value_or("")))
      checkout.env.emplace("VIRTUAL_ENV", each.layer);
  }
}

void PythonLayers::create(const checks::Tree& checkout) const {
  for (const auto& each : environments_) {
    if (!lay(each.interpreter, each.layer, top_of(checkout)))
      throw Error(fmt::format("cannot make a virtual environment over {}", each.interpreter.string()));
  }
}

void PythonLayers::lend(const checks::Tree& checkout) {
  for (const auto& folder : {checks::command_for(common_, user_.tree).cwd, user_.tree.root, user_.top()}) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      const fs::path layer = checks::redirected(checkout, entry.path().native());
      const auto is_it = [&](const Environment& each) { return each.layer == layer; };
      if (!is_venv(entry) || std::ranges::any_of(environments_, is_it) ||
          (fs::exists(layer) && !is_layer(layer)))
        continue;
      if (auto lent = lay(entry.path() / "bin/python", layer, top_of(checkout)))
        environments_.push_back(std::move(*lent));
    }
  }
}

bool PythonLayers::is_scaffolding(const fs::path& file) const {
  return std::ranges::any_of(environments_, [&](const Environment& each) {
    if (!store::is_inside(file, each.layer)) return false;
    const std::string name = file.filename();
    const auto in_site = [&](const std::string& site) { return fs::exists(fs::path(site) / name); };
    const bool is_finder =
        contains(name, "editable") &&
        (name.ends_with(".pyc") || (name.ends_with(".py") && std::ranges::any_of(each.sites, in_site)));
    return name.empty() || name == layer_mark || name == "pyvenv.cfg" || is_finder ||
           file.parent_path() == each.layer / "bin";
  });
}

std::optional<fs::path> PythonLayers::installed_by_user(const fs::path& file) const {
  static const Regex in_site(R"(^lib/[^/]+/site-packages/(.+))");
  for (const auto& each : environments_) {
    const std::string path = file.lexically_relative(each.layer);
    const auto match = in_site.find(path);
    for (const auto& site : match.empty() ? std::vector<std::string>{} : each.sites) {
      if (fs::exists(fs::path(site) / match[1])) return fs::path(site) / match[1];
    }
  }
  return std::nullopt;
}

bool PythonLayers::shares(const std::string& package, const checks::Tree& checkout,
                          const std::set<std::string>& opened) const {
  // A tool that makes an environment of the side's own may start the layer's Python on its way.
  const auto is_own_venv = [](const fs::path& venv) { return is_venv(venv) && !is_layer(venv); };
  const auto starts_own_venv = [&](const fs::path& file) {
    return file.filename() == "pyvenv.cfg" && is_own_venv(file.parent_path());
  };
  if (std::ranges::any_of(opened, starts_own_venv) ||
      is_own_venv(checks::command_for(common_, checkout).cwd / ".venv"))
    return false;
  return std::ranges::any_of(environments_, [&](const Environment& each) {
    const auto is_it = [&](const std::string& name) { return package_of(name) == package; };
    const auto is_its_record = [&](const fs::path& file) { return is_it(file.parent_path().filename()); };
    return opened.contains(each.layer / "pyvenv.cfg") && std::ranges::any_of(each.installed, is_it) &&
           std::ranges::none_of(
               store::glob_files(each.layer, "**/*.dist-info/METADATA", store::Search::plain_folders),
               is_its_record);
  });
}

}  // namespace holdfast::sides

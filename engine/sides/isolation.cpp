#include "engine/sides/isolation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/git/program.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::sides {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view build_folder_variables =
    "CARGO_(?:BUILD_)?TARGET_DIR|CARGO_BUILD_BUILD_DIR|UV_PROJECT_ENVIRONMENT|GOBIN|KBUILD_OUTPUT|BUILD_?DIR";

std::string plain_path(std::string_view path) {
  const std::string normal = fs::path(path).lexically_normal();
  return normal.size() > 1 && normal.ends_with('/') ? normal.substr(0, normal.size() - 1) : normal;
}

/// The absolute paths in these words, with the variables that a shell would fill in.
std::set<std::string> paths_in(const std::vector<std::string>& words,
                               const std::map<std::string, std::string>& variables) {
  static const Regex variable(R"re(\$\{?(\w+)\}?"?)re");
  static const Regex path(
      R"re("(/[^"]*)"|'(/[^']*)'|(?:^|[\s=:,;"'(<>@]|(?:^|\s)-\w)(/[^\s:;,"'()<>|&]*))re");
  std::set<std::string> paths;
  for (std::string word : words) {
    const std::string original = word;
    for (const auto& match : variable.find_all(original)) {
      const auto value = variables.find(std::string(match[1]));
      if (value != variables.end()) word.replace(word.find(match[0]), match[0].size(), value->second);
    }
    if (std::error_code ignored; word.starts_with('/') && fs::exists(word, ignored))
      paths.insert(plain_path(word));
    for (const auto& match : path.find_all(word))
      paths.insert(plain_path(std::string(match[1]).append(match[2]).append(match[3])));
  }
  return paths;
}

/// Whether the file, or any in the folder, is so.
bool has_any(const fs::path& path, const std::function<bool(const fs::path&)>& is_so) {
  // A build shows near the top of its folder, and data may be vast.
  int entries_left = 10'000;
  std::error_code ignored;
  if (is_so(path)) return true;
  for (fs::recursive_directory_iterator entry(path, ignored), end; entry != end && --entries_left > 0;
       entry.increment(ignored)) {
    if (is_so(*entry)) return true;
  }
  return false;
}

/// Whether a build could be meant to go there: not the system's own places, nor any that holds ours.
bool may_hold_build(const fs::path& path, const UserTree& user) {
  static const Regex of_system("^/(?:bin|dev|etc|lib|lib64|nix|proc|run|sbin|sys|usr)(?:/|$)");
  std::error_code ignored;
  const fs::path home = process::environment_value("HOME").value_or("/");
  return (fs::is_directory(path, ignored) || store::is_program(path)) && store::is_writable(path) &&
         !of_system.found_in(path.native()) && !store::is_inside(user.top(), path) &&
         !store::is_inside(process::scratch_folder(), path) && !store::is_inside(home, path);
}

bool is_python_file(const std::string& file) { return file.ends_with(".py"); }
bool is_cargo_manifest(const fs::path& file) { return file.filename() == "Cargo.toml"; }

}  // namespace

bool holds_code(const fs::path& file) {
  static const Regex name(
      R"(\.(?:py|[cm]?[jt]sx?|rb|php|p[lm]|lua|sh|jar|class|dll|wasm|node|so(?:\.\d+)*)$)");
  std::error_code ignored;
  return (name.found_in(file.native()) && !fs::is_directory(file, ignored)) || store::is_program(file);
}

Isolation::Isolation(const UserTree& user, checks::CheckConfig common, std::vector<std::string> files)
    : user_(user),
      common_(std::move(common)),
      files_(std::move(files)),
      python_(user, common_, std::ranges::any_of(files_, is_python_file)),
      variables_(checks::command_for(common_, user.tree).env) {
  variables_.merge(process::environment());
  survey_variables();
  survey_words();
}

bool Isolation::tracks(const std::string& path) const {
  const auto below = std::ranges::lower_bound(files_, path + "/");
  return path == "." || std::ranges::binary_search(files_, path) ||
         (below != files_.end() && below->starts_with(path + "/"));
}

void Isolation::note_input(const std::string& path) {
  std::error_code ignored;
  if (store::is_inside(path, user_.top()) ||
      store::is_inside(fs::weakly_canonical(path, ignored), user_.top()))
    mentioned_.insert(path);
}

void Isolation::survey_variables() {
  static const Regex build_folder(fmt::format("^(?:{})$", build_folder_variables));
  static const Regex cache(R"((?i)CACHE|HOME$|TE?MP|STORE|^GOPATH$|^HOLDFAST_)");
  for (const auto& [name, value] : variables_) {
    const bool is_list = name.ends_with("PATH") && name != "GOPATH";
    for (const auto& path : paths_in({value}, {})) {
      const bool is_own = store::is_inside(path, user_.top());
      if (build_folder.found_in(name)) {
        builds_.insert(path);
      } else if (is_own && cache.found_in(name) && !tracks(fs::path(path).lexically_relative(user_.top()))) {
        caches_.insert(path);
      } else if (!is_list || !is_own) {
        note_input(path);
      }
    }
  }
}

void Isolation::survey_words() {
  static const Regex build_folder(
      fmt::format(R"re((?:\b(?:{})=|--target-dir[= ])["']?(/[^\s"';]+))re", build_folder_variables));
  auto words = common_.run;
  words.insert(words.end(), common_.serve.begin(), common_.serve.end());
  const std::string all = join(common_.setup, " ") + "\n" + join(words, " ");
  for (const auto& match : build_folder.find_all(all)) builds_.insert(plain_path(match[1]));

  const auto of_setup = paths_in(common_.setup, variables_);
  for (const auto& path : of_setup) note_input(path);
  for (const auto& path : paths_in(words, variables_)) {
    note_input(path);
    // What `setup` names and a run then uses may be a build folder.
    for (const auto& folder : of_setup) {
      if (!store::is_inside(path, folder) || mentioned_.contains(folder) || !may_hold_build(folder, user_))
        continue;
      outside_.insert(folder);
      mentioned_.insert(folder);
    }
  }
  for (const auto& path : builds_) {
    if (!store::is_inside(path, user_.top()) && !store::is_inside(user_.top(), path)) outside_.insert(path);
  }
}

std::string Isolation::identity() const {
  // rustup's programs stay the same when it brings a new compiler.
  const bool builds_rust = !common_.setup.empty() && std::ranges::any_of(files_, is_cargo_manifest);
  return shell_join({outside_.begin(), outside_.end()}) + python_.identity() +
         (builds_rust ? ask_tool(user_.runner, common_, user_.tree, {"rustc", "-vV"}).value_or("") : "");
}

void Isolation::redirect(checks::Tree& checkout) {
  auto& redirects = checkout.redirects;
  redirects.push_back({user_.top(), top_of(checkout)});
  for (const fs::path& ours : {checkout.folder.parent_path(), process::scratch_folder()})
    caches_.insert(ours);
  for (const auto& path : caches_) redirects.push_back({path, path, checks::Redirect::Kind::cache});
  for (const auto& path : mentioned_) {
    // It may reach the tree through a link.
    std::error_code ignored;
    const std::string real = fs::weakly_canonical(path, ignored);
    if (!store::is_inside(path, user_.top()) && !outside_.contains(path))
      redirects.push_back({path, checks::redirected(checkout, real)});
  }
  python_.redirect(checkout);
  for (const auto& path : outside_) {
    if (checks::redirected(checkout, path) == path)
      redirects.push_back({path, checkout.folder.native() + "/outside" + path});
  }
  checkout.unset = git::hook_variables();
  // What a step writes to these would steer the job's later steps.
  for (const char* name :
       {"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"}) {
    if (variables_.contains(name)) checkout.env[name] = "/dev/null";
  }
  redirect_cargo(checkout);
}

/// Its configuration files can name a build folder too.
void Isolation::redirect_cargo(checks::Tree& checkout) const {
  const auto manifest = std::ranges::find_if(files_, is_cargo_manifest);
  if (manifest == files_.end()) return;
  std::vector<std::string> query{"cargo", "metadata", "--no-deps", "--offline", "--format-version=1"};
  auto answer = ask_tool(user_.runner, common_, checkout, query);
  query.push_back("--manifest-path=" + (top_of(checkout) / *manifest).native());
  if (!answer) answer = ask_tool(user_.runner, common_, checkout, query);
  const auto metadata = parse_json(answer.value_or(""));
  if (!metadata || !metadata->is_object()) return;
  for (const auto& [key, variable] : {std::pair("target_directory", "CARGO_TARGET_DIR"),
                                      std::pair("build_directory", "CARGO_BUILD_BUILD_DIR")}) {
    const std::string folder = plain_path(metadata->value(key, ""));
    if (folder.empty() || store::is_inside(folder, checkout.folder)) continue;
    if (checks::redirected(checkout, folder) == folder)
      checkout.redirects.push_back({folder, checkout.folder.native() + "/outside" + folder});
    checkout.env[variable] = checks::redirected(checkout, folder);
  }
}

void Isolation::create(const checks::Tree& checkout) const {
  for (const auto& path : outside_)
    fs::create_directories(fs::path(redirected(checkout, path)).parent_path());
  python_.create(checkout);
}

std::vector<std::string> Isolation::missing_inputs(const checks::Tree& checkout) const {
  std::vector<std::string> inputs;
  for (const auto& path : mentioned_) {
    const fs::path own = redirected(checkout, path);
    std::error_code ignored;
    if (!store::is_inside(own, checkout.folder) || fs::exists(fs::symlink_status(own, ignored)) ||
        !fs::exists(path, ignored))
      continue;
    const bool is_of_change =
        store::is_inside(path, user_.top()) &&
        (holds_code(path) || user_.repository.tracks(fs::path(path).lexically_relative(user_.top())));
    const auto holds_it = [&](const std::string& build) { return store::is_inside(path, build); };
    if (is_of_change || std::ranges::any_of(builds_, holds_it)) continue;
    const auto is_new = [&](const fs::path& file) {
      return !fs::is_symlink(file, ignored) && fs::last_write_time(file, ignored) >= user_.started;
    };
    if (!has_any(path, is_new)) {
      inputs.push_back(path);
    } else {
      // Head has written there, and the checkout will want to.
      fs::create_directories(fs::is_directory(path) ? own : own.parent_path(), ignored);
    }
  }
  return inputs;
}

bool Isolation::share_tools(checks::Tree& checkout) const {
  const std::size_t before = checkout.redirects.size();
  for (const auto& path : missing_inputs(checkout)) {
    if (has_any(path, holds_code)) checkout.redirects.insert(checkout.redirects.begin(), {path, path});
  }
  return checkout.redirects.size() > before;
}

std::vector<std::string> Isolation::lend_data(const checks::Tree& checkout) const {
  constexpr std::uintmax_t largest_copy = std::uintmax_t{1} << 30;
  auto inputs = missing_inputs(checkout);
  for (const auto& path : inputs) {
    const fs::path own = redirected(checkout, path);
    std::error_code ignored;
    fs::create_directories(own.parent_path(), ignored);
    // A file may be an earlier run's output, which the checkout would overwrite through a link.
    if (fs::file_size(path, ignored) > largest_copy || !fs::copy_file(path, own, ignored))
      fs::create_symlink(path, own, ignored);
  }
  return inputs;
}

void Isolation::lend_packages(const checks::Tree& checkout) {
  python_.lend(checkout);
  lend_node_modules(user_, checks::command_for(common_, user_.tree).cwd, files_, checkout);
}

}  // namespace holdfast::sides

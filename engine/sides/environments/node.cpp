#include <algorithm>

#include "engine/sides/environments/environments.hpp"
#include "engine/store/files.hpp"

namespace holdfast::sides {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view lent_mark = ".lent-by-holdfast";

/// A copy, since an installer or a cache would write through any link.
void copy_packages(const fs::path& from, const fs::path& to, const UserTree& user,
                   const checks::Tree& checkout) {
  fs::create_directories(to);
  for (const auto& entry : fs::directory_iterator(from, fs::directory_options::skip_permission_denied)) {
    const std::string name = entry.path().filename();
    if (entry.is_symlink()) {
      const fs::path target = (from / fs::read_symlink(entry)).lexically_normal();
      const bool stays_relative =
          fs::read_symlink(entry).is_relative() && store::is_inside(target, user.top());
      fs::create_symlink(
          stays_relative ? fs::read_symlink(entry).string() : redirected(checkout, target.native()),
          to / name);
    } else if (entry.is_regular_file()) {
      fs::copy_file(entry, to / name);
    } else if (entry.is_directory() && name != ".cache" && !name.starts_with(".vite")) {
      copy_packages(entry, to / name, user, checkout);
    }
  }
}

}  // namespace

void lend_node_modules(const UserTree& user, const fs::path& cwd, const std::vector<std::string>& files,
                       const checks::Tree& checkout) {
  std::set<fs::path> folders;
  for (fs::path folder = cwd; store::is_inside(folder, user.top()); folder = folder.parent_path()) {
    if (fs::exists(fs::path(redirected(checkout, folder.native())) / "node_modules")) return;
    if (fs::is_directory(folder / "node_modules")) folders.insert(folder / "");
  }
  if (folders.empty()) return;
  for (const fs::path file : files) {
    if (file.filename() == "package.json") folders.insert((user.top() / file).parent_path() / "");
  }
  for (const auto& folder : folders) {
    const fs::path own = redirected(checkout, (folder / "node_modules").native());
    if (!fs::is_directory(folder / "node_modules") || fs::exists(own)) continue;
    copy_packages(folder / "node_modules", own, user, checkout);
    store::write_file(own / lent_mark, "");
  }
}

bool shares_node_package(const std::string& package, const UserTree& user, const checks::Tree& checkout,
                         const std::set<std::string>& opened) {
  const std::string part = "/node_modules/" + package + "/";
  const std::string top = top_of(checkout);
  return std::ranges::any_of(opened, [&](const std::string& file) {
    const auto at = file.starts_with(top) ? file.find(part, top.size()) : std::string::npos;
    if (at == std::string::npos) return false;
    const fs::path modules = file.substr(0, file.find("/node_modules/", top.size())) + "/node_modules";
    // The run may have installed its own version into the copy.
    const std::string manifest = file.substr(top.size(), at - top.size()) + part + "package.json";
    return exists(modules / lent_mark) &&
           (!fs::exists(top + manifest) ||
            store::same_content(top + manifest, user.top().native() + manifest));
  });
}

}  // namespace holdfast::sides

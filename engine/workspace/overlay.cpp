#include "engine/workspace/overlay.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/git/program.hpp"

namespace holdfast::workspace {
namespace {

namespace fs = std::filesystem;

/// What git lists under `path`, which leaves out build products and whatever else is ignored.
git::Program::Words listed_under(const fs::path& root, const std::string& path) {
  return *git::Program(root).items({"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
                                    ":(literal)" + path, ":(glob)" + path},
                                   '\0');
}

/// Makes the folders above `relative`. A link in their place could lead out of the checkout, so it goes.
void make_room(const fs::path& checkout, const fs::path& relative) {
  auto folder = checkout;
  for (const auto& name : relative.parent_path()) {
    folder /= name;
    if (fs::is_directory(fs::symlink_status(folder))) continue;
    fs::remove(folder);
    fs::create_directory(folder);
  }
  fs::remove_all(checkout / relative);
}

}  // namespace

Overlay::Overlay(fs::path root, std::vector<std::string> paths)
    : root_(std::move(root)), paths_(std::move(paths)) {
  for (auto& path : paths_) {
    const auto normal = fs::path(path).lexically_normal();
    if (normal.empty() || normal.is_absolute() || *normal.begin() == "..") {
      throw Error(fmt::format("overlay '{}' is not inside the repository", path));
    }
    path = normal.string();
    auto files = listed_under(root_, path);
    // An ignored path that is named outright is wanted all the same.
    if (files.empty() && fs::exists(root_ / path)) files.push_back(path);
    if (files.empty()) absent_.insert(path);
    for (const auto& file : files) add(file);
  }
}

void Overlay::add(const fs::path& relative) {
  const auto status = fs::symlink_status(root_ / relative);
  if (fs::is_regular_file(status) || fs::is_symlink(status)) files_.insert(relative);
  if (!fs::is_directory(status)) return;
  for (const auto& child : fs::directory_iterator(root_ / relative)) {
    if (child.path().filename() != ".git") add(relative / child.path().filename());
  }
}

std::string Overlay::digest() const {
  digest::Sha256 sum;
  sum.update(shell_join(paths_));
  for (const auto& file : files_) {
    const auto source = root_ / file;
    const auto status = fs::symlink_status(source);
    const auto content =
        fs::is_symlink(status) ? fs::read_symlink(source).string() : digest::sha256_file(source);
    sum.update(shell_join({"", file, std::to_string(static_cast<int>(status.permissions())), content}));
  }
  return sum.finish();
}

void Overlay::apply(const fs::path& checkout) const {
  for (const auto& path : paths_) {
    const auto own = listed_under(checkout, path);
    if (own.empty() && absent_.contains(path)) throw Error(fmt::format("overlay '{}' matches no file", path));
    for (const auto& file : own) fs::remove_all(checkout / file);
  }
  for (const auto& file : files_) {
    make_room(checkout, file);
    fs::copy(root_ / file, checkout / file, fs::copy_options::copy_symlinks);
  }
}

}  // namespace holdfast::workspace

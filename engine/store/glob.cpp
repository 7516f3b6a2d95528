// The glob_files() of files.hpp.
#include <algorithm>
#include <deque>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::store {
namespace {

namespace fs = std::filesystem;

class GlobWalk {
 public:
  GlobWalk(std::string_view pattern, Search search) : parts_(split(pattern, '/')), search_(search) {
    // A pattern that names a folder takes in everything below it.
    if (parts_.back() != "**") parts_.emplace_back("**");
  }

  std::vector<fs::path> from(const fs::path& root) && {
    visit(root, 0);
    // Links come last, so that a file keeps its own name where it has several.
    for (behind_link_ = true; !links_.empty(); links_.pop_front())
      visit(links_.front().first, links_.front().second);
    std::sort(found_.begin(), found_.end());
    found_.erase(std::unique(found_.begin(), found_.end()), found_.end());
    return std::move(found_);
  }

 private:
  void refuse_unreadable(const fs::path& path, std::error_code error) const {
    const bool is_absent =
        error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory ||
        error == std::errc::too_many_symbolic_link_levels || error == std::errc::filename_too_long;
    if (error && !is_absent && search_ == Search::everywhere)
      throw Error(fmt::format("cannot look in {}: {}", path.lexically_normal().string(), error.message()));
  }

  /// False for what has been reached before by another name. Links could also lead in a circle.
  bool is_first_visit(const fs::path& path, std::size_t index) {
    std::error_code ignored;
    return search_ != Search::everywhere || visited_.emplace(fs::canonical(path, ignored), index).second ||
           !behind_link_;
  }

  void visit(const fs::path& at, std::size_t index) {
    std::error_code error;
    const auto status = fs::status(at, error);
    refuse_unreadable(at.parent_path(), error);
    if (fs::is_regular_file(status)) {
      if (index + 1 >= parts_.size() && is_first_visit(at, parts_.size()))
        found_.push_back(at.lexically_normal());
      return;
    }
    if (!fs::is_directory(status)) return;
    index = std::min(index, parts_.size() - 1);
    const auto part = parts_[index];
    if (part.find_first_of("*?") == std::string_view::npos)
      return visit(part.empty() ? at : at / part, index + 1);
    if (!is_first_visit(at, index)) return;
    if (part == "**" && index + 1 < parts_.size()) visit(at, index + 1);
    for (const auto& entry : fs::directory_iterator(at, error)) visit_entry(entry, index);
    refuse_unreadable(at, error);
  }

  void visit_entry(const fs::directory_entry& entry, std::size_t index) {
    std::error_code ignored;
    const auto part = parts_[index];
    const std::string name = entry.path().filename();
    const bool descends = part.starts_with("**") && entry.is_directory(ignored);
    // git's own files are never meant, and what follows a lone ** has been tried on this folder already.
    if (descends ? name == ".git" : !glob_match(part, name) || (part == "**" && index + 1 < parts_.size()))
      return;
    const auto next = descends ? index : index + 1;
    if (!entry.is_symlink(ignored)) return visit(entry.path(), next);
    if (search_ == Search::everywhere || !descends) links_.emplace_back(entry.path(), next);
  }

  std::vector<std::string_view> parts_;
  Search search_;
  std::vector<fs::path> found_;
  std::deque<std::pair<fs::path, std::size_t>> links_;
  std::set<std::pair<fs::path, std::size_t>> visited_;
  bool behind_link_ = false;
};

}  // namespace

std::vector<fs::path> glob_files(const fs::path& root, std::string_view pattern, Search search) {
  return GlobWalk(pattern, search).from(pattern.starts_with('/') ? "/" : root.empty() ? "." : root);
}

}  // namespace holdfast::store

// Whether a change can have reached a program. When in doubt, it can.
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/sides/watched_sides.hpp"
#include "engine/source/source_text.hpp"
#include "engine/store/files.hpp"
#include "engine/store/programs.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::sides {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_text = std::uint64_t{4} << 20;

bool is_small(const fs::path& file) {
  std::error_code error;
  return fs::file_size(file, error) <= largest_text;
}

/// Go's code and directives, without the comments and blank lines that its compiler passes over.
std::string what_compiles(const fs::path& file) {
  static const Regex directive(R"((?m)^[ \t]*(?://(?:\w+:\S|line |export | \+build )|/\*line ).*)");
  std::string text = store::read_file(file, largest_text);
  const auto [code, skeleton] = checks::blank_out(checks::Language::go, text);
  if (contains(code, "\"C\"")) return text;
  // Layout inside a raw string is part of it.
  std::string kept;
  for (std::size_t at = 0; (at = skeleton.find('"', at)) != std::string::npos; ++at) {
    if (text[at] == '`') kept.append(text, at, text.find('`', at + 1) - at);
  }
  const auto lines = split_lines(code), written = split_lines(text);
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto line = directive.found_in(written[at]) ? written[at] : trim(lines[at]);
    if (!line.empty()) kept.append(line).push_back('\n');
  }
  return kept;
}

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename() != "__pycache__") names.insert(entry.path().filename());
  }
  return names;
}

class Reach {
 public:
  Reach(const PreparedSides& prepared, fs::file_time_type began) : prepared_(prepared), began_(began) {}

  /// A run can see these without opening anything.
  bool alters_more_than_content() const {
    return std::ranges::any_of(prepared_.change().paths, [&](const std::string& path) {
      std::error_code ignored;
      const auto ours = fs::symlink_status(head_top_ / path, ignored),
                 theirs = fs::symlink_status(base_top_ / path, ignored);
      return !fs::is_regular_file(ours) || !fs::is_regular_file(theirs) || is_manifest(path) ||
             ((ours.permissions() ^ theirs.permissions()) & fs::perms::owner_exec) != fs::perms::none;
    });
  }

  /// Then it may have made other files on each side, which a run only looks for.
  bool reaches_setup() const {
    return std::ranges::any_of(prepared_.change().paths, [&](const std::string& path) {
      return prepared_.read_by_setup.contains(path);
    });
  }

  /// Head's tracked folders also hold what other checks have built, so there only files count.
  bool has_the_same_names() const {
    std::error_code ignored;
    std::vector<fs::path> folders{base_top_};
    for (fs::recursive_directory_iterator entry(base_top_, ignored), end; entry != end;
         entry.increment(ignored)) {
      const bool is_cache = entry->path().filename() == ".git" || entry->path().filename() == "__pycache__";
      if (is_cache) entry.disable_recursion_pending();
      if (!is_cache && entry->is_directory(ignored) && !entry->is_symlink(ignored)) folders.push_back(*entry);
    }
    return std::ranges::all_of(folders, [&](const fs::path& folder) {
      const fs::path path = folder.lexically_relative(base_top_);
      const auto theirs = names_in(folder), ours = names_in(head_top_ / path);
      const auto is_only_heads = [&](const std::string& name) {
        const fs::path own = head_top_ / path / name;
        const bool is_shared_place = prepared_.isolation.tracks(path) || path.filename() == ".holdfast";
        return !theirs.contains(name) &&
               (!is_shared_place || fs::last_write_time(own, ignored) >= prepared_.user.started);
      };
      return std::ranges::includes(ours, theirs) && std::ranges::none_of(ours, is_only_heads);
    });
  }

  bool is_same_source(const fs::path& file) const {
    if (file.empty()) return prepared_.change().paths.empty();
    const fs::path path = file.lexically_relative(store::is_inside(file, base_top_) ? base_top_ : head_top_);
    const fs::path ours = head_top_ / path, theirs = base_top_ / path;
    if (*path.begin() == ".." || store::same_content(ours, theirs)) return true;
    return path.extension() == ".go" && is_small(ours) && is_small(theirs) &&
           what_compiles(ours) == what_compiles(theirs);
  }

  bool is_same_input(const std::string& opened) const {
    if (contains(opened, "/.git/")) return false;
    const fs::path file = source_of(opened);
    const bool is_bases = store::is_inside(file, base_.folder);
    if (opened.ends_with('/') || prepared_.isolation.python().is_scaffolding(file)) return true;
    const auto ours = is_bases ? in_head(file) : file;
    const fs::path theirs = is_bases               ? file
                            : head_.commit.empty() ? fs::path(checks::redirected(base_, file.native()))
                                                   : base_top_ / file.lexically_relative(head_top_);
    const std::string path = ours.lexically_relative(head_top_);
    if (prepared_.change().paths.contains(path)) return store::same_content(ours, theirs);
    std::error_code gone;
    // What a run has written follows from what it has read. What only head has is no part of the change.
    if (prepared_.isolation.tracks(path) || fs::last_write_time(file, gone) >= began_ || gone ||
        (!is_bases && !fs::exists(theirs, gone)))
      return true;
    return !ours.empty() && is_same_product(ours, theirs);
  }

 private:
  /// Empty if head has nothing in its place.
  fs::path in_head(const fs::path& file) const {
    if (store::is_inside(file, base_top_)) return head_top_ / file.lexically_relative(base_top_);
    if (!head_.commit.empty()) return head_.folder / file.lexically_relative(base_.folder);
    if (auto installed = prepared_.isolation.python().installed_by_user(file)) return *installed;
    for (const auto& each : base_.redirects) {
      if (each.kind == checks::Redirect::Kind::replaces && store::is_inside(file, each.to))
        return each.from / file.lexically_relative(each.to);
    }
    return {};
  }

  bool is_same_product(const fs::path& ours, const fs::path& theirs) const {
    if (store::same_content(ours, theirs) || store::load_alike(ours, theirs)) return true;
    return is_small(ours) && is_small(theirs) &&
           replace_all(store::read_file(theirs, largest_text), base_top_.native(), head_top_.native()) ==
               store::read_file(ours, largest_text);
  }

  const PreparedSides& prepared_;
  const checks::Tree& head_ = prepared_.trees.front();
  const checks::Tree& base_ = prepared_.trees.back();
  fs::path head_top_ = head_.commit.empty() ? prepared_.user.top() : top_of(head_);
  fs::path base_top_ = top_of(base_);
  fs::file_time_type began_;
};

}  // namespace

bool is_out_of_reach(const PreparedSides& prepared, const std::set<std::string>& opened,
                     const std::vector<fs::path>& sources, fs::file_time_type began) try {
  const Reach reach(prepared, began);
  const auto is_of_base = [&](const std::string& file) {
    return !file.ends_with('/') && store::is_inside(file, prepared.trees.back().folder);
  };
  // A side that used nothing of its own has shown nothing.
  return (!sources.empty() || std::ranges::any_of(opened, is_of_base)) && !reach.alters_more_than_content() &&
         std::ranges::all_of(sources, [&](const fs::path& file) { return reach.is_same_source(file); }) &&
         std::ranges::all_of(opened, [&](const std::string& file) { return reach.is_same_input(file); }) &&
         (!reach.reaches_setup() || reach.has_the_same_names());
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace holdfast::sides

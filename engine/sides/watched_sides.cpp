#include "engine/sides/watched_sides.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/ports.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/process/interrupt.hpp>

namespace holdfast::sides {
namespace {

namespace fs = std::filesystem;
using checks::Overlap;
using checks::Role;
using checks::side_rules::same_file;

}  // namespace

std::string source_of(const std::string& file) {
  static const Regex compiled(R"(__pycache__/([^/.]+)\.[^/]*pyc$)");
  return compiled.replace_all(file, R"(\1.py)");
}

fs::path WatchedSides::top(Role role) const {
  return tree(role).commit.empty() ? prepared_.user.top() : top_of(tree(role));
}

/// Installed packages and shared caches are nobody's code, and would take most of the watches.
bool WatchedSides::is_unwatched(const fs::path& folder) const {
  // A run that asks git about its tree opens something at the top of .git.
  if (store::is_inside(folder, base().folder)) return folder.parent_path().filename() == ".git";
  if (folder.filename() == ".git") return true;
  const auto is_shared = [&](const checks::Redirect& each) {
    return each.kind == checks::Redirect::Kind::cache && each.from == folder;
  };
  std::error_code ignored;
  return folder.filename() == "node_modules" || folder.extension() == ".egg-info" ||
         std::ranges::any_of(base().redirects, is_shared) || fs::exists(folder / "pyvenv.cfg", ignored);
}

store::ReadLog& WatchedSides::log() {
  if (log_) return *log_;
  began_ = fs::file_time_type::clock::now();
  const std::set<fs::path> others{prepared_.user.top(), top(Role::head)};
  return log_.emplace(base().folder, std::vector(others.begin(), others.end()),
                      [this](const fs::path& folder) { return is_unwatched(folder); });
}

std::set<std::string> WatchedSides::foreign_files(Role role, const std::set<std::string>& opened) const {
  std::set<std::string> found;
  for (const auto& each : opened) {
    const fs::path file = source_of(each);
    const auto starts_it = [&](const std::string& start) { return each.starts_with(start); };
    if (each.ends_with('/') || contains(each, "/.git/") ||
        std::ranges::any_of(prepared_.reference.unwatched, starts_it))
      continue;
    // The checkouts may lie inside the user's tree, so they come first.
    const std::array owners{top(Role::base), base().folder, top(Role::head), prepared_.user.top()};
    const auto owner =
        std::ranges::find_if(owners, [&](const auto& top) { return store::is_inside(file, top); });
    if (owner == owners.end() || *owner == top(role) || *owner == tree(role).folder) continue;
    const fs::path path = file.lexically_relative(*owner);
    // Data that only one tree has may well be meant for both.
    std::error_code ignored;
    const fs::path own = top(role) / path;
    const bool has_own = fs::exists(own, ignored) && !fs::equivalent(file, own, ignored);
    if (has_own ? !store::same_content(file, own) : holds_code(file)) found.insert(path);
  }
  return found;
}

void WatchedSides::attribute_to(const std::string& program) {
  auto so_far = log().take();
  if (!first_program_began_) first_program_began_ = fs::file_time_type::clock::now();
  if (watch_.program) opened_by_program_[*watch_.program].insert(so_far.begin(), so_far.end());
  watch_.opened.merge(so_far);
  if (std::exchange(watch_.program, program) || watch_.role != Role::base) return;
  // A cache outside the tree that goes by a file's time would otherwise stand in for the file, unseen.
  for (const auto& path : prepared_.change().paths) {
    std::error_code error;
    const fs::path file = top(Role::base) / path;
    const auto time = fs::last_write_time(file, error);
    if (error || !holds_code(file) || fs::is_symlink(file, error) || prepared_.read_by_setup.contains(path))
      continue;
    watch_.touched.emplace(file, time);
    fs::last_write_time(file, time + std::chrono::seconds(2), error);
  }
  // It was we who opened those.
  log().take();
}

std::set<std::string> WatchedSides::opened_during(Role role, const std::function<void()>& work) {
  watch_ = {role};
  auto opened = log().during(work);
  if (watch_.program) opened_by_program_[*watch_.program].insert(opened.begin(), opened.end());
  std::error_code ignored;
  for (const auto& [file, time] : watch_.touched) fs::last_write_time(file, time, ignored);
  saw_everything_ &= log().obstacle().empty();
  opened.merge(watch_.opened);
  return opened;
}

bool WatchedSides::ran_the_same(const std::string& program, const std::vector<fs::path>& sources) {
  auto opened = opened_by_program_[program];
  opened.insert(opened_by_program_[""].begin(), opened_by_program_[""].end());
  // A server has read its files before.
  const bool has_server = !prepared_.common.serve.empty() || prepared_.left_running != std::array{0, 0};
  return saw_everything_ && !has_server && first_program_began_ &&
         is_out_of_reach(prepared_, opened, sources, *first_program_began_);
}

void WatchedSides::watch(Role role, const std::function<void()>& work) {
  // By now head has run, which shows what it writes.
  if (role == Role::base && opened_by_base_.empty() &&
      prepared_.reference.purpose != checks::Reference::Purpose::reproduction)
    prepared_.isolation.lend_data(base());
  auto opened = opened_during(role, work);
  if (const auto suspects = foreign_files(role, opened);
      !suspects.empty() && process::interrupt_signal() == 0) {
    const auto again = foreign_files(role, opened_during(role, work));
    auto& foreign = foreign_.at(index(role));
    std::ranges::set_intersection(suspects, again, std::inserter(foreign, foreign.end()));
  }
  if (const auto obstacle = log().obstacle(); !obstacle.empty()) prepared_.on_unwatched(obstacle);
  if (role != Role::base) return;
  std::erase_if(opened, [&](const std::string& file) {
    return !store::is_inside(file, base().folder) || contains(file, "/.git/");
  });
  opened_by_base_.merge(opened);
}

std::optional<Overlap> WatchedSides::foreign_file() const {
  const bool is_compared = prepared_.reference.purpose == checks::Reference::Purpose::comparison;
  for (const Role role : {Role::base, Role::head}) {
    const auto& files = foreign_.at(index(role));
    if (files.empty()) continue;
    const std::string who = !is_compared         ? short_commit(base().commit) + " used the working tree's"
                            : role == Role::base ? "the base used head's"
                                                 : "head used the base's";
    return Overlap{
        &same_file, fmt::format("{} {}", who, join_some({files.begin(), files.end()}, 3)),
        fmt::format("reach it by a relative path or through $HOLDFAST_TREE, and if it is built, build "
                    "it in {}",
                    key("setup"))};
  }
  return std::nullopt;
}

std::optional<Overlap> WatchedSides::shared_server() const {
  const auto of_head = process::listening_ports(prepared_.left_running.front());
  if (of_head.empty() || base().folder == tree(Role::head).folder ||
      !std::ranges::includes(of_head, process::listening_ports(prepared_.left_running.back())))
    return std::nullopt;
  return Overlap{&same_file,
                 fmt::format("head's {} started a server on port {}, and the base has none of its own",
                             key("setup"), *of_head.begin()),
                 fmt::format("start it with {} instead, on $HOLDFAST_PORT", key("serve"))};
}

std::optional<Overlap> WatchedSides::shared_package() const {
  const auto is_shared = [&](Ecosystem ecosystem, const std::string& name) {
    return (ecosystem == Ecosystem::python &&
            prepared_.isolation.python().shares(name, base(), opened_by_base_)) ||
           (ecosystem == Ecosystem::node &&
            shares_node_package(name, prepared_.user, base(), opened_by_base_));
  };
  for (const auto& manifest : prepared_.change().manifests) {
    for (const auto& package : manifest.packages) {
      if (package.before.empty() || package.after.empty() || !is_shared(manifest.ecosystem, package.name))
        continue;
      return Overlap{
          &checks::side_rules::shared_environment,
          fmt::format("{} moves {}, but both sides use one installed copy", manifest.path, describe(package)),
          fmt::format("install the dependencies in {}, which each side runs", key("setup"))};
    }
  }
  return std::nullopt;
}

std::optional<Overlap> WatchedSides::unused_tree() const {
  const auto& changed = prepared_.change().paths;
  if (changed.empty()) return std::nullopt;
  const std::string cure =
      fmt::format("have {} build inside the tree, and {} use that by a relative path; start a server with {}",
                  key("setup"), prepared_.common.configured ? "`run`" : "the command", key("serve"));
  auto own = opened_by_base_;
  std::erase_if(own, [&](const std::string& file) {
    return prepared_.isolation.python().is_scaffolding(file) || file == top(Role::base) / "";
  });
  if (own.empty()) return Overlap{&same_file, "the base's run opened none of the base's files", cure};

  // Otherwise `setup` has put the change somewhere else, where both sides find the same.
  const auto& read = prepared_.read_by_setup;
  const auto built_in = std::ranges::find_if(
      changed, [&](const auto& path) { return read.contains(path) && prepared_.isolation.tracks(path); });
  const auto leads_to_build = [&](const std::string& file) {
    const std::string path = fs::path(source_of(file)).lexically_relative(top(Role::base));
    std::error_code ignored;
    return changed.contains(path) || read.contains(path) ||
           (!prepared_.isolation.tracks(path) && fs::last_write_time(file, ignored) < began_ && !ignored);
  };
  if (built_in == changed.end() || std::ranges::any_of(own, leads_to_build)) return std::nullopt;
  return Overlap{&same_file,
                 fmt::format("{} reads {}, but the base's run opened nothing that it read or built",
                             key("setup"), *built_in),
                 cure};
}

std::optional<Overlap> WatchedSides::overlap() {
  auto found = foreign_file();
  if (prepared_.reference.purpose == checks::Reference::Purpose::comparison) {
    for (const auto test :
         {&WatchedSides::shared_server, &WatchedSides::shared_package, &WatchedSides::unused_tree}) {
      if (!found) found = (this->*test)();
    }
  }
  if (found && found->rule == &same_file) prepared_.on_trespass();
  return found;
}

}  // namespace holdfast::sides

#include "engine/history/archive.hpp"

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/text.hpp"
#include "engine/history/parallel.hpp"
#include "engine/workspace/base.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::history {
namespace {

constexpr std::size_t entry_limit = std::size_t{64} << 20;
constexpr std::string_view marker_start = "holdfast history ";
constexpr int attempts_on_a_lock = 8;

std::string path_in(std::string_view folder, const std::string& id, std::string_view rest) {
  return fmt::format("{}/{}/{}{}.json", folder, id.substr(0, 2),
                     id.substr(std::min<std::size_t>(id.size(), 2)), rest);
}

/// The time is in the name, so that recent runs can be found without reading any.
std::string path_of(const Run& run) { return path_in("runs", run.id, fmt::format("-{}", run.time)); }

/// What could not be read again must not be written.
std::string within_limit(std::string text, const Run& run) {
  if (text.size() > entry_limit) {
    throw Error(
        fmt::format("the run of {} has too many numbers or tests for the history, whose files may be {} MiB: "
                    "nothing was added",
                    short_commit(run.commit), entry_limit >> 20));
  }
  return text;
}

struct RunFile {
  Time time = 0;
  std::string id{};
  std::string path{};
};

/// The oldest first.
std::vector<RunFile> run_files(const git::Objects::Files& files, std::vector<std::string>& strays) {
  static const Regex name(R"(^runs/(\w\w)/(\w+)-(\d{1,18})\.json$)");
  std::vector<RunFile> found;
  for (const auto& [path, blob] : files) {
    if (const auto match = name.find(path); !match.empty()) {
      found.push_back({std::stoull(std::string(match[3])), std::string(match[1]).append(match[2]), path});
    } else if (path.starts_with("runs/") && path.ends_with(".json")) {
      strays.push_back(path + " is damaged: that is not the name of a run");
    }
  }
  std::ranges::stable_sort(found, {}, &RunFile::time);
  return found;
}

}  // namespace

std::string without_credentials(std::string_view text) {
  static const Regex credentials(R"(://[^/@\s]*@)");
  return credentials.replace_all(text, "://");
}

std::string tombstone_of(const std::string& run_path) {
  return "purged" + run_path.substr(0, run_path.rfind('-')).substr(run_path.find('/'));
}

void back_off(int attempt) {
  const unsigned longest = 40U << std::min(attempt, 6);
  std::this_thread::sleep_for(std::chrono::milliseconds(std::random_device()() % longest));
}

Archive::Archive(git::Program git, Settings settings)
    : git_(std::move(git)),
      settings_(std::move(settings)),
      objects_(git_),
      remote_(settings_.remote.empty() ? workspace::remote_name(git_) : settings_.remote),
      synced_ref_("refs/holdfast/synced/" +
                  short_digest(without_credentials(remote_.value_or("")) + " " + settings_.ref)) {}

std::optional<std::string> Archive::remote() const {
  return remote_ ? std::optional(without_credentials(*remote_)) : std::nullopt;
}

Archive::Refs Archive::refs() const {
  const auto lines =
      git_.items({"for-each-ref", "--format=%(objectname) %(refname)", settings_.ref, synced_ref_}, '\n');
  if (!lines) throw Error(fmt::format("{} is damaged: {}", settings_.ref, lines.error()));
  Refs found;
  for (const auto& line : *lines) {
    if (line.ends_with(" " + settings_.ref)) found.local = line.substr(0, line.find(' '));
    if (line.ends_with(" " + synced_ref_)) found.synced = line.substr(0, line.find(' '));
  }
  return found;
}

bool Archive::move_refs(const Refs& from, const Refs& to) const {
  const auto line = [](const std::string& ref, const std::string& before, const std::string& after) {
    const std::string none(40, '0');
    return fmt::format("update {} {} {}\n", ref, after.empty() ? none : after,
                       before.empty() ? none : before);
  };
  for (int attempt = 1; from != to; ++attempt) {
    const auto moved = git_.run({"update-ref", "--stdin"}, line(settings_.ref, from.local, to.local) +
                                                               line(synced_ref_, from.synced, to.synced));
    if (moved) break;
    if (refs() != from) return false;
    if (attempt == attempts_on_a_lock)
      throw Error(fmt::format("{} cannot be written: {}", settings_.ref, moved.error()));
    back_off(attempt);
  }
  return true;
}

Archive::Files Archive::files_at(const std::string& commit) const {
  Files files;
  std::string marker;
  try {
    files = objects_.files(commit);
    if (files.contains(marker_file)) marker = objects_.read(files[marker_file], entry_limit);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is damaged: {}", settings_.ref, error.what()));
  }
  if (commit.empty()) return files;
  const auto version = marker.starts_with(marker_start)
                           ? parse_integer(trim(marker.substr(marker_start.size())), 1, 1'000'000)
                           : Failure{};
  if (!version)
    throw Error(
        fmt::format("{} holds something that is not a holdfast history, and was left alone", settings_.ref));
  if (*version > format_version)
    throw Error(
        fmt::format("{} has the newer format {}: upgrade holdfast to use it", settings_.ref, *version));
  return files;
}

History Archive::read(Recent recent) const {
  const Files files = files_at(refs().local);
  History history;
  const auto load_list = [&](const std::string& id) {
    const std::string path = path_in("lists", id, "");
    if (!files.contains(path)) throw Error(path + " is missing");
    const std::string text = objects_.read(files.at(path), entry_limit);
    if (short_digest(text) != id) throw Error(path + " has been altered");
    history.lists.emplace(id, *read_list(text));
  };
  auto wanted = run_files(files, history.problems);
  // What has no time is not recent.
  if (recent.since > 0) history.problems.clear();
  std::erase_if(wanted, [&](const RunFile& file) { return file.time < recent.since; });
  wanted.erase(wanted.begin(),
               wanted.end() - static_cast<std::ptrdiff_t>(std::min(recent.runs, wanted.size())));
  std::vector<Result<Run>> runs(wanted.size(), Failure{});
  for_each_index(wanted.size(), [&](std::size_t index) {
    try {
      runs[index] = read_run(objects_.read(files.at(wanted[index].path), entry_limit));
    } catch (const Error& error) {
      runs[index] = Failure{fmt::format("is damaged: {}", error.what())};
    }
  });
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const RunFile& file = wanted[index];
    auto& run = runs[index];
    try {
      if (!run) {
        history.problems.push_back(file.path + " " + run.error());
        continue;
      }
      for (const auto& id : lists_named_by(*run)) {
        if (!history.lists.contains(id)) load_list(id);
      }
      if (run->time != file.time) throw Error("its time is not the one in its name");
      if (!fits_lists(*run, history.lists)) throw Error("its columns differ in length");
      history.runs.emplace_back(std::move(*run)).id = file.id;
    } catch (const Error& error) {
      history.problems.push_back(fmt::format("{} is damaged: {}", file.path, error.what()));
    }
  }
  give_titles(history.runs);
  return history;
}

void Archive::change(const std::string& message, const std::function<Files(const Files&)>& changes_to) const {
  for (int attempt = 1;; ++attempt) {
    const Refs before = refs();
    Files changes = changes_to(files_at(before.local));
    if (changes.empty()) return;
    if (before.local.empty())
      changes[marker_file] = objects_.write(fmt::format("{}{}\n", marker_start, format_version));
    if (move_refs(before, {objects_.commit(before.local, changes, message), before.synced})) return;
    back_off(attempt);
  }
}

std::size_t Archive::add(const History& more) const {
  std::size_t added = 0;
  change("Add runs\n", [&](const Files& files) {
    Files changes;
    added = 0;
    for (const auto& run : more.runs) {
      const std::string path = path_of(run), start = path.substr(0, path.rfind('-') + 1);
      const auto has_it = [&](const Files& among) {
        const auto next = among.lower_bound(start);
        return next != among.end() && next->first.starts_with(start);
      };
      if (has_it(files) || has_it(changes) || files.contains(tombstone_of(path))) continue;
      ++added;
      changes[path] = objects_.write(within_limit(write_run(run), run));
      for (const auto& id : lists_named_by(run)) {
        if (const std::string list = path_in("lists", id, "");
            !files.contains(list) && !changes.contains(list))
          changes[list] = objects_.write(within_limit(write_list(more.lists.at(id)), run));
      }
    }
    return changes;
  });
  return added;
}

std::vector<std::string> Archive::lists_of(const std::string& blob) const {
  const auto run = read_run(objects_.read(blob, entry_limit));
  auto paths = run ? lists_named_by(*run) : std::vector<std::string>{};
  for (auto& path : paths) path = path_in("lists", path, "");
  return paths;
}

std::size_t Archive::purge(const std::function<bool(const Run&, std::string_view)>& choose) const {
  for (int attempt = 1;; ++attempt) {
    const Refs before = remote_ ? synchronise() : refs();
    const Files files = files_at(before.local);
    Files kept;
    std::size_t chosen = 0;
    for (const auto& [path, blob] : files) {
      if (!path.starts_with("runs/")) {
        if (!path.starts_with("lists/")) kept[path] = blob;
        continue;
      }
      Files parts{{path, blob}};
      for (const auto& list : lists_of(blob)) {
        if (files.contains(list)) parts[list] = files.at(list);
      }
      std::string text;
      for (const auto& part : parts) text += objects_.read(part.second, entry_limit);
      const auto run = read_run(objects_.read(blob, entry_limit));
      if (choose(run ? *run : Run{}, text)) {
        ++chosen;
        parts = {{tombstone_of(path), objects_.write("")}};
      }
      kept.merge(parts);
    }
    if (before.local.empty()) return 0;
    // With no parent, it also leaves behind what was only pruned.
    const std::string fresh = objects_.commit("", kept, "Purge runs\n");
    if (remote_ && !replace_on_remote(before.synced, fresh, attempt)) continue;
    if (move_refs(before, {fresh, remote_ ? fresh : ""})) return chosen;
  }
}

/// Lists stay, since a run that is on its way from another writer may need them.
void Archive::prune(const std::vector<Run>& removed, const std::vector<Run>& rewritten) const {
  change("Prune old runs\n", [&](const Files& files) {
    Files changes;
    for (const auto& run : removed) changes[path_of(run)] = "";
    for (const auto& run : rewritten) changes[path_of(run)] = objects_.write(write_run(run));
    std::erase_if(changes, [&](const auto& each) { return !files.contains(each.first); });
    return changes;
  });
}

}  // namespace holdfast::history

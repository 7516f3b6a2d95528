// The Archive's dealings with its remote.
#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/history/archive.hpp"
#include "engine/workspace/base.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::history {
namespace {

constexpr int most_pushes = 100;
/// While the remote's ref stays as it was, a failure is no lost race, unless another push still holds its
/// lock.
constexpr int most_refusals = 4;

/// git's last line only says that the push failed. The server's own words come before it.
std::string refusal_in(std::string_view errors) {
  static const Regex cause(R"((?m)^(?:remote: +|fatal: | ! \[[^\]]*\] .* \()([^\s].*?)\)?\s*$)");
  std::vector<std::string> causes;
  for (const auto& match : cause.find_all(errors)) causes.emplace_back(match[1]);
  causes.resize(std::min<std::size_t>(causes.size(), 3));
  return without_credentials(causes.empty() ? trim(last_lines(errors, 1)) : join(causes, "; "));
}

}  // namespace

/// Empty if the remote has no history.
std::string Archive::fetch_tip(const Refs& known) const {
  if (!remote_)
    throw Error(
        "the repository has no remote: add one, or name it in holdfast.yml as `history: { remote: NAME }`");
  const auto fail = [&](const std::string& cause) {
    return Error(without_credentials(fmt::format("the remote {} cannot be read: {}", *remote_, cause)));
  };
  const auto lines = git_.items({"ls-remote", "--", *remote_, settings_.ref}, '\n');
  if (!lines) throw fail(lines.error());
  for (const auto& line : *lines) {
    if (!line.ends_with('\t' + settings_.ref)) continue;
    std::string tip = line.substr(0, line.find('\t'));
    if (tip == known.synced) return tip;
    if (const auto fetched = workspace::fetch_whole(git_, *remote_, tip); !fetched)
      throw fail(fetched.error());
    return tip;
  }
  return "";
}

/// What has changed here since `before`, and still applies to `theirs`.
Archive::Files Archive::unshared(const Files& ours, const Files& before, const Files& theirs) const {
  const auto blob_at = [](const Files& files, const std::string& path) {
    const auto found = files.find(path);
    return found == files.end() ? "" : found->second;
  };
  Files changes;
  for (const auto& [path, blob] : ours) {
    const std::string now = blob_at(theirs, path);
    if (blob == now || now != blob_at(before, path) || path.starts_with("lists/")) continue;
    const bool is_run = path.starts_with("runs/");
    if (is_run && theirs.contains(tombstone_of(path))) continue;
    changes[path] = blob;
    // A list goes only with a run that needs it, since it may hold the very name that was purged.
    for (const auto& list : is_run ? lists_of(blob) : std::vector<std::string>{}) {
      if (ours.contains(list) && !theirs.contains(list)) changes[list] = ours.at(list);
    }
  }
  for (const auto& [path, blob] : before) {
    if (!ours.contains(path) && theirs.contains(path)) changes[path] = "";
  }
  return changes;
}

/// A commit on `tip` with all that has changed here since the remote was last seen; `tip` itself if nothing
/// has. What the remote has pruned, purged or deleted meanwhile stays so.
std::string Archive::replay(const Refs& known, const std::string& tip) const {
  const Files theirs = files_at(tip);
  if (known.local.empty() || known.local == tip) return tip;
  if (tip == known.synced) return known.local;
  const bool is_behind = known.synced.empty() && git_.run({"merge-base", "--is-ancestor", known.local, tip});
  if (is_behind) return tip;
  const Files ours = files_at(known.local);
  Files changes = unshared(ours, files_at(known.synced), theirs);
  if (tip.empty()) {
    // The deletion may have been a mistake, and this the last copy.
    git_.must({"update-ref", "refs/holdfast/deleted", known.local});
    if (!changes.empty()) changes[marker_file] = ours.at(marker_file);
  }
  return changes.empty() ? tip : objects_.commit(tip, changes, "Add runs\n");
}

Archive::Refs Archive::synchronise() const {
  for (int attempt = 1;; ++attempt) {
    const Refs known = refs();
    const std::string tip = fetch_tip(known);
    if (Refs merged{replay(known, tip), tip}; move_refs(known, merged)) return merged;
    back_off(attempt);
  }
}

void Archive::fetch() const { synchronise(); }

bool Archive::replace_on_remote(const std::string& seen, const std::string& commit, int attempt) const {
  const auto pushed =
      git_.capture({"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no",
                    fmt::format("--force-with-lease={}:{}", settings_.ref, seen), "--", remote_.value_or(""),
                    commit + ":" + settings_.ref});
  if (pushed.outcome.succeeded()) return true;
  if (attempt >= most_refusals)
    throw Error(
        fmt::format("the remote {} rejected the push: {}", remote().value_or(""), refusal_in(pushed.err)));
  back_off(attempt);
  return false;
}

void Archive::push() const {
  std::optional<std::string> last_tip;
  for (int attempt = 1, refusals = 0;; ++attempt) {
    const Refs now = synchronise();
    if (now.local == now.synced) return;
    const auto pushed =
        git_.capture({"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--",
                      *remote_, now.local + ":" + settings_.ref});
    if (pushed.outcome.succeeded()) return void(move_refs(now, {now.local, now.local}));
    refusals = std::exchange(last_tip, now.synced) == now.synced ? refusals + 1 : 1;
    if (refusals == most_refusals || attempt == most_pushes ||
        pushed.outcome.ending != process::Ending::exited)
      throw Error(fmt::format("the remote {} rejected the push: {}", *remote(),
                              pushed.err.empty() ? pushed.outcome.describe() : refusal_in(pushed.err)));
    back_off(attempt + 1);
  }
}

}  // namespace holdfast::history

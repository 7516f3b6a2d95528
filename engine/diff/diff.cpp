#include "engine/diff/diff.hpp"

#include <fmt/format.h>

#include "engine/base/libgit2.hpp"
#include "engine/base/text.hpp"

namespace holdfast {
namespace {

auto patch_between(std::string_view before, std::string_view after, std::uint32_t context_lines) {
  git::start_library();
  git_diff_options options;
  git::require(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
  options.flags = GIT_DIFF_FORCE_TEXT;
  options.context_lines = context_lines;
  return git::acquire(git_patch_free, git_patch_from_buffers, before.data(), before.size(), nullptr,
                      after.data(), after.size(), nullptr, &options);
}

}  // namespace

std::string diff_lines(std::string_view before, std::string_view after, std::size_t most_lines,
                       std::size_t first_line) {
  if (before == after) return {};
  const auto patch = patch_between(before, after, 3);

  std::string text;
  std::size_t total = 0;
  const auto number = [&](int line) { return static_cast<std::size_t>(line) + first_line - 1; };
  for (std::size_t h = 0; h < git_patch_num_hunks(patch.get()); ++h) {
    const git_diff_hunk* hunk = nullptr;
    std::size_t lines = 0;
    git::require(git_patch_get_hunk(&hunk, &lines, patch.get(), h));
    if (total++ < most_lines) {
      text += fmt::format("@@ -{},{} +{},{} @@\n", number(hunk->old_start), hunk->old_lines,
                          number(hunk->new_start), hunk->new_lines);
    }
    for (std::size_t i = 0; i < lines && total + i < most_lines; ++i) {
      const git_diff_line* line = nullptr;
      git::require(git_patch_get_line_in_hunk(&line, patch.get(), h, i));
      if (!contains(" +-", {&line->origin, 1})) {
        text += "\\ No newline at end of file\n";
        continue;
      }
      text.append(1, line->origin).append(line->content, line->content_len);
      if (!text.ends_with('\n')) text += '\n';
    }
    total += lines;
  }
  if (total > most_lines) text += fmt::format("… {}\n", plural(total - most_lines, "more line"));
  return text;
}

std::vector<ChangedRun> changed_runs(std::string_view before, std::string_view after) {
  if (before == after) return {};
  const auto patch = patch_between(before, after, 0);
  std::vector<ChangedRun> runs(git_patch_num_hunks(patch.get()));
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const git_diff_hunk* hunk = nullptr;
    git::require(git_patch_get_hunk(&hunk, nullptr, patch.get(), index));
    // An empty run is numbered by the line before it.
    runs[index] = {static_cast<std::size_t>(hunk->new_start - (hunk->new_lines == 0 ? 0 : 1)),
                   static_cast<std::size_t>(hunk->new_lines)};
  }
  return runs;
}

}  // namespace holdfast

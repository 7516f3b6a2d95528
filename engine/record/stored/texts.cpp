// The copies of a record's text files, from which a change can be shown line by line.
#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/record/verify.hpp"

namespace holdfast::checks::record {
namespace {

// They are committed, and a diff of more would not be read.
constexpr std::uint64_t largest_text = std::uint64_t{1} << 20;
constexpr std::uint64_t largest_total = std::uint64_t{4} << 20;
constexpr std::size_t most_differences = 5;

std::string heading_of(const File& file) { return "==> " + file.path + " <==\n"; }

}  // namespace

std::string keep_texts(const std::filesystem::path& root, std::vector<File>& files) {
  std::string texts;
  for (auto& file : files) {
    if (file.bytes > largest_text || texts.size() + file.bytes > largest_total) continue;
    const std::string text = store::read_file(root / file.path, largest_text);
    file.kept = text.size() == file.bytes && is_utf8_text(text) && known_secrets()->variable_in(text).empty();
    if (file.kept) texts.append(heading_of(file)).append(text).append("\n");
  }
  return texts;
}

std::map<std::string, Difference> text_differences(const Stored& stored, const Run& now,
                                                   const std::filesystem::path& root) {
  std::map<std::string, Difference> differences;
  const auto changes = changed_files(stored.record.run, now);
  if (changes.empty()) return differences;
  const store::TemporaryFolder scratch(process::scratch_folder());
  const auto kept = stored_text(stored, texts_suffix, stored.record.texts_sha256, scratch.path());
  const std::string texts = kept ? store::read_file(*kept, record_size_limit) : "";
  std::size_t at = 0;
  for (const auto& file : stored.record.run.files) {
    if (!file.kept || (at += heading_of(file).size()) > texts.size()) continue;
    const auto change = std::ranges::find(changes, &file, &FileChange::recorded);
    if (change != changes.end() && change->now != nullptr && *change->now != file &&
        differences.size() < most_differences) {
      store::write_file(scratch.path() / "recorded", texts.substr(at, file.bytes));
      differences[file.path] = difference(scratch.path() / "recorded", root / file.path);
    }
    at += file.bytes + 1;
  }
  return differences;
}

}  // namespace holdfast::checks::record

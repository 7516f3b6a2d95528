#include "engine/record/stored/stored.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

std::vector<fs::path> shelved(const fs::path& root) {
  return store::glob_files(records_folder_of(root), "*.json");
}

/// A file in .holdfast/records is found by its name, so that has to be its id.
bool is_misnamed(const Stored& stored) {
  const std::string name = stored.path.stem();
  return stored.path.parent_path().parent_path().filename() == ".holdfast" && name != stored.record.id &&
         name.size() == stored.record.id.size() && is_hex_id(name, 1);
}

}  // namespace

fs::path beside(const fs::path& record, std::string_view suffix) {
  return fs::path(record).replace_extension().concat(suffix);
}

Result<Stored> load(const fs::path& path) {
  try {
    Stored stored{.record = *from_json(store::read_file(path, record_size_limit)), .path = path};
    if (is_misnamed(stored)) return Failure{"it holds another record, " + stored.record.id};
    return stored;
  } catch (const Error& error) {
    return Failure{error.what()};
  }
}

std::optional<fs::path> stored_text(const Stored& stored, std::string_view suffix, const std::string& sha256,
                                    const fs::path& scratch) {
  const fs::path path = beside(stored.path, suffix);
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return std::nullopt;
  if (digest::sha256_file(path) == sha256) return path;

  const fs::path mended = scratch / fmt::format("mended{}", suffix);
  write_normalised(path, {{.name = "line-endings"}}, mended);
  return digest::sha256_file(mended) == sha256 ? std::optional(mended) : std::nullopt;
}

std::optional<fs::path> normalised_text(const Stored& stored, const fs::path& scratch) {
  const Output& output = stored.record.run.output;
  return stored_text(stored, text_suffix(output), output.normalised_sha256, scratch);
}

void write_normalised(const fs::path& from, const normalise::Set& set, const fs::path& to) {
  store::write_pieces(to, [&](const store::Writer& write) {
    normalise::Stream stream(set, {}, write);
    store::read_pieces(from, [&](std::string_view bytes) { stream.write(bytes); });
    stream.finish();
  });
}

fs::path records_folder_of(const fs::path& root) { return root / ".holdfast" / "records"; }

Listing list(const fs::path& root) {
  Listing listing;
  for (const auto& path : shelved(root)) {
    if (auto stored = load(path)) {
      listing.records.push_back(std::move(*stored));
    } else {
      listing.damaged.push_back({.path = path, .problem = stored.error()});
    }
  }
  std::ranges::stable_sort(listing.records, std::greater(),
                           [](const Stored& each) { return each.record.started_at; });
  return listing;
}

fs::path locate(const fs::path& root, const std::string& id_or_file) {
  const std::string prefix = lower(trim(id_or_file));
  std::vector<fs::path> matches = shelved(root);
  std::erase_if(matches, [&](const fs::path& path) {
    return prefix.empty() || !path.stem().string().starts_with(prefix);
  });
  if (matches.size() == 1) return matches.front();
  if (matches.size() > 1) {
    std::string candidates;
    for (const auto& path : matches) {
      const auto stored = load(path);
      candidates +=
          fmt::format("\n  {}  {}", path.stem().string(),
                      stored ? shorten(printable(shell_join(stored->record.command)), 80) : "(damaged)");
    }
    throw Error(
        fmt::format("'{}' is ambiguous; it starts {} ids:{}", id_or_file, matches.size(), candidates));
  }
  for (const auto& path : {fs::path(id_or_file), root / id_or_file}) {
    if (std::error_code ignored; fs::is_regular_file(path, ignored))
      return fs::absolute(path).lexically_normal();
  }
  throw Error(
      fmt::format("'{}' is no file, and no id in {}. `holdfast list` shows the ids, and `holdfast check "
                  "NAME` verifies a check",
                  id_or_file, records_folder_of(root).string()));
}

}  // namespace holdfast::checks::record

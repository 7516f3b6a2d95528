#pragma once
// Records on disk. The JSON alone can be verified; the files beside it only add to what can be shown.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/record/stored/record.hpp"

namespace holdfast::checks::record {

inline constexpr std::uint64_t record_size_limit = std::uint64_t{8} << 20;

/// The files beside NAME.json. The texts end in .txt because projects often ignore *.log and *.out.
inline constexpr std::string_view raw_suffix = ".output.txt";
inline constexpr std::string_view normalised_suffix = ".normalised.txt";  ///< only where that differs
inline constexpr std::string_view texts_suffix = ".files.txt";
inline constexpr std::string_view patch_suffix = ".patch";
inline constexpr std::string_view envelope_suffix = ".intoto.jsonl";

/// Of the file that holds the output as it was compared.
inline std::string_view text_suffix(const Output& output) {
  return output.normalised_sha256 == output.raw_sha256 ? raw_suffix : normalised_suffix;
}
std::filesystem::path beside(const std::filesystem::path& record, std::string_view suffix);

struct Stored {
  Record record{};
  std::filesystem::path path{};
};

/// A failure gives the cause alone, for the caller to put after the name it knows the file by.
Result<Stored> load(const std::filesystem::path& path);

/// The file beside the record that has this digest, if there is one. Where git has given it CRLF line ends,
/// that is a mended copy in `scratch`.
std::optional<std::filesystem::path> stored_text(const Stored& stored, std::string_view suffix,
                                                 const std::string& sha256,
                                                 const std::filesystem::path& scratch);
/// The same for the output as it was compared.
std::optional<std::filesystem::path> normalised_text(const Stored& stored,
                                                     const std::filesystem::path& scratch);
void write_normalised(const std::filesystem::path& from, const normalise::Set& set,
                      const std::filesystem::path& to);

/// Where `holdfast record` keeps a project's records.
std::filesystem::path records_folder_of(const std::filesystem::path& root);

struct Damaged {
  std::filesystem::path path{};
  std::string problem{};
};

struct Listing {
  std::vector<Stored> records{};  ///< newest first
  std::vector<Damaged> damaged{};
};

Listing list(const std::filesystem::path& root);

/// The file that an id, the start of one, or a path means. Throws an Error if there is none, or several.
std::filesystem::path locate(const std::filesystem::path& root, const std::string& id_or_file);

}  // namespace holdfast::checks::record

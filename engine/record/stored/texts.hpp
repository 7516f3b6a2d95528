#pragma once
// The copies of a record's text files, from which a change can be shown line by line.

#include <map>
#include <string>

#include "engine/record/observations.hpp"
#include "engine/record/stored/stored.hpp"

namespace holdfast::checks::record {

/// The content for NAME.files.txt. Marks the files that are in it as kept.
std::string keep_texts(const std::filesystem::path& root, std::vector<File>& files);

/// For the first few kept files that `now` has otherwise, and still as text.
std::map<std::string, Difference> text_differences(const Stored& stored, const Run& now,
                                                   const std::filesystem::path& root);

}  // namespace holdfast::checks::record

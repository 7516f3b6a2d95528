#pragma once

#include <string>
#include <vector>

#include <holdfast/checks/record/capture.hpp>
#include <holdfast/checks/record/spec.hpp>
#include <holdfast/checks/record/stored.hpp>

namespace holdfast::checks::record {

struct Made {
  Stored stored{};
  std::vector<std::string> not_written{};  ///< of the files, those that the run left as it found them
  bool unchanged = false;                  ///< the record at Spec::record already said the same, and was kept
};

/// Runs the command and stores its record, whether or not it succeeds. `patch` is kept beside it if not
/// empty. Throws an Error, with nothing stored, if there is no sound record to be had.
Made make(Context& context, const Spec& spec, const Echo& echo = {}, const std::string& patch = {});

/// How records spell a path or folder that the user gave: relative to `root` if it is in there.
std::string portable_path(const std::filesystem::path& root, const std::string& path);

}  // namespace holdfast::checks::record

#pragma once
// One side's source files, in which a profile's frames are looked up.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>

#include "engine/profile/recording.hpp"
#include "engine/profile/sources/change.hpp"
#include "engine/profile/sources/source_file.hpp"

namespace holdfast::checks::bench::profile {

struct ProjectFunction {
  FunctionId id{};
  int line = 0;  ///< where it starts; 0 if that is not known
};

/// Empty if the file is missing, or too large to be anyone's source.
std::string source_text(const std::filesystem::path& file);

class Sources {
 public:
  /// `paths` are relative to `top`, and of two with equal claims the first wins. `read` gives one's text.
  Sources(std::filesystem::path top, std::vector<std::string> paths,
          std::function<std::string(const std::string&)> read);
  /// The files below `top`, with `first` ahead of the others.
  static Sources on_disk(const std::filesystem::path& top, std::vector<std::string> first);

  bool empty() const { return paths_.empty(); }
  /// None for code that is not the project's. A frame with no file is looked for in all compiled sources.
  std::optional<ProjectFunction> function_of(const Frame& frame);
  /// The function that holds the frame's line, which may have been inlined into the frame's own.
  std::optional<ProjectFunction> function_at(const Frame& frame);
  std::set<FunctionId> functions_in(const std::string& path);
  /// Without its comments.
  std::string code_of(const FunctionId& id);

 private:
  const std::string& text_of(const std::string& path);
  const SourceFile& file(const std::string& path);
  /// Empty if it is none of the project's files.
  const std::string& own_path(const std::string& given);
  std::optional<ProjectFunction> best_named(const std::string& name, const std::vector<std::string>& paths);

  std::filesystem::path top_;
  std::vector<std::string> paths_;
  std::vector<std::string> compiled_;
  std::function<std::string(const std::string&)> read_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, SourceFile> files_;
  std::map<std::string, std::string> own_paths_;
  std::map<std::pair<std::string, std::string>, std::optional<ProjectFunction>> found_;  ///< by path and name
};

}  // namespace holdfast::checks::bench::profile

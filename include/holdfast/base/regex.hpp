#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/result.hpp>

namespace re2 {
class RE2;
}

namespace holdfast {

/// An RE2 pattern: matching takes linear time whatever the text. Cheap to copy, and safe to share.
class Regex {
 public:
  /// Element 0 is the whole match and element n the nth group, all pointing into the searched text.
  /// A group that took no part has a null data(). Empty when nothing matched.
  using Match = std::vector<std::string_view>;

  /// For patterns written in the source; keep them in function-local statics, so that start-up stays quick.
  explicit Regex(std::string_view pattern);
  /// For patterns that users write.
  static Result<Regex> compile(std::string_view pattern);

  const std::string& pattern() const;
  std::size_t groups() const;
  bool found_in(std::string_view text) const;
  /// The first match that starts at or after `from`.
  Match find(std::string_view text, std::size_t from = 0) const;
  std::vector<Match> find_all(std::string_view text) const;
  /// `rewrite` may hold \0 to \9.
  std::string replace_all(std::string_view text, std::string_view rewrite) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace holdfast

#include <re2/re2.h>

#include <holdfast/base/regex.hpp>

namespace holdfast {
namespace {

re2::StringPiece piece(std::string_view text) { return {text.empty() ? "" : text.data(), text.size()}; }

}  // namespace

Regex::Regex(std::string_view pattern)
    : compiled_(std::make_shared<re2::RE2>(piece(pattern), re2::RE2::Quiet)) {
  if (!compiled_->ok()) throw Error("bad regular expression (RE2 syntax): " + compiled_->error());
}

Result<Regex> Regex::compile(std::string_view pattern) {
  try {
    return Regex(pattern);
  } catch (const Error& error) {
    return Failure{error.what()};
  }
}

const std::string& Regex::pattern() const { return compiled_->pattern(); }

std::size_t Regex::groups() const { return static_cast<std::size_t>(compiled_->NumberOfCapturingGroups()); }

bool Regex::found_in(std::string_view text) const { return re2::RE2::PartialMatch(piece(text), *compiled_); }

Regex::Match Regex::find(std::string_view text, std::size_t from) const {
  std::vector<re2::StringPiece> pieces(groups() + 1);
  if (from > text.size() || !compiled_->Match(piece(text), from, text.size(), re2::RE2::UNANCHORED,
                                              pieces.data(), static_cast<int>(pieces.size()))) {
    return {};
  }
  Match match;
  match.reserve(pieces.size());
  for (const auto& each : pieces) match.emplace_back(each.data(), each.size());
  return match;
}

std::vector<Regex::Match> Regex::find_all(std::string_view text) const {
  std::vector<Match> matches;
  for (auto match = find(text); !match.empty();) {
    const auto end = static_cast<std::size_t>(match[0].data() - piece(text).data()) + match[0].size();
    const auto from = match[0].empty() ? end + 1 : end;
    matches.push_back(std::move(match));
    match = find(text, from);
  }
  return matches;
}

std::string Regex::replace_all(std::string_view text, std::string_view rewrite) const {
  std::string result(text);
  re2::RE2::GlobalReplace(&result, *compiled_, piece(rewrite));
  return result;
}

}  // namespace holdfast

#include "engine/process/secrets.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/text.hpp"

namespace holdfast::process {
namespace {

using Span = std::pair<std::size_t, std::size_t>;

/// Of escape sequences between two characters, so that a stream is never held back for long.
constexpr std::size_t longest_gap = 256;

struct Sightings {
  std::vector<Span> spans{};        ///< in order. Those that overlap are one, so that no part of either shows
  std::size_t unfinished_from = 0;  ///< the longest tail that more bytes could turn into a secret
};

/// Colour inside a secret, as grep adds it, does not hide it: a terminal and our own reports join the parts.
std::size_t past_escapes(std::string_view text, std::size_t at, char wanted) {
  const auto reach = text.substr(0, at + longest_gap);
  while (at < reach.size() && text[at] == '\x1b' && text[at] != wanted) at += escape_length(reach.substr(at));
  return at;
}

void look_for(std::string_view secret, std::string_view text, Sightings& found) {
  for (auto begin = text.find(secret[0]); begin != std::string_view::npos;
       begin = text.find(secret[0], begin + 1)) {
    std::size_t at = begin;
    std::size_t matched = 0;
    for (; matched < secret.size(); ++matched, ++at) {
      at = past_escapes(text, at, secret[matched]);
      if (at == text.size()) found.unfinished_from = std::min(found.unfinished_from, begin);
      if (at == text.size() || text[at] != secret[matched]) break;
    }
    if (matched == secret.size()) found.spans.emplace_back(begin, at);
  }
}

Sightings sightings(std::string_view text, const std::vector<std::string>& secrets) {
  Sightings found{.unfinished_from = text.size()};
  for (const auto& secret : secrets) {
    if (!secret.empty()) look_for(secret, text, found);
  }
  std::sort(found.spans.begin(), found.spans.end());
  for (const auto& span : std::exchange(found.spans, {})) {
    if (found.spans.empty() || span.first >= found.spans.back().second) found.spans.push_back(span);
    found.spans.back().second = std::max(found.spans.back().second, span.second);
  }
  return found;
}

}  // namespace

std::string mask_secrets(std::string_view text, const std::vector<std::string>& secrets) {
  std::string masked;
  std::size_t done = 0;
  for (const auto& [begin, end] : sightings(text, secrets).spans) {
    masked.append(text.substr(done, begin - done)).append("***");
    done = end;
  }
  return masked.append(text.substr(done));
}

void SecretMasker::write(std::string_view bytes) {
  pending_ += bytes;
  const auto found = sightings(pending_, secrets_);
  std::size_t safe = found.unfinished_from;
  for (const auto& [begin, end] : found.spans) {
    if (begin < safe && safe < end) safe = begin;
  }
  if (safe > 0) sink_(mask_secrets(std::string_view(pending_).substr(0, safe), secrets_));
  pending_.erase(0, safe);
}

void SecretMasker::finish() {
  if (!pending_.empty()) sink_(mask_secrets(pending_, secrets_));
  pending_.clear();
}

}  // namespace holdfast::process

#include <holdfast/process/secrets.hpp>

#include <algorithm>

namespace holdfast::process {
namespace {

using Span = std::pair<std::size_t, std::size_t>;

/// Where secrets stand, in order. Those that overlap become one span, so that no part of either shows.
std::vector<Span> secret_spans(std::string_view text, const std::vector<std::string>& secrets) {
  std::vector<Span> found;
  for (const auto& secret : secrets) {
    for (auto at = text.find(secret); !secret.empty() && at != std::string_view::npos;
         at = text.find(secret, at + 1)) {
      found.emplace_back(at, at + secret.size());
    }
  }
  std::sort(found.begin(), found.end());
  std::vector<Span> merged;
  for (const auto& span : found) {
    if (merged.empty() || span.first >= merged.back().second) merged.push_back(span);
    merged.back().second = std::max(merged.back().second, span.second);
  }
  return merged;
}

/// Where the longest tail of `text` begins that more bytes could turn into a secret.
std::size_t unfinished_from(std::string_view text, const std::vector<std::string>& secrets) {
  std::size_t from = text.size();
  for (const auto& secret : secrets) {
    for (auto at = text.size() - std::min(text.size(), secret.size()); at < from; ++at) {
      if (text.size() - at < secret.size() && secret.starts_with(text.substr(at))) from = at;
    }
  }
  return from;
}

}  // namespace

std::string mask_secrets(std::string_view text, const std::vector<std::string>& secrets) {
  std::string masked;
  std::size_t done = 0;
  for (const auto& [begin, end] : secret_spans(text, secrets)) {
    masked.append(text.substr(done, begin - done)).append("***");
    done = end;
  }
  return masked.append(text.substr(done));
}

void SecretMasker::write(std::string_view bytes) {
  pending_ += bytes;
  std::size_t safe = unfinished_from(pending_, secrets_);
  for (const auto& [begin, end] : secret_spans(pending_, secrets_)) {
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

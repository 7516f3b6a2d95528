#include "engine/base/secrets.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/base/text.hpp"

namespace holdfast {
namespace {

/// Of escape sequences between two characters, so that a stream is never held back for long.
constexpr std::size_t longest_gap = 256;
constexpr unsigned char escape = 0x1b;

std::size_t pair_of(char first, char second) {
  return std::size_t{static_cast<unsigned char>(first)} << 8 | static_cast<unsigned char>(second);
}

/// Colour inside a secret, as grep adds it, does not hide it: a terminal and our own reports join the parts.
std::size_t past_escapes(std::string_view text, std::size_t at, char wanted) {
  const auto reach = text.substr(0, at + longest_gap);
  while (at < reach.size() && text[at] == escape && text[at] != wanted) at += escape_length(reach.substr(at));
  return at;
}

/// How many bytes of `secret` stand at `at`, and where they end.
std::pair<std::size_t, std::size_t> match_from(std::string_view secret, std::string_view text,
                                               std::size_t at) {
  std::size_t matched = 0;
  for (; matched < secret.size(); ++matched, ++at) {
    at = past_escapes(text, at, secret[matched]);
    if (at == text.size() || text[at] != secret[matched]) break;
  }
  return {matched, at};
}

/// Where the end of the form starts, if its last `least_elided` bytes stand at `at` and enough comes before.
std::size_t start_of_tail(const Secrets::Form& form, std::string_view text, std::size_t at) {
  if (form.least_elided >= form.text.size()) return std::string::npos;
  std::size_t from = form.text.size() - form.least_elided;
  if (!text.substr(at).starts_with(std::string_view(form.text).substr(from))) return std::string::npos;
  while (from > 0 && at > 0 && text[at - 1] == form.text[from - 1]) --from, --at;
  const auto before = text.substr(0, at);
  const bool tells =
      form.text.size() - from >= form.least_cut || before.ends_with("...") || before.ends_with("…");
  return tells ? at : std::string::npos;
}

struct Known {
  std::mutex mutex;
  std::shared_ptr<const Secrets> secrets = std::make_shared<Secrets>();
};

Known& known() {
  static Known instance;
  return instance;
}

}  // namespace

struct Secrets::Sightings {
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
    const Form* form = nullptr;
  };
  std::vector<Span> spans{};        ///< in order. Those that overlap are one, so that no part of either shows
  std::size_t unfinished_from = 0;  ///< the longest tail that more bytes could turn into a secret
};

void Secrets::add(Form form) {
  const std::string& text = form.text;
  if (text.empty() || std::ranges::count(forms_, text, &Form::text) > 0) return;
  for (unsigned second = 0; second < 256; ++second) {
    if (text.size() == 1 || second == escape) starts_.set(pair_of(text[0], static_cast<char>(second)));
  }
  starts_.set(pair_of(text[0], text[1]));
  if (form.least_elided < text.size()) {
    const std::size_t tail = text.size() - form.least_elided;
    starts_.set(pair_of(text[tail], text[tail + 1]));
  }
  forms_.push_back(std::move(form));
}

Secrets::Sightings Secrets::sightings(std::string_view text) const {
  Sightings found{.unfinished_from = text.size()};
  for (std::size_t at = 0; at < text.size() && !empty(); ++at) {
    if (at + 1 < text.size() && !starts_[pair_of(text[at], text[at + 1])]) continue;
    for (const auto& form : forms_) {
      if (const auto tail = start_of_tail(form, text, at); tail != std::string::npos)
        found.spans.push_back({tail, at + form.least_elided, &form});
      if (text[at] != form.text[0]) continue;
      const auto [matched, end] = match_from(form.text, text, at);
      const auto rest = text.substr(end);
      if (rest.empty() && matched < form.text.size())
        found.unfinished_from = std::min(found.unfinished_from, at);
      const bool is_elided = rest.starts_with("...") || rest.starts_with("…");
      if (matched >= std::min(form.text.size(), is_elided ? form.least_elided : form.least_cut))
        found.spans.push_back({at, end, &form});
    }
  }
  std::ranges::stable_sort(found.spans, {}, &Sightings::Span::begin);
  for (const auto& span : std::exchange(found.spans, {})) {
    if (found.spans.empty() || span.begin >= found.spans.back().end) found.spans.push_back(span);
    found.spans.back().end = std::max(found.spans.back().end, span.end);
  }
  return found;
}

std::string Secrets::mask(std::string_view text, bool keep_apart) const {
  std::string result;
  std::size_t done = 0;
  for (const auto& span : sightings(text).spans) {
    result.append(text.substr(done, span.begin - done))
        .append("***")
        .append(keep_apart ? span.form->variable : "");
    done = span.end;
  }
  return result.append(text.substr(done));
}

std::string Secrets::variable_in(std::string_view text) const {
  const auto found = sightings(text);
  return found.spans.empty() ? "" : found.spans.front().form->variable;
}

std::size_t Secrets::settled_length(std::string_view text) const {
  const auto found = sightings(text);
  std::size_t length = found.unfinished_from;
  for (const auto& span : found.spans) {
    if (span.begin < length && length < span.end) length = span.begin;
  }
  return length;
}

void SecretMasker::write(std::string_view bytes) {
  if (secrets_->empty()) return sink_(bytes);
  pending_ += bytes;
  const std::size_t length = secrets_->settled_length(pending_);
  if (length > 0) sink_(secrets_->mask(std::string_view(pending_).substr(0, length)));
  pending_.erase(0, length);
}

void SecretMasker::finish() {
  if (!pending_.empty()) sink_(secrets_->mask(std::exchange(pending_, {})));
}

std::shared_ptr<const Secrets> known_secrets() {
  const std::lock_guard lock(known().mutex);
  return known().secrets;
}

void add_known_secrets(const std::vector<Secrets::Form>& forms) {
  if (forms.empty()) return;
  const std::lock_guard lock(known().mutex);
  auto more = std::make_shared<Secrets>(*known().secrets);
  for (const auto& form : forms) more->add(form);
  known().secrets = std::move(more);
}

}  // namespace holdfast

#include "engine/source/source_text.hpp"

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks {
namespace {

class Blanker {
 public:
  Blanker(Language language, std::string_view text)
      : language_(language), text_(text), blanked_{std::string(text), std::string(text)} {}

  Blanked run() && {
    while (at_ < text_.size()) {
      if (const auto end = comment_end()) {
        blank(blanked_.code, at_, end);
        blank(blanked_.skeleton, at_, end);
        at_ = end;
      } else if (const auto literal = literal_end()) {
        blank(blanked_.skeleton, at_ + 1, literal);
        blanked_.skeleton[at_] = '"';
        last_sign_ = '"';
        at_ = literal;
      } else {
        if (static_cast<unsigned char>(text_[at_]) > ' ') last_sign_ = text_[at_];
        ++at_;
      }
    }
    if (language_ == Language::c) mark_directives();
    return std::move(blanked_);
  }

 private:
  static void blank(std::string& text, std::size_t from, std::size_t to) {
    for (std::size_t at = from; at < to; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
  }
  bool has(std::string_view start) const { return text_.substr(at_).starts_with(start); }
  std::size_t after(std::string_view end, std::size_t from) const {
    const auto found = text_.find(end, from);
    return found == std::string_view::npos ? text_.size() : found + end.size();
  }
  std::size_t after_quoted(std::string_view quote, bool spans_lines) const {
    for (std::size_t at = at_ + quote.size(); at < text_.size(); at += text_[at] == '\\' ? 2U : 1U) {
      if (text_.substr(at).starts_with(quote)) return at + quote.size();
      if (text_[at] == '\n' && !spans_lines) return at;
    }
    return text_.size();
  }
  bool has_long_string() const { return language_ == Language::python && (has(R"(""")") || has("'''")); }

  // These two give 0 if none starts here.
  std::size_t comment_end() const {
    if (language_ != Language::python)
      return has("//") ? after("\n", at_) : has("/*") ? after("*/", at_ + 2) : 0;
    const bool is_docstring = has_long_string() && (last_sign_ == ':' || last_sign_ == '\0');
    return is_docstring ? after_quoted(text_.substr(at_, 3), true) : has("#") ? after("\n", at_) : 0;
  }

  std::size_t literal_end() const {
    const char c = text_[at_];
    if (!contains("\"'`/Rr", {&c, 1})) return 0;
    const auto ahead = text_.substr(at_, 400);
    static const Regex raw_in_c(R"(^R"([^\s()\\]{0,16})\()"), raw_in_rust("^r(#+)\"");
    // Otherwise the quote is a lifetime's, or parts digits.
    static const Regex character(R"(^'(?:\\.[^'\n]{0,9}|[^'\n])')");
    static const Regex pattern(R"(^/(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\n\\\[])+/)");
    const auto end_of = [&](const Regex::Match& match) { return match.empty() ? 0 : at_ + match[0].size(); };
    if (has_long_string()) return after_quoted(ahead.substr(0, 3), true);
    if (c == '"') return after_quoted("\"", language_ == Language::rust);
    if (c == '\'')
      return language_ >= Language::javascript ? after_quoted("'", false) : end_of(character.find(ahead));
    if (c == '`') return language_ == Language::go ? after("`", at_ + 1) : after_quoted("`", true);
    if (c == '/' && language_ == Language::javascript && contains("(,=:[!&|?{;n", {&last_sign_, 1}))
      return end_of(pattern.find(ahead));
    const bool in_c = language_ == Language::c && has("R\"");
    if (!in_c && !(language_ == Language::rust && has("r#"))) return 0;
    const auto raw = (in_c ? raw_in_c : raw_in_rust).find(ahead);
    if (raw.empty()) return 0;
    return after(std::string(in_c ? ")" : "\"").append(raw[1]).append(in_c ? "\"" : ""), end_of(raw));
  }

  void mark_directives() {
    static const Regex directive(R"((?m)^[ \t]*#[ \t]*(\w*)(?:.*\\\r?\n)*.*)");
    const std::string unmarked = blanked_.skeleton;
    for (const auto& match : directive.find_all(unmarked)) {
      const auto from = static_cast<std::size_t>(match[0].data() - unmarked.data());
      blank(blanked_.skeleton, from, from + match[0].size());
      blanked_.skeleton[from] = match[1].starts_with("if")   ? if_mark
                                : match[1].starts_with("el") ? else_mark
                                : match[1] == "endif"        ? endif_mark
                                                             : ' ';
    }
  }

  Language language_;
  std::string_view text_;
  Blanked blanked_;
  std::size_t at_ = 0;
  char last_sign_ = '\0';
};

}  // namespace

std::optional<Language> language_of(std::string_view path) {
  static const Regex extension(
      R"(\.(?:(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp|tcc)|(rs)|(go)|([cm]?[jt]sx?)|(py))$)");
  const auto match = extension.find(path);
  for (std::size_t group = 1; group < match.size(); ++group) {
    if (!match[group].empty()) return static_cast<Language>(group - 1);
  }
  return std::nullopt;
}

Blanked blank_out(Language language, std::string_view text) { return Blanker(language, text).run(); }

}  // namespace holdfast::checks

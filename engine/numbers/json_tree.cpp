#include "engine/numbers/json_tree.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"

namespace holdfast::numbers {
namespace {

constexpr int deepest_nesting = 200;
/// Harnesses store every timing that they took, so a file has many more values than results.
constexpr std::size_t values_per_number = 2;

/// A document's text with 0 in place of each number, and what the parser cannot tell about its values.
struct Outline {
  struct Value {
    int line = 0;
    Digits digits{};
    std::string_view word{};
  };
  std::string text{};
  std::vector<Value> values{};  ///< one for each key and each value, in order
  int depth = 0;
  bool in_string = false;
};

std::optional<Digits> json_number(std::string_view word) {
  const auto bare = lower(word.substr(word.starts_with('-') ? 1 : 0, 9));
  if (bare == "nan" || bare == "inf" || bare == "infinity")
    return Digits{std::numeric_limits<double>::quiet_NaN()};
  const auto digits = scan_digits(word);
  return digits && digits->length == word.size() ? digits : std::nullopt;
}

void drop_trailing_comma(std::string& text) {
  const auto last = text.find_last_not_of(" \t\n");
  if (last != std::string::npos && text[last] == ',') text.resize(last);
}

/// False if the line cannot be part of the document.
bool extend_outline(Outline& outline, const Line& line) {
  const auto text = trim(line.text);
  for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
    const char c = text[at];
    if (outline.depth == 0 && !outline.text.empty()) return false;
    if (c == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
      outline.in_string = end++ >= text.size();
      if (outline.in_string) return false;
      outline.values.push_back({line.number});
    } else if (c == '[' || c == '{') {
      if (++outline.depth > deepest_nesting) return false;
      outline.values.push_back({line.number});
    } else if (c == ']' || c == '}') {
      --outline.depth;
      drop_trailing_comma(outline.text);
    } else if (c != ',' && c != ':' && !is_blank(c)) {
      end = std::min(text.find_first_of(",]} \t", at), text.size());
      const auto word = text.substr(at, end - at);
      const auto number = json_number(word);
      if (!number && word != "true" && word != "false" && word != "null") return false;
      outline.values.push_back({line.number, number.value_or(Digits{}), word});
      outline.text += number ? "0 " : word;
      refuse_beyond_limit(outline.values.size() / values_per_number, "numbers");
      continue;
    }
    outline.text += text.substr(at, end - at);
    refuse_beyond_limit(outline.values.size() / values_per_number, "numbers");
  }
  outline.text += '\n';
  return true;
}

class TreeBuilder : public nlohmann::json_sax<Json> {
 public:
  TreeBuilder(const Outline& outline, std::string_view stream) : outline_(outline), stream_(stream) {}
  JsonNode take() { return std::move(root_.items.at(0)); }

  bool null() override { return add(JsonNode::Kind::word, "null"); }
  bool boolean(bool value) override { return add(JsonNode::Kind::word, value ? "true" : "false"); }
  bool number_integer(number_integer_t) override { return add(JsonNode::Kind::number); }
  bool number_unsigned(number_unsigned_t) override { return add(JsonNode::Kind::number); }
  bool number_float(number_float_t, const string_t&) override { return add(JsonNode::Kind::number); }
  bool string(string_t& text) override { return add(JsonNode::Kind::string, std::move(text)); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(JsonNode::Kind::object); }
  bool start_array(std::size_t) override { return open(JsonNode::Kind::array); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(string_t& text) override {
    key_ = std::move(text);
    ++next_;
    return true;
  }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override { return false; }

 private:
  bool add(JsonNode::Kind kind, std::string text = {}) {
    const auto& value = outline_.values.at(next_++);
    if (kind == JsonNode::Kind::number) text = long_digits(value.word, value.digits.value);
    open_.back()->items.push_back({kind, value.line, stream_, std::exchange(key_, {}), std::move(text),
                                   value.digits.value, value.digits.step});
    return true;
  }
  bool open(JsonNode::Kind kind) {
    add(kind);
    open_.push_back(&open_.back()->items.back());
    return true;
  }

  const Outline& outline_;
  std::string_view stream_;
  JsonNode root_;
  std::vector<JsonNode*> open_{&root_};
  std::string key_;
  std::size_t next_ = 0;
};

/// Leaves `end` after the document or, if there is none, after the lines that cannot start one either.
std::optional<JsonNode> document_at(const std::vector<Line>& lines, std::size_t begin, std::size_t& end,
                                    JsonProblems& problems) {
  end = begin + 1;
  const auto& top = lines[begin];
  if (!trim(top.text).starts_with('{') && !trim(top.text).starts_with('[')) return std::nullopt;
  const auto stream_ends = [&](std::size_t at) {
    return at == lines.size() || lines[at].stream != top.stream;
  };
  Outline outline;
  std::size_t at = begin;
  bool fits = true;
  do {
    fits = extend_outline(outline, lines[at++]);
  } while (fits && outline.depth > 0 && !stream_ends(at));
  end = std::max(end, fits ? at : at - 1);
  TreeBuilder builder(outline, top.stream);
  if (fits && outline.depth == 0 && Json::sax_parse(outline.text, &builder)) return builder.take();

  // A line that goes on after its object, or has no key, only starts like JSON.
  const bool has_key =
      contains(outline.text, "\":") || (at > begin + 1 && contains(lines[at - 1].text, "\":"));
  if (!has_key || (!fits && outline.depth == 0)) return std::nullopt;
  const bool cut_off = outline.depth > 0 && stream_ends(at) && (fits || outline.in_string);
  (cut_off ? problems.cut_off : problems.invalid)
      .push_back(fmt::format("the JSON that starts on {} line {} is {}", top.stream, top.number,
                             cut_off ? "cut off" : "not valid"));
  return std::nullopt;
}

}  // namespace

const JsonNode& JsonNode::operator[](std::string_view name) const {
  static const JsonNode missing;
  if (kind != Kind::object) return missing;
  const auto found = std::ranges::find_if(items, [&](const JsonNode& item) { return item.key == name; });
  return found == items.end() ? missing : *found;
}

Output split_off_json(std::vector<Line> lines, bool wanted) {
  Output output;
  std::size_t kept = wanted ? 0 : lines.size();
  for (std::size_t at = kept, end = 0; at < lines.size(); at = end) {
    if (auto document = document_at(lines, at, end, output.json_problems)) {
      output.documents.push_back(std::move(*document));
      continue;
    }
    for (; at < end; ++at, ++kept) {
      if (kept != at) lines[kept] = std::move(lines[at]);
    }
  }
  lines.resize(kept);
  output.lines = std::move(lines);
  return output;
}

}  // namespace holdfast::numbers

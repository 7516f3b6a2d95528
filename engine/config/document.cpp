#include "engine/config/document.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::config {
namespace {

constexpr std::size_t nesting_limit = 32;
constexpr std::size_t expansion_limit = 8 * size_limit;

using Shared = std::shared_ptr<const Node>;

/// Builds the tree from the parser's events, because yaml-cpp's own tree keeps duplicate keys quietly, does
/// not merge, and lets an alias contain itself.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(Document& document, std::string_view source) : document_(document), source_(source) {}

  Shared root;
  Place last_key;

  Place place_of(const YAML::Mark& mark) const {
    return {document_.file(), std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish({.place = place_of(mark)}, anchor, mark);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    refuse_tag(mark, tag);
    finish(
        {.type = Node::Type::scalar, .place = place_of(mark), .scalar = value, .weight = 16 + value.size()},
        anchor, mark);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor))
      throw YAML::ParserException(mark, "an alias cannot stand inside its own anchor");
    attach(anchors_[anchor], mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Node::Type::list, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Node::Type::map, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::Mark mark;
    YAML::anchor_t anchor;
    std::optional<Node::Entry> awaiting_value{};
    std::map<std::string, int> key_lines{};
    std::vector<Shared> merged{};
  };

  /// YAML reads `run: ! grep x` as a tag and drops the `!`, which would turn the check upside down.
  void refuse_tag(const YAML::Mark& mark, const std::string& tag) {
    // The parser gives a quoted string the tag "!" too.
    const auto at = static_cast<std::size_t>(mark.pos);
    const bool written = tag == "!" ? at < source_.size() && source_[at] == '!' : tag.starts_with('!');
    if (written)
      document_.error(place_of(mark), "YAML takes a leading ! for a tag: put the whole value in quotes");
  }

  void open(Node::Type type, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    refuse_tag(mark, tag);
    if (open_.size() >= nesting_limit) throw too_deep(mark);
    open_.push_back({{.type = type, .place = place_of(mark)}, mark, anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const auto& source : done.merged) {
      for (const auto& entry : source->children) {
        if (done.key_lines.emplace(entry.key, entry.place.line).second) done.node.children.push_back(entry);
      }
    }
    finish(std::move(done.node), done.anchor, done.mark);
  }

  void finish(Node node, YAML::anchor_t anchor, const YAML::Mark& mark) {
    const auto shared = std::make_shared<const Node>(std::move(node));
    if (anchor != YAML::NullAnchor) anchors_[anchor] = shared;
    attach(shared, mark);
  }

  void attach(const Shared& node, const YAML::Mark& mark) {
    if (open_.empty()) {
      if (root && node->type != Node::Type::null)
        throw YAML::ParserException(mark, "a second YAML document starts here: remove the `---` above it");
      if (!root) root = node;
      return;
    }
    Open& parent = open_.back();
    if ((parent.node.weight += node->weight) > expansion_limit)
      throw YAML::ParserException(mark, "aliases expand to more than the limit of 8 MiB");
    if ((parent.node.depth = std::max(parent.node.depth, node->depth + 1)) > nesting_limit)
      throw too_deep(mark);
    if (parent.node.type == Node::Type::list) {
      parent.node.children.push_back({"", place_of(mark), node});
    } else if (!parent.awaiting_value) {
      if (node->type != Node::Type::scalar)
        throw YAML::ParserException(mark, "a key must be text: put it in quotes");
      parent.awaiting_value = {node->scalar, last_key = place_of(mark), nullptr};
    } else {
      add_entry(parent, {parent.awaiting_value->key, parent.awaiting_value->place, node});
      parent.awaiting_value.reset();
    }
  }

  void add_entry(Open& map, Node::Entry entry) {
    if (const auto [first, is_new] = map.key_lines.emplace(entry.key, entry.place.line); !is_new) {
      return document_.error(
          entry.place, fmt::format("duplicate key '{}' (first on line {}){}", entry.key, first->second,
                                   entry.key == "<<" ? ": write <<: [*a, *b], where the first wins" : ""));
    }
    if (entry.key == "<<") return add_merge(map, entry);
    map.node.children.push_back(std::move(entry));
  }

  void add_merge(Open& map, const Node::Entry& merge) {
    const bool several = merge.value->type == Node::Type::list;
    for (const auto& source : several ? merge.value->children : std::vector{merge}) {
      if (source.value->type == Node::Type::map) {
        map.merged.push_back(source.value);
      } else {
        document_.error(merge.place, "<< takes a mapping or a list of mappings, such as *anchor");
      }
    }
  }

  static YAML::ParserException too_deep(const YAML::Mark& mark) {
    return {mark, fmt::format("nested more than the limit of {} levels", nesting_limit)};
  }

  Document& document_;
  std::string_view source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Shared> anchors_;
};

std::string explain(const std::string& message, std::string_view line) {
  if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t"))
    return "YAML does not allow tabs for indentation: use spaces";
  if (message == YAML::ErrorMsg::MAP_VALUE)
    return "unexpected ': '. Check the indentation, or put the whole value in quotes";
  if (message.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR))
    return "no such anchor. If this is a glob that starts with *, put it in quotes";
  if (message == YAML::ErrorMsg::END_OF_SEQ_FLOW)
    return "this [list] does not close. An item that holds { } [ ] or : needs quotes";
  if (message == YAML::ErrorMsg::END_OF_MAP)
    return "this line does not fit the mapping above it: check its indentation and quotes";
  if (message.starts_with(YAML::ErrorMsg::INVALID_ESCAPE))
    return message + ". Use 'single quotes' around backslashes";
  return message;
}

}  // namespace

Document::Document(std::string file, std::string source)
    : file_(std::move(file)), source_(std::move(source)) {
  // yaml-cpp accepts a quote that is still open at the end of the file, but not at an end-of-document line.
  // That line can be added to anything but UTF-16.
  std::istringstream input(contains(source_, std::string_view("\0", 1)) ? source_ : source_ + "\n...\n");
  TreeBuilder builder(*this, without_byte_order_mark(source_));
  try {
    YAML::Parser parser(input);
    // Given a stray comma, yaml-cpp reports empty documents without end.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 16) throw YAML::ParserException(YAML::Mark(), "this is not a YAML mapping");
    }
    root_ = builder.root ? builder.root : std::make_shared<const Node>(Node{.place = {file_, 1, 1}});
  } catch (const YAML::Exception& failure) {
    if (failure.msg == YAML::ErrorMsg::DOC_IN_SCALAR && builder.last_key.line != 0) {
      error(builder.last_key, "a quote that opens here is never closed");
    } else {
      const Place place = builder.place_of(failure.mark);
      error(place, explain(failure.msg, source_line(source_, place.line)));
    }
  }
}

void Document::error(const Place& place, const std::string& message) {
  // It comes with text that is pasted from a page, looks right, and makes YAML misread this line or the next.
  static const Regex odd_space(
      R"((?m)^(?:[ \t]*-?|[^#\n]*?[:,\[{] ?)([\x{A0}\x{2000}-\x{200B}\x{202F}\x{3000}]))");
  if (const auto match = problems_.empty() ? odd_space.find(source_) : Regex::Match(); !match.empty()) {
    const std::string_view before(source_.data(), match[1].data());
    problems_.add(
        {file_, 1 + static_cast<int>(std::ranges::count(before, '\n')),
         static_cast<int>(before.size() - before.rfind('\n'))},
        "this is a no-break space or one like it, which YAML takes for a letter: type a plain space",
        source_);
  }
  problems_.add(place, message, source_);
}

}  // namespace holdfast::config

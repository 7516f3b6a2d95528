#include "engine/testing/reports/messages.hpp"

#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

constexpr std::size_t message_limit = 240;
constexpr std::size_t detail_limit = 4000;

/// The first lines that say something, as one line.
std::string headline(std::string_view text) {
  static const Regex chatter(
      R"(^(?:=== |--- |\[[ =A-Z-]{10}\]|FAILED:$|Running main\(\)|Note: |Traceback |thread '.* panicked at \S+:$))");
  static const Regex trace(
      R"(^(?:at \S|goroutine \d|[Ss]tack (?:back)?trace:|note: run with|(?:E +)?\+ +where ))");
  static const Regex leading_place(R"(^\S+\.\w+:\d+(?::\d+)?:?(?: Failure| error:)?(?:\s+|$))");
  static const Regex spaces(R"(\s+)");
  std::vector<std::string> kept;
  for_each_line(text, [&](std::string_view line) {
    line = trim(line);
    if (!kept.empty() && (line.empty() || trace.found_in(line) || chatter.found_in(line))) return false;
    if (chatter.found_in(line)) return true;
    if (auto said = leading_place.replace_all(line, ""); !said.empty()) kept.push_back(std::move(said));
    return kept.size() < 5;
  });
  return shorten(spaces.replace_all(join(kept, " "), " "), message_limit);
}

/// From the first line that sounds like the failure, since a test's output starts with its ordinary chatter.
std::string_view from_failure(std::string_view output) {
  static const Regex alarm(
      R"((?im)^(?:E  |panic: |thread '.* panicked at |\S+:\d+: (?:failure|failed|error)|[\w.]*(?:error|exception)\b))");
  const auto found = alarm.find(output);
  return found.empty() ? output : output.substr(static_cast<std::size_t>(found[0].data() - output.data()));
}

}  // namespace

void describe_failure(Case& test, std::string_view stated, std::string_view output) {
  const std::string_view telling = from_failure(output);
  static const Regex only_a_place(R"(^thread '.* panicked at \S+$)");
  const bool says_nothing = trim(stated).empty() || stated == "Failed" || only_a_place.found_in(stated);
  test.message =
      headline(printable(says_nothing ? telling.substr(0, detail_limit) : stated.substr(0, detail_limit)));
  if (test.message.empty()) test.message = "failed with no message";
  const auto shown = trim(output).empty() ? stated : output.size() > detail_limit ? telling : output;
  static const Regex library_frame(R"((?m)^[ \t]*at .*(?:node_modules/|node:|\(<anonymous>\)).*\n?)");
  test.detail = printable(shorten(trim(library_frame.replace_all(shown, "")), detail_limit));
}

bool means_crash(std::string_view status) {
  // CTest's words, then Node's, then nextest's.
  static const Regex words(
      R"(^(?:Timeout|SEGFAULT|ILLEGAL|INTERRUPT|NUMERICAL|OTHER_FAULT|Bus error|SIG[A-Z]+|(?:Subprocess|Child) \w+|)"
      R"(testTimeoutFailure|test timeout|test abort)$)");
  return words.found_in(status);
}

std::string signature(std::string_view message) {
  static const Regex path(R"((^|[\s'"(=])(?:/[^\s/'"()]+){2,})");
  static const Regex number(
      R"((?i)object <[0-9a-f .-]+>|\b0x[0-9a-f]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|)"
      R"(\b[0-9a-f]{8,}\b|-?\d+(?:[.,]\d+)*(?:e[+-]?\d+)?)");
  // A secret with its digits blanked could not be masked later.
  const std::string text = known_secrets()->mask(message, true);
  // Well short of a message's own limit, which falls elsewhere in the text when a number is longer.
  return shorten(number.replace_all(path.replace_all(text, "\\1<path>"), "N"), message_limit / 2);
}

std::vector<Place> mentioned_places(std::string_view text) {
  static const Regex place(
      R"re((?m)File "([^"\n]+)", line (\d{1,9})|^(/[^:\n]+\.\w+):(\d{1,9})|([^\s:"'()\[\]<>]+\.[A-Za-z]\w*):(\d{1,9}))re");
  static const Regex installed(
      R"(node_modules/|(?:site|dist)-packages/|^/rustc/|^node:|/gems/|^/usr/(?:local/)?(?:lib|include|go)/)");
  std::vector<Place> places;
  for (const auto& match : place.find_all(text)) {
    const std::size_t group = !match[1].empty() ? 1 : !match[3].empty() ? 3 : 5;
    if (installed.found_in(match[group])) continue;
    places.push_back({.file = std::string(match[group]), .line = std::stoi(std::string(match[group + 1]))});
    if (places.size() == 8) break;
  }
  return places;
}

}  // namespace holdfast::testreports

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/profile/sources/change.hpp"
#include "engine/profile/sources/source_file.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::checks::bench::profile;
using holdfast::checks::Language;
using holdfast::checks::language_of;

namespace {

std::string outline(Language language, std::string_view text) {
  const SourceFile file = read_source(language, text);
  std::vector<std::string> found;
  found.reserve(file.definitions.size());
  for (const auto& each : file.definitions)
    found.push_back(fmt::format("{} {}-{}", file.qualified_name(each), each.first_line, each.last_line));
  return join(found, ", ");
}

constexpr std::string_view cpp_source =
    R"source(namespace lib { namespace {
// void commented() {
template <typename T, int N = 3>
static inline __attribute__((hot)) T sum(const T (&items)[N], Options options = {}) noexcept(true) {
  const char* text = R"(}})"; char c = '}'; int big = 1'000;
  if (items[0]) { return [&] { return 1; }(); }
}
}
class EXPORT Table final : public Base<int> {
  Table() : size_{0}, name_("x") {
  }
  bool operator < (const Table& other) const LOCKS(mutex_) { return true; }
  int size_ = make(1);
};
#if FAST
int Table<int>::find(int key) {
#else
int Table<int>::find(long key) {
#endif
  return 0;
}
const auto table = build(1, Options{2});
auto twice = [](int n) { return 2 * n; };
}
)source";

constexpr std::string_view python_source = R"py(import functools
class Table:
    """def nothing(): (
    """
    @functools.lru_cache
    async def find(self,
key):
        def inner():  # (
            return "#("

        return inner()
LIMIT = 3
def main(): pass
)py";

constexpr std::string_view script_source = R"js(const pattern = /[{'"]/
export function parse<T>({ text }: Options): { size: number } {
  if (text) { items.forEach((item) => { use(`}${item}`) }) }
}
class Table extends Base {
  static async find(key) { return 1 }
}
const spell = async (word: string): Promise<void> => {
}
export const twice = (n) =>
  2 * n
bench('name', function () { parse() })
)js";

}  // namespace

TEST_CASE("functions are found by their brackets, whatever stands in comments and strings", "[profile]") {
  CHECK(outline(Language::c, cpp_source) ==
        "lib::sum 4-7, lib::Table::Table 10-11, lib::Table::operator< 12-12, "
        "lib::Table::find 16-17, lib::Table::find 18-21");
  CHECK(outline(Language::python, python_source) == "Table.find.inner 8-9, Table.find 5-11, main 13-13");
  CHECK(outline(Language::javascript, script_source) == "parse 2-4, Table.find 6-6, spell 8-9, twice 10-11");
  CHECK(outline(Language::go,
                "func bodiless(a int)\ntype T struct {\n}\nfunc (t *T[K]) Get(a interface{}) struct{} {\n"
                "\treturn `}`\n}\nvar f = func() {\n}\n") == "T.Get 4-6");
  CHECK(outline(Language::rust,
                "impl<'a, T> Read for Table<'a, T> {\n  pub fn read(&'a self) -> [u8; 4] {\n"
                "    r#\"}\"#; '}'\n  }\n}\n") == "Table::read 2-4");
}

TEST_CASE("a source file reads the same with Windows line ends and a byte order mark", "[profile]") {
  for (const auto& [language, text] :
       {std::pair(Language::c, cpp_source), std::pair(Language::python, python_source),
        std::pair(Language::javascript, script_source)}) {
    const std::string saved = "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n");
    CHECK(outline(language, saved) == outline(language, text));
    CHECK(read_source(language, saved).lines == read_source(language, text).lines);
  }
}

TEST_CASE("a damaged source file gives only lines that it has", "[profile]") {
  Random random(7);
  for (int round = 0; round < 300; ++round) {
    const auto pick = [&] {
      return std::array{cpp_source, python_source, script_source}.at(random.below(3));
    };
    const std::string_view first = pick(), second = pick();
    const std::string text = std::string(first.substr(0, random.below(first.size())))
                                 .append(second.substr(random.below(second.size())));
    const std::string path = std::array{"a.cc", "a.rs", "a.go", "a.ts", "a.py"}.at(random.below(5));
    const SourceFile file = read_source(*language_of(path), text);
    for (const auto& each : file.definitions)
      CHECK((1 <= each.first_line && each.first_line <= each.last_line &&
             each.last_line <= std::ssize(file.lines)));
    CHECK(read_change({{path, text, text}}).edits.empty());
    for (const auto& [id, edit] : read_change({{path, std::string(first), text}}).edits)
      CHECK((1 <= edit.first_line && edit.first_line <= std::ssize(file.lines)));
  }
}

TEST_CASE("only a change to a function's code touches it", "[profile]") {
  const std::string first = "int first() {\n  prepare();\n  return work(1);\n}\n";
  const std::string second = "int second() {\n  tidy_up();\n  return work(2);\n}\n";
  const auto edits_to = [&](const std::string& after) {
    return read_change({{"a.c", first + second, after}}).edits;
  };
  CHECK(edits_to("// note\n" + replace_all(first, "  prepare();", "\n\tprepare();  /* why */") + second)
            .empty());
  CHECK(edits_to(second + first).empty());

  const auto added = edits_to(first + replace_all(second, "tidy_up();", "tidy_up();\n  copy();"));
  REQUIRE(added.size() == 1);
  CHECK(added.at({"a.c", "second"}).added == std::map<int, std::string>{{7, "copy();"}});
  CHECK(edits_to(first + replace_all(second, "  tidy_up();\n", "")).at({"a.c", "second"}).first_line == 6);
}

TEST_CASE("a function is followed through a rename, a move and an extraction", "[profile]") {
  const std::string body = "() {\n  prepare();\n  sort_items();\n  return work(1);\n}\n";
  CHECK(read_change({{"a.c", "int before" + body, "int after" + body}}).renamed.at({"a.c", "before"}) ==
        FunctionId("a.c", "after"));
  CHECK(read_change({{"a.c", "int before" + body, "int other() {\n  return 0;\n}\n"}}).renamed.empty());

  const Change moved = read_change({{"a.c", "int same" + body, ""}, {"b.c", "", "int same" + body}});
  CHECK(moved.renamed.at({"a.c", "same"}) == FunctionId("b.c", "same"));
  CHECK(moved.edits.empty());

  const std::string caller = "int whole() {\n  return part();\n}\n";
  CHECK(read_change({{"a.c", "int whole" + body, "int part" + body + caller}})
            .edits.at({"a.c", "part"})
            .is_extracted);
  CHECK_FALSE(
      read_change({{"a.c", caller, "int part" + body + caller}}).edits.at({"a.c", "part"}).is_extracted);
}

TEST_CASE("a rewording keeps each line's work", "[profile]") {
  const std::vector<std::string> before{"int sum = a + b;", "printf(\"%d\", sum);", "find(\"x\");"};
  CHECK(is_rewording(before, {"int total = b + a;", "printf(\"total %d\", total);", before[2]}));
  CHECK_FALSE(is_rewording(before, {"int sum = a + c;", before[1], before[2]}));
  CHECK_FALSE(is_rewording(before, {before[0], before[1], "find(\"x*\");"}));
  CHECK_FALSE(is_rewording(before, {before[1], before[0], before[2]}));
  CHECK_FALSE(is_rewording(before, {before[0], before[1], "  " + before[2]}));
}

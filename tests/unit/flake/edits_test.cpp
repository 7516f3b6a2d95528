#include "engine/testing/edits/edits.hpp"

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using checks::ChangedFile;
using checks::flake::Edit;

namespace {

checks::flake::SourceSyntax syntax_of(const std::string& runner) {
  return checks::flake::runner_for({.common = {.run = {"tests"}}, .runner = runner}, "/nowhere")->syntax;
}

checks::Language language_for(const std::string& runner) {
  using enum checks::Language;
  const std::map<std::string, checks::Language> languages{{"pytest", python},   {"rspec", python},
                                                          {"cargo", rust},      {"go", go},
                                                          {"jest", javascript}, {"node", javascript}};
  return languages.contains(runner) ? languages.at(runner) : c;
}

/// Each test is "class|name".
std::vector<Edit> edits_to(const std::vector<std::string>& names, const std::string& runner,
                           const std::vector<ChangedFile>& files) {
  std::vector<checks::flake::TestTally> tests;
  tests.reserve(names.size());
  for (const auto& name : names)
    tests.push_back({.name = {replace_all(name, "|", "."), name.substr(name.find('|') + 1)}});
  auto traced = checks::flake::Edits(files, syntax_of(runner)).trace(tests);
  std::vector<Edit> edits;
  edits.reserve(tests.size());
  for (const auto& test : tests) edits.push_back(traced.by_id[test.name.id].edit);
  return edits;
}

std::vector<std::string> declared_in(std::string_view source, const std::string& runner) {
  std::vector<std::string> found;
  for (const auto& test :
       checks::flake::declarations_in(source, Regex(syntax_of(runner).declaration), language_for(runner)))
    found.push_back(fmt::format("{} {}-{}", test.name, test.first_line, test.last_line));
  return found;
}

using Names = std::vector<std::string>;

}  // namespace

TEST_CASE("a declaration reaches from its decorators to the end of its block", "[step]") {
  CHECK(declared_in(
            "@mark(\n  1,\n)\nasync def test_a():\n    x = \"\"\"\ntext\n\"\"\"\n\ndef helper():\n    pass\n",
            "pytest") == Names{"test_a 1-7"});
  CHECK(declared_in("describe('s', () => {\n  it.each([[f(1)]])('it\\'s %d', (n) => {\n    g(')');\n  });\n"
                    "  // it('gone', () => {});\n  test(`b`, () => {});\n});\n",
                    "jest") == Names{"it's %d 2-4", "b 6-6"});
  CHECK(declared_in(
            "TEST_F(Suite,\n       Name)\n{\n  f();\n}\nvoid helper() {}\nTEST_CASE(\"a b\", \"[x]\") {}\n",
            "googletest") == Names{"Name 1-5", "a b 7-7"});
  CHECK(declared_in("#[tokio::test]\n#[should_panic]\nasync fn a() {\n    f();\n}\nfn helper() {}\n",
                    "cargo") == Names{"a 1-5"});
}

TEST_CASE("a test is added, edited, moved or left alone", "[step]") {
  const std::string a = "def test_a():\n    assert f(1)\n", b = "def test_b():\n    assert f(2)\n";
  const Names tests{"test_x|test_a", "test_x|test_b[1]", "test_x|test_b[2]"};
  CHECK(edits_to(tests, "pytest", {{"test_x.py", a, a + b}}) ==
        std::vector{Edit::none, Edit::added, Edit::added});
  CHECK(edits_to(tests, "pytest", {{"test_x.py", a + b, replace_all(a, "1", "3") + b}}) ==
        std::vector{Edit::edited, Edit::none, Edit::none});
  CHECK(edits_to(tests, "pytest", {{"test_x.py", b, a + b}, {"test_y.py", a, ""}}) ==
        std::vector{Edit::moved, Edit::none, Edit::none});
}

TEST_CASE("a namesake elsewhere is not taken for the new test", "[step]") {
  const std::string test = "    def test_get(self):\n        assert f()\n";
  const std::string before = "class TestOld:\n" + test;
  CHECK(edits_to({"test_x.TestOld|test_get", "test_x.TestNew|test_get", "test_y.TestOther|test_get"},
                 "pytest", {{"test_x.py", before, before + "class TestNew:\n" + test}}) ==
        std::vector{Edit::none, Edit::added, Edit::none});
}

TEST_CASE("a new row in a table of cases may be a new test", "[step]") {
  const std::string test = "@parametrize('x', ROWS)\ndef test_a(x):\n    assert x\n";
  CHECK(edits_to({"test_x|test_a[gzip]", "test_x|test_a[zstd]"}, "pytest",
                 {{"test_x.py", "ROWS = ['gzip']\n" + test, "ROWS = ['gzip', 'zstd']\n" + test}}) ==
        std::vector{Edit::none, Edit::possibly});
}

TEST_CASE("so may a subclass, and a row with several values", "[step]") {
  const std::string before = "ROWS = [(1, 2)]\nclass TestA:\n    def test_a(self, x, y):\n        assert x\n";
  CHECK(edits_to({"test_x.TestA|test_a[1-2]", "test_x.TestA|test_a[5-6]", "test_x.TestB|test_a[1-2]",
                  "test_y.TestB|test_b"},
                 "pytest",
                 {{"test_x.py", before,
                   replace_all(before, "2)]", "2), (5, 6)]") + "class TestB(TestA):\n    ok = False\n"}}) ==
        std::vector{Edit::none, Edit::possibly, Edit::possibly, Edit::none});
}

TEST_CASE("the text in a string is no layout, though its quotes are", "[step]") {
  const auto edit_with = [](const std::string& text) {
    const std::string before = "def test_a():\n    assert f('a b')\n";
    return edits_to({"test_x|test_a"}, "pytest", {{"test_x.py", before, replace_all(before, "'a b'", text)}})
        .at(0);
  };
  CHECK(edit_with("'a, b'") == Edit::edited);
  CHECK(edit_with("\"a b\"") == Edit::none);
}

TEST_CASE("layout, comments and line endings are no edit, and any other change is", "[step]") {
  Random random(5);
  for (int round = 0; round < 100; ++round) {
    const std::size_t count = 1 + random.below(6), edited = random.below(count + 1);
    const auto source = [&](std::size_t changed) {
      std::string text = random.below(2) == 0 ? "" : "\xEF\xBB\xBF";
      const std::string indent(1 + random.below(4), random.below(2) == 0 ? ' ' : '\t');
      for (std::size_t test = 0; test < count; ++test) {
        text += fmt::format("func Test{}(t *testing.T) {{\n{}{}check({},{}{})\n}}\n{}", test,
                            random.below(2) == 0 ? "" : indent + "// why (\n", indent, test,
                            std::string(random.below(2), ' '), test == changed ? 1 : 0,
                            std::string(random.below(3), '\n'));
      }
      return random.below(2) == 0 ? text : replace_all(text, "\n", "\r\n");
    };
    Names tests;
    std::vector<Edit> expected;
    for (std::size_t test = 0; test < count; ++test) {
      tests.push_back(fmt::format("p|Test{}", test));
      expected.push_back(test == edited ? Edit::edited : Edit::none);
    }
    REQUIRE(edits_to(tests, "go", {{"p_test.go", source(count), source(edited)}}) == expected);
  }
}

TEST_CASE("any text gives declarations that lie within it", "[step]") {
  const Names pieces{"\n",   "\n",         "\r\n",      "  ",   "it('a', ",   "def test_a(", "#[test]",
                     "fn a", "TEST(A, B)", "@Test ",    "(",    ")",          "{",           R"(""")",
                     "//",   "void a()",   "it 'a' do", "\xff", "func TestA("};
  Random random(9);
  for (const char* runner : {"pytest", "jest", "cargo", "googletest", "go", "rspec", "surefire"}) {
    const Regex start(syntax_of(runner).declaration);
    for (int round = 0; round < 200; ++round) {
      std::string text;
      for (std::size_t left = random.below(30); left > 0; --left) text += pieces[random.below(pieces.size())];
      for (const auto& test : checks::flake::declarations_in(text, start, language_for(runner))) {
        REQUIRE(test.first_line >= 1);
        REQUIRE(test.first_line <= test.last_line);
        REQUIRE(test.last_line <= std::ssize(split_lines(text)));
      }
    }
  }
}

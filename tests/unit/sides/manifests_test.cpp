#include "engine/sides/environments/manifests.hpp"

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

namespace holdfast::sides {
namespace {

/// Each has @ for one digit of the version of left-pad.
const std::vector<std::pair<std::string, std::string>> manifests{
    {"requirements.txt",
     "# left-pad==9\n-r more.txt\nsix\nLeft_Pad[fast] ==@.0 ; python_version > '3'  # why\n"},
    {"requirements/dev.txt", "left.pad==@.0 \\\n    --hash=sha256:00\n"},
    {"a/pyproject.toml",
     "[project]\nkeywords = [\"k@\"]\ndependencies = [\n  \"six\",  # [x]\n  \"left-pad[a]==@.0\",\n]\n"},
    {"pyproject.toml", "[dependency-groups]\ntest = ['left-pad==@.0']\n[tool.lint]\nselect = [\"E@\"]\n"},
    {"pyproject.toml",
     "[tool.poetry]\nversion = \"@\"\n[tool.poetry.group.dev.dependencies]\nleft-pad = \"@.0\"\n"},
    {"setup.py", "setup(version='@',\n      install_requires=['left-pad==@.0'])\n"},
    {"setup.cfg", "[metadata]\nversion = @\n[options]\ninstall_requires =\n    left-pad==@.0\n"},
    {"uv.lock", "version = @\n[[package]]\nname = \"left-pad\"\nversion = \"@.0\"\n"},
    {"package.json", R"({"version": "@", "devDependencies": {"left-pad": "@.0"}})"},
    {"package-lock.json",
     R"({"packages": {"": {"version": "@"}, "node_modules/a/node_modules/left-pad": {"version": "@.0"}}})"},
    {"yarn.lock", "\"left-pad%^1\", left-pad%1.x:\n  version \"@.0\"\n"},
    {"pnpm-lock.yaml", "packages:\n\n  left-pad%@.0:\n    resolution: {}\n"},
    {"Cargo.toml", "[package]\nversion = \"@\"\n[dev-dependencies]\nleft-pad = \"@.0\"\n"},
    {"Cargo.toml", "[dependencies.left-pad]\nversion = \"@.0\"\n[features]\nx = \"@\"\n"},
    {"Cargo.lock", "[[package]]\nname = \"left-pad\"\nversion = \"@.0\"\nsource = \"registry+x\"\n"},
    {"Gemfile.lock", "GEM\n  specs:\n    left-pad (@.0)\n      other (~> @)\n"},
    {"pom.xml", "<dependency><artifactId>left-pad</artifactId>\n  <version>@.0</version></dependency>"},
    {"build.gradle.kts", "implementation(\"org.example:left-pad:@.0\")"}};

std::string moves(const std::string& path, const std::string& before, const std::string& after) {
  std::vector<std::string> moved;
  for (const auto& manifest : changed_manifests({{path, before, after}})) {
    for (const auto& package : manifest.packages) moved.push_back(describe(package));
  }
  return join(moved, "; ");
}

TEST_CASE("each kind of manifest names the package that moved, and nothing else", "[sides]") {
  for (const auto& [path, text] : manifests) {
    INFO(path << ": " << text);
    const auto at = [&text = text](const char* digit) {
      return replace_all(replace_all(text, "@", digit), "%", "@");
    };
    CHECK(moves(path, at("1"), at("2")) == "left-pad 1.0 to 2.0");
    CHECK(moves(path, at("1"), "\xEF\xBB\xBF" + replace_all(at("1"), "\n", "\r\n")).empty());
  }
  CHECK(moves("go.mod", "go 1.21\nrequire (\n\ta.org/b v1.0.0 // indirect\n)\n",
              "go 1.22\nrequire a.org/b v1.1.0\n") == "a.org/b v1.0.0 to v1.1.0");
  CHECK(moves("requirements.txt", "a\nb\n", "b>=2\nc==1\n") == "a removed; b any to >=2; c 1 added");
  CHECK(moves("node_modules/a/package.json", "{}", R"({"dependencies": {"b": "1"}})").empty());
}

TEST_CASE("a damaged manifest is read without an error, and never differs from itself", "[sides]") {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    auto [path, text] = manifests.at(static_cast<std::size_t>(round) % manifests.size());
    const auto place = [&text = text, &random] {
      return static_cast<std::size_t>(random.uniform() * static_cast<double>(text.size()));
    };
    for (int cut = 0; cut < 3; ++cut) text.replace(place(), 2, text.substr(place(), 3));
    REQUIRE(moves(path, text, text).empty());
  }
}

}  // namespace
}  // namespace holdfast::sides

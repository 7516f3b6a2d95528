#include "engine/bench/harnesses/node_helper.hpp"

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

constexpr std::string_view node_bench =
#include <quoted/holdfast_node_bench.cjs.inc>
    ;

}  // namespace

std::string node_helper_options(Build& build, std::string_view package) {
  auto file = build.scratch() / "holdfast_node_bench.cjs";
  store::write_file(file, node_bench);
  if (!package.empty()) {
    // Only a module can make the script wait. A launcher's own process finds no such package.
    store::write_file(
        file.replace_extension("mjs"),
        fmt::format("import adapt from './holdfast_node_bench.cjs';\nawait adapt('{}').catch(() => {{}});\n",
                    package));
  }
  return fmt::format("{} --{} \"{}\"", build.variable("NODE_OPTIONS"), package.empty() ? "require" : "import",
                     backslashed(file.string(), R"(\")"));
}

std::vector<Words> listed_by_node_helper(const std::filesystem::path& file) {
  std::vector<Words> names;
  if (!std::filesystem::exists(file)) return names;
  for (const auto& line : distinct_lines(store::read_file(file, 64 << 20)))
    names.push_back(parse_json(line)->get<Words>());
  return names;
}

}  // namespace holdfast::checks::bench

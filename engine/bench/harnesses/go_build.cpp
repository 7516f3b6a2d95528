#include "engine/bench/harnesses/go_build.hpp"

#include <array>
#include <span>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view go_clock =
#include <quoted/holdfast_clock.go.inc>
    ;

/// Each is one line of testing/benchmark.go from Go 1.13 on, with what it becomes. None adds a line.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> clock_edits{
    {{"\ntype B struct {\n", "\ntype B struct { holdfast holdfastClock\n"},
     {"\t\tb.timerOn = true\n", "\t\tb.timerOn = true; b.holdfast.start()\n"},
     {"\nfunc (b *B) StopTimer() {\n", "\nfunc (b *B) StopTimer() { if b.timerOn { b.holdfast.stop() }\n"},
     {"\tb.duration = 0\n", "\tb.duration = 0; b.holdfast.reset()\n"},
     {"\tb.result = BenchmarkResult{b.N,",
      "\tb.holdfast.report(b.name, b.N); b.result = BenchmarkResult{b.N,"}}};

}  // namespace

std::string go_clock_overlay(const std::string& go, Build& build, int padding) {
  const fs::path package = fs::path(trim(build.run({.argv = {go, "env", "GOROOT"}}).out)) / "src/testing";
  if (std::error_code ignored; !package.is_absolute() || !fs::exists(package / "benchmark.go", ignored))
    return "";
  std::string source = store::read_file(package / "benchmark.go", 1 << 20);
  for (const auto& [line, edited] : clock_edits) {
    if (!contains(source, line) || source.find(line) != source.rfind(line)) return "";
    source = replace_all(source, line, edited);
  }
  std::string clock(go_clock);
  if (padding > 0) {
    clock +=
        fmt::format("\nvar holdfastPadding []func()\n\nfunc init() {{ holdfastPadding = []func(){{{}}} }}\n",
                    join(Words(static_cast<std::size_t>(padding), "func() {}"), ", "));
  }
  const auto write = [&](std::string_view name, std::string_view text) {
    const fs::path file = build.scratch() / fmt::format("{}-{}", padding, name);
    store::write_file(file, text);
    return file.native();
  };
  const Json replacements{{(package / "benchmark.go").native(), write("benchmark.go", source)},
                          {(package / "holdfast_clock.go").native(), write("holdfast_clock.go", clock)}};
  return "-overlay=" + write("overlay.json", dump_json({{"Replace", replacements}}, -1));
}

GoSources go_sources(Words list, const Words& packages, Build& build) {
  // C code may include anything, so it gives an empty name.
  list.insert(
      list.end(),
      {"-deps", "-test", "-f",
       "{{if not .Standard}}{{.ImportPath}}\t{{.Dir}}\t{{join .Deps \"|\"}}"
       "{{range .GoFiles}}\t{{.}}{{end}}{{range .SFiles}}\t{{.}}{{end}}{{range .HFiles}}\t{{.}}{{end}}"
       "{{range .SysoFiles}}\t{{.}}{{end}}{{range .EmbedFiles}}\t{{.}}{{end}}"
       "{{if .CgoFiles}}\t{{end}}{{end}}"});
  list.insert(list.end(), packages.begin(), packages.end());
  const std::string listed = build.run({.argv = list}).out;
  std::map<std::string_view, std::vector<fs::path>> files;
  GoSources sources;
  // A package comes after all that it depends on.
  for (const auto line : split_lines(listed)) {
    const auto fields = split(line, '\t');
    if (fields.size() < 3) continue;
    const fs::path folder = fields[1];
    for (const auto name : std::span(fields).subspan(3))
      files[fields[0]].push_back(name.empty() ? fs::path() : (folder / name).lexically_normal());
    if (!fields[0].ends_with(".test")) continue;
    auto& own = sources["./" + folder.lexically_proximate(build.cwd()).native()];
    for (const auto package : split(fields[2], '|'))
      own.insert(own.end(), files[package].begin(), files[package].end());
  }
  return sources;
}

}  // namespace holdfast::checks::bench

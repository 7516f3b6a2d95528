// Valgrind's callgrind, which counts every instruction and call. Its format is in Valgrind's manual.
#include <charconv>

#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench::profile {
namespace {

class CallgrindReader {
 public:
  explicit CallgrindReader(const std::filesystem::path& top) : top_(top) {}

  CallGraph read(std::string_view text) && {
    if (!contains(text, "\nevents: Ir")) throw Error("callgrind wrote no profile");
    for (const auto line : split_lines(text)) {
      if (line.empty()) continue;
      const auto sign = line.find('=');
      if (contains("0123456789+-*", line.substr(0, 1))) {
        read_cost(line);
      } else if (sign != std::string_view::npos) {
        read_position(line.substr(0, sign), line.substr(sign + 1));
      }
    }
    return std::move(graph_);
  }

 private:
  using Names = std::map<std::string_view, std::string_view>;

  static long long number_in(std::string_view text) {
    long long number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
  }

  /// "(7) name" defines a number that "(7)" then stands for.
  static std::string_view expanded(std::string_view name, Names& names) {
    const auto end = name.find(')');
    if (!name.starts_with('(') || end == std::string_view::npos) return name;
    auto& known = names[name.substr(0, end)];
    return end + 2 < name.size() ? known = name.substr(end + 2) : known;
  }

  std::size_t function_named(std::string_view object, std::string_view symbol) {
    const auto [place, is_new] = places_.try_emplace({object, symbol}, graph_.functions.size());
    if (is_new)
      graph_.functions.push_back(
          {{.name = symbol_name(symbol), .in_library = is_foreign_object(object, top_)}});
    return place->second;
  }

  void read_position(std::string_view key, std::string_view value) {
    if (key == "ob") object_ = expanded(value, objects_);
    if (key == "cob") callee_object_ = expanded(value, objects_);
    if (key == "fl" || key == "fi" || key == "fe") file_ = expanded(value, files_);
    if (key == "cfi" || key == "cfl") expanded(value, files_);
    if (key == "fn") function_ = function_named(object_, expanded(value, symbols_));
    if (key == "cfn")
      callee_ =
          function_named(std::exchange(callee_object_, {}).value_or(object_), expanded(value, symbols_));
    if (key == "calls") calls_ = static_cast<double>(number_in(value));
  }

  /// The line is absolute, or relative to the last. After `calls=`, the cost is that of the calls.
  void read_cost(std::string_view text) {
    const auto blank = std::min(text.find(' '), text.size() - 1);
    const auto step = static_cast<unsigned>(number_in(text.substr(text[0] == '+' ? 1 : 0)));
    line_ = contains("+-*", text.substr(0, 1)) ? line_ + step : step;
    if (std::max(function_, callee_) >= graph_.functions.size())
      throw Error("callgrind's profile is damaged");
    Frame frame = graph_.functions[function_].entry;
    if (file_ != "???" && !frame.in_library)
      std::tie(frame.file, frame.line) = std::pair(file_, static_cast<int>(line_));
    const auto cost = static_cast<double>(number_in(text.substr(blank + 1)));
    auto& own = graph_.functions[function_].own_costs;
    if (const auto calls = std::exchange(calls_, std::nullopt)) {
      graph_.functions[callee_].callers.push_back({function_, std::move(frame), cost, *calls});
    } else if (!own.empty() && own.back().first.line == frame.line && own.back().first.file == frame.file) {
      own.back().second += cost;
    } else {
      own.emplace_back(std::move(frame), cost);
    }
  }

  const std::filesystem::path& top_;
  Names objects_, files_, symbols_;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places_;
  std::string_view object_, file_;
  std::optional<std::string_view> callee_object_;
  std::size_t function_ = 0, callee_ = 0;
  unsigned line_ = 0;
  std::optional<double> calls_;
  CallGraph graph_;
};

Recording record_with_callgrind(const Take& take) {
  const auto& loop = take.run.loop;
  Invocation invocation = take.run.invocation;
  Words start{"valgrind",
              "--command-line-only=yes",  // a .valgrindrc may hold options that only Memcheck takes
              "-q",
              "--tool=callgrind",
              "--trace-children=yes",
              "--vgdb=no",
              "--callgrind-out-file=" + replace_all(take.folder.string(), "%", "%%") + "/callgrind.out.%p"};
  if (loop) start.insert(start.end(), {"--zero-before=" + loop->start, "--dump-before=" + loop->end});
  invocation.argv.insert(invocation.argv.begin(), start.begin(), start.end());
  take.build.run(invocation);

  Recording recording{.clock = Clock::instructions, .has_running_lines = true, .has_symbols_only = true};
  auto files = files_in(take.folder, "callgrind.out.");
  if (files.empty()) throw Error("callgrind wrote no profile");
  // Each run of the loop leaves a numbered dump, and the last is the one that the harness reports.
  for (const auto& whole : std::vector(files)) {
    for (int dump = 1; loop && std::filesystem::exists(whole.string() + "." + std::to_string(dump)); ++dump) {
      files = {whole.string() + "." + std::to_string(dump)};
      recording.iterations = loop->iterations();
    }
  }
  for (const auto& file : files) {
    // A process that was killed leaves an empty one.
    if (!std::filesystem::is_empty(file))
      read_callgrind(store::read_file(file, largest_profile), take.top, recording);
  }
  recording.raw = files.front();
  // The calls that were under way before the loop count as none, and callgrind_annotate takes those for a
  // function's own cost.
  store::write_file(recording.raw, replace_all(store::read_file(recording.raw, largest_profile), "\ncalls=0 ",
                                               "\ncalls=1 "));
  return recording;
}

}  // namespace

void read_callgrind(std::string_view text, const std::filesystem::path& top, Recording& recording) {
  unfold(CallgrindReader(top).read(text), recording);
}

Profiler callgrind_profiler() {
  return {"callgrind", Runtime::native, "valgrind", "valgrind", Seconds(0.3), 50, record_with_callgrind};
}

}  // namespace holdfast::checks::bench::profile

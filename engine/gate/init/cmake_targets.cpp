#include "engine/gate/init/cmake_targets.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init::cmake {
namespace {

using Block = std::span<const Command>;

/// Every branch is walked, so a recursion that a condition would end has to be ended by these.
constexpr int deepest_nesting = 60;
constexpr int most_steps = 200'000;

struct Function {
  Arguments parameters{};
  std::vector<Command> body{};
  bool is_macro = false;
};

/// Where the block that `block` starts with ends or, for an `if`, goes on with another branch.
std::size_t end_of_block(Block block) {
  static const Regex opens("^(if|foreach|while|function|macro)$");
  static const Regex closes("^end(if|foreach|while|function|macro)$");
  int depth = 0;
  for (std::size_t i = 1; i < block.size(); ++i) {
    const std::string& name = block[i].name;
    if (depth == 0 && (closes.found_in(name) || name == "else" || name == "elseif")) return i;
    depth += opens.found_in(name) ? 1 : closes.found_in(name) ? -1 : 0;
  }
  return block.size();
}

Arguments after(const Arguments& arguments, std::size_t count) {
  return {arguments.begin() + static_cast<std::ptrdiff_t>(std::min(count, arguments.size())),
          arguments.end()};
}

class Reader {
 public:
  explicit Reader(const Sources& sources) : sources_(sources) {}

  Targets read(const std::string& folder) {
    const std::string top = inside(source_top, folder);
    variables_ = {{"CMAKE_SOURCE_DIR", top},       {"CMAKE_BINARY_DIR", binary_top},
                  {"CMAKE_BUILD_TYPE", "Release"}, {"CMAKE_INSTALL_BINDIR", "bin"},
                  {"PROJECT_IS_TOP_LEVEL", "ON"},  {"UNIX", "ON"}};
    enter(top, binary_top, {});
    return std::move(targets_);
  }

 private:
  std::string absolute(std::string_view path) { return inside(variables_["CMAKE_CURRENT_SOURCE_DIR"], path); }
  std::string in_project(std::string_view path) {
    const std::string whole = absolute(path);
    return whole.starts_with(source_top + "/") ? whole.substr(source_top.size() + 1) : "";
  }

  void enter(const std::string& source, const std::string& binary, const Guard& guard) {
    const Variables outer = variables_;
    variables_["CMAKE_CURRENT_SOURCE_DIR"] = source;
    variables_["CMAKE_CURRENT_BINARY_DIR"] = binary;
    include(in_project("CMakeLists.txt"), guard);
    variables_ = outer;
  }

  void include(const std::string& path, const Guard& guard) {
    if (!sources_.has(path)) return;
    targets_.scripts.insert(path);
    const auto outer =
        std::exchange(variables_["CMAKE_CURRENT_LIST_DIR"], inside(source_top, folder_of(path)));
    walk(parse(sources_.text(path)), guard);
    variables_["CMAKE_CURRENT_LIST_DIR"] = outer;
  }

  void walk(Block block, Guard guard) {
    ++depth_;
    while (!block.empty() && guard.possible && depth_ < deepest_nesting && ++steps_ < most_steps) {
      const std::string& name = block[0].name;
      const Arguments arguments = expand(block[0].words, variables_);
      std::size_t last = 0;
      if (name == "if") {
        last = walk_branches(block, guard);
      } else if (name == "foreach" || name == "function" || name == "macro") {
        last = end_of_block(block);
        const Block body = block.subspan(1, last - 1);
        if (name == "foreach") {
          loop(arguments, body, guard);
        } else if (!arguments.empty()) {
          functions_[lower(arguments[0])] = {
              after(arguments, 1), {body.begin(), body.end()}, name == "macro"};
        }
      } else if (const auto function = functions_.find(name); function != functions_.end()) {
        call(Function(function->second), arguments, guard);  // a copy, since it may define itself anew
      } else if (!arguments.empty()) {
        assign(name, arguments);
        declare(name, arguments, guard);
      }
      block = block.subspan(std::min(last + 1, block.size()));
    }
    --depth_;
  }

  /// Returns where the `endif` is. A branch that returns narrows `guard` for all that follows.
  std::size_t walk_branches(Block block, Guard& guard) {
    Guard not_yet_taken = guard;
    std::size_t at = 0;
    do {
      const Block body = block.subspan(at + 1, end_of_block(block.subspan(at)) - 1);
      const Arguments condition =
          block[at].name == "else" ? Arguments{"ON"} : expand(block[at].words, variables_);
      Guard taken = not_yet_taken;
      taken.add(guard_for(condition, true, options_));
      const Guard passed = guard_for(condition, false, options_);
      walk(body, taken);
      if (at == 0 && !body.empty() && body.back().name == "return") guard.add(passed);
      not_yet_taken.add(passed);
      at += body.size() + 1;
    } while (at < block.size() && block[at].name.starts_with("else"));
    return at;
  }

  void loop(const Arguments& arguments, Block body, const Guard& guard) {
    bool names_lists = false;
    for (const auto& argument : after(arguments, 1)) {
      if (argument == "IN" || argument == "LISTS" || argument == "ITEMS") {
        names_lists = argument == "LISTS";
        continue;
      }
      for (const auto& item :
           names_lists ? expand({{"${" + argument + "}"}}, variables_) : Arguments{argument}) {
        variables_[arguments[0]] = item;
        walk(body, guard);
      }
    }
  }

  void call(const Function& function, const Arguments& arguments, const Guard& guard) {
    const Variables outer = variables_;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      variables_[fmt::format("ARGV{}", i)] = arguments[i];
      if (i < function.parameters.size()) variables_[function.parameters[i]] = arguments[i];
    }
    variables_["ARGV"] = join(arguments, ";");
    variables_["ARGN"] = join(after(arguments, function.parameters.size()), ";");
    walk(function.body, guard);
    if (!function.is_macro) variables_ = outer;
  }

  /// The commands that set variables and options.
  void assign(const std::string& name, const Arguments& arguments) {
    const std::string& first = arguments[0];
    const std::size_t count = arguments.size();
    if (name == "set") {
      const auto cache = std::find(arguments.begin() + 1, arguments.end(), "CACHE");
      variables_[first] = join({arguments.begin() + 1, cache}, ";");
      if (count > 3 && arguments[2] == "CACHE" && arguments[3] == "BOOL")
        options_[first] = is_on(arguments[1]);
    } else if (name == "option" || name == "cmake_dependent_option") {
      options_.try_emplace(first, count > 2 && is_on(arguments[2]));
      variables_[first] = first;  // so that if(${NAME}) reads as if(NAME)
    } else if (name == "project") {
      variables_["PROJECT_NAME"] = first;
      variables_.try_emplace("CMAKE_PROJECT_NAME", first);
      for (const std::string folder : {"_SOURCE_DIR", "_BINARY_DIR"})
        variables_["PROJECT" + folder] = variables_[first + folder] = variables_["CMAKE_CURRENT" + folder];
    } else if (name == "list" && first == "APPEND" && count > 2) {
      variables_[arguments[1]] += ";" + join(after(arguments, 2), ";");
    } else if (name == "file" && first.starts_with("GLOB") && count > 2) {
      variables_[arguments[1]] = join(glob(after(arguments, 2), first == "GLOB_RECURSE"), ";");
    } else if (name == "aux_source_directory" && count > 1) {
      variables_[arguments[1]] = join(glob({first + "/*.c*"}, false), ";");
    } else if (name == "string" && first == "REPLACE" && count > 4 && !arguments[1].empty()) {
      variables_[arguments[3]] = replace_all(arguments[4], arguments[1], arguments[2]);
    } else if (name == "get_filename_component" && count > 2 && arguments[2].starts_with("NAME")) {
      const std::string file = name_of(arguments[1]);
      variables_[first] = file.substr(0, arguments[2] == "NAME"      ? file.size()
                                         : arguments[2] == "NAME_WE" ? file.find('.')
                                                                     : file.rfind('.'));
    }
  }

  Arguments glob(const Arguments& patterns, bool recursive) {
    const auto relative = std::ranges::find(patterns, "RELATIVE");
    const bool is_relative = patterns.end() - relative > 1;
    Arguments found;
    for (const auto& pattern : is_relative ? Arguments(relative + 2, patterns.end()) : patterns) {
      const std::string path = in_project(pattern);
      const std::string wanted = recursive ? inside(folder_of(path), "**/" + name_of(path)) : path;
      for (const auto& file : sources_.paths()) {
        if (path.empty() || !path_match(wanted, file)) continue;
        const std::filesystem::path whole = inside(source_top, file);
        found.push_back(is_relative ? whole.lexically_relative(absolute(relative[1])) : whole);
      }
    }
    return found;
  }

  /// The commands that read more files, and those that add targets.
  void declare(const std::string& name, const Arguments& arguments, const Guard& guard) {
    const std::string& first = arguments[0];
    const Arguments rest = after(arguments, 1);
    const std::string binary = variables_["CMAKE_CURRENT_BINARY_DIR"];
    if (name == "add_subdirectory") {
      const std::string source = absolute(first);
      const std::string own = !rest.empty() && rest[0] != "EXCLUDE_FROM_ALL" && rest[0] != "SYSTEM"
                                  ? rest[0]
                                  : std::filesystem::path(source).lexically_relative(absolute(".")).string();
      enter(source, inside(binary, own), guard);
    } else if (name == "include") {
      if (first == "CTest") options_.try_emplace("BUILD_TESTING", true);
      const auto modules = sources_.named(first + ".cmake");
      include(modules.empty() ? in_project(first) : modules[0], guard);
    } else if (name == "add_executable" || name == "add_library") {
      targets_.by_name.try_emplace(first, Target{.executable = name == "add_executable",
                                                 .guard = guard,
                                                 .folder = inside(binary, output_folder()),
                                                 .file = first});
    }
    if (name == "set_property" && first == "TARGET" && !rest.empty()) {
      describe("set_target_properties", rest[0], after(rest, 1));
    } else {
      describe(name, first, rest);
    }
  }

  void describe(const std::string& name, const std::string& target_name, const Arguments& rest) {
    const auto known = targets_.by_name.find(target_name);
    if (known == targets_.by_name.end()) return;
    Target& target = known->second;
    if (name == "target_link_libraries") target.links.insert(target.links.end(), rest.begin(), rest.end());
    if (name == "add_executable" || name == "add_library" || name == "target_sources") {
      for (const auto& source : rest) {
        if (const auto path = in_project(source); sources_.has(path)) target.sources.push_back(path);
      }
    }
    for (std::size_t i = 1; name == "set_target_properties" && i < rest.size(); ++i) {
      if (rest[i - 1] == "OUTPUT_NAME" || rest[i - 1] == "RUNTIME_OUTPUT_NAME") target.file = rest[i];
      if (rest[i - 1] == "RUNTIME_OUTPUT_DIRECTORY" || rest[i - 1] == "RUNTIME_OUTPUT_DIRECTORY_RELEASE")
        target.folder = inside(variables_["CMAKE_CURRENT_BINARY_DIR"], rest[i]);
    }
  }

  std::string output_folder() {
    for (const char* name : {"CMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE", "CMAKE_RUNTIME_OUTPUT_DIRECTORY",
                             "EXECUTABLE_OUTPUT_PATH"}) {
      if (variables_.contains(name)) return variables_[name];
    }
    return ".";
  }

  const Sources& sources_;
  Targets targets_;
  Variables variables_;
  Switches options_;
  std::map<std::string, Function> functions_;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace

Targets read_targets(const Sources& sources, const std::string& folder) {
  return Reader(sources).read(folder);
}

}  // namespace holdfast::gate::init::cmake

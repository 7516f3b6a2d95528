#include "engine/init/cmake_project.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate::init {
namespace {

Json reply_in(const std::filesystem::path& file) { return *parse_json(store::read_file(file, 256 << 20)); }

CMakeProgram program_of(const Json& target) {
  CMakeProgram program{target.at("name"), target.at("artifacts").at(0).at("path")};
  for (const auto& source : target.at("sources")) program.sources.push_back(source.at("path"));
  for (const auto& fragment : target.value("/link/commandFragments"_json_pointer, Json::array()))
    program.libraries += fragment.at("fragment").get<std::string>() + "\n";
  return program;
}

CMakeModel model_in(const std::filesystem::path& replies) {
  // Of several, the one with the greatest name is current.
  const Json index = reply_in(std::ranges::max(store::glob_files(replies, "index-*.json"))).at("reply");
  const auto object = [&](const Json& reference) {
    return reply_in(replies / reference.at("jsonFile").get<std::string>());
  };
  const Json cache = object(index.at("cache-v2")), codemodel = object(index.at("codemodel-v2"));
  CMakeModel model;
  for (const auto& entry : cache.at("entries")) {
    if (entry.at("type") == "BOOL" &&
        is_any(lower(entry.at("value").get<std::string>()), "off", "false", "no", "0", ""))
      model.off.insert(entry.at("name").get<std::string>());
  }
  for (const auto& reference : codemodel.at("configurations").at(0).at("targets")) {
    if (const Json target = object(reference); target.at("type") == "EXECUTABLE")
      model.programs.push_back(program_of(target));
  }
  return model;
}

}  // namespace

Result<CMakeModel> configure_cmake(const std::string& folder, const Switches& switches) try {
  // A project keeps its build folder, so that its compilers are tried only once.
  const auto build = process::scratch_folder() / ("cmake-" + digest::sha256(folder)),
             api = build / ".cmake/api/v1";
  for (const char* query : {"cache-v2", "codemodel-v2"}) store::write_file(api / "query" / query, "");
  std::vector<std::string> argv{"cmake", "-S", "./" + folder, "-B", build, "-DCMAKE_BUILD_TYPE=Release"};
  static std::map<std::string, Switches> switched;
  for (const auto& option : std::exchange(switched[folder], switches)) argv.push_back("-U" + option);
  for (const auto& option : switches) argv.push_back("-D" + option + "=ON");
  process::SystemRunner runner;
  const auto ran = process::capture(runner, {.argv = argv, .timeout = Seconds(600)});
  if (ran.outcome.succeeded()) return model_in(api / "reply");
  static const Regex error(R"(CMake Error.*\n\s*(.*))");
  const auto match = error.find(ran.err);
  return Failure{match.empty() ? ran.outcome.describe() : std::string(match[1])};
} catch (const Json::exception&) {
  return Failure{"its reply is not in a known form"};
}

}  // namespace holdfast::gate::init

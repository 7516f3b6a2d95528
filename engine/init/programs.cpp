#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/init/suites.hpp"
#include "engine/process/system.hpp"

namespace holdfast::gate::init {

std::string missing_program(const Suite& suite) {
  std::vector<std::string> lines = suite.setup;
  lines.push_back(suite.run == process::shell(suite.run.back()) ? suite.run.back() : suite.run.front());
  for (const auto& line : lines) {
    std::string program = line.substr(0, line.find(' '));
    // One with a path is the project's own, or is made by an earlier line.
    if (!contains(program, "/") && program != "echo" && !process::find_program(program)) return program;
  }
  return "";
}

std::string needs_program(const std::string& check, const std::string& program) {
  return fmt::format("{} is not installed here, so the check `{}` is only written as a comment", program,
                     check);
}

}  // namespace holdfast::gate::init

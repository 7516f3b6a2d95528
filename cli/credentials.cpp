#include "cli/credentials.hpp"

#include <map>

#include <fmt/format.h>

#include "engine/process/system.hpp"

namespace holdfast::cli {
namespace {

const std::string& taken_from_environment(const std::string& name) {
  static std::map<std::string, std::string> taken;
  if (auto value = process::take_environment_value(name)) taken[name] = std::move(*value);
  return taken[name];
}

}  // namespace

void hide_credentials() {
  for (const char* name : {signing_variable, comment_token_variable}) taken_from_environment(name);
}

const std::string& take_credential(const std::string& name) {
  const std::string& value = taken_from_environment(name);
  if (value.empty()) throw Error(fmt::format("the variable {} is not set", name));
  return value;
}

}  // namespace holdfast::cli

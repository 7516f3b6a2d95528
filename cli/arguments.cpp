#include <fmt/format.h>

#include <holdfast/base/integer.hpp>
#include <holdfast/numbers/units.hpp>

#include "cli/command.hpp"

namespace holdfast::cli {
namespace {

template <typename T>
T value_of_option(const std::string& name, Result<T> parsed) {
  if (!parsed) throw Error(fmt::format("--{}: {}", name, parsed.error()));
  return std::move(*parsed);
}

}  // namespace

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return options.at(name).back();
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>{};
}

std::optional<int> Arguments::integer(const std::string& name, int least, int most) const {
  if (!has(name)) return std::nullopt;
  return value_of_option(name, parse_integer(*text(name), least, most));
}

std::optional<Seconds> Arguments::duration(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return value_of_option(name, numbers::parse_duration(*text(name)));
}

std::optional<double> Arguments::fraction(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return value_of_option(name, numbers::parse_fraction(*text(name)));
}

std::vector<Regex> Arguments::regexes(const std::string& name) const {
  std::vector<Regex> patterns;
  for (const auto& pattern : texts(name)) patterns.push_back(value_of_option(name, Regex::compile(pattern)));
  return patterns;
}

}  // namespace holdfast::cli

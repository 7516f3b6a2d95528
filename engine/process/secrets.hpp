#pragma once
// Which variables are secrets, and the forms in which their values turn up.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/secrets.hpp"

namespace holdfast::process {

/// The value and, since a key that is printed often gets other line ends or an indent, its longer lines.
std::vector<std::string> value_and_lines(std::string_view value, std::size_t shortest_line);
/// Those as they are, as URLs, JSON, XML, shells and base64 write them, and cut short.
std::vector<Secrets::Form> forms_of(const std::string& variable, std::string_view value,
                                    std::size_t shortest_line);

/// Masks from now on the variables that are `named`, and those whose name and length mark them as secrets.
void learn_secrets(const std::map<std::string, std::string>& variables,
                   const std::vector<std::string>& named = {});

/// The variable of the first known secret in the file; empty if it holds none.
std::string secret_in_file(const std::filesystem::path& path);

}  // namespace holdfast::process

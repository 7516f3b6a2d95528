#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/base/provenance.hpp>
#include <holdfast/base/time.hpp>

namespace holdfast::checks {

/// The keys that every kind of check takes.
struct CheckConfig {
  std::string name{};
  Place place{};
  std::string description{};
  std::vector<std::string> setup{};  ///< an argv; empty for none
  std::optional<Seconds> setup_timeout{};
  std::vector<std::string> run{};  ///< an argv
  std::string cwd{};               ///< relative to the tree
  std::map<std::string, std::string> env{};
  std::optional<Seconds> timeout{};
  std::vector<std::string> tags{};
  std::vector<std::string> secrets{};  ///< names of variables
  std::vector<std::string> paths{};
  bool strict = false;
  bool required = true;
  /// False for a command given on the command line, where advice names flags instead of keys.
  bool configured = false;
  std::string config_file{};  ///< as --config named it, which advice must repeat; empty if it was found
  bool generated = false;     ///< by the CMake module, in whose words advice must be
  bool scheduled = false;
  std::vector<std::string> serve{};  ///< an argv; empty for none
  std::vector<std::string> ready{};
  std::optional<std::string> setup_cwd{};  ///< if it is not `cwd`
};

}  // namespace holdfast::checks

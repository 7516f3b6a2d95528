#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/digest/keys.hpp"
#include <holdfast/checks/record/stored.hpp>

namespace holdfast::checks::record {

/// Writes the envelope beside the record, unless that very envelope is there already. Returns its path.
std::filesystem::path sign(const Stored& stored, const digest::PrivateKey& key);

/// Why the record and the files beside it are not what `key` signed; none if they are.
std::optional<std::string> signature_problem(const Stored& stored, const digest::PublicKey& key);

/// Throws an Error that calls the file `name`.
digest::PublicKey read_public_key(const std::filesystem::path& path, const std::string& name);

}  // namespace holdfast::checks::record

#pragma once
// Variables that holdfast reads, and that no command it starts may inherit.

#include <string>

namespace holdfast::cli {

inline constexpr const char* signing_variable = "HOLDFAST_SIGNING_KEY";
inline constexpr const char* comment_token_variable = "HOLDFAST_COMMENT_TOKEN";

/// Takes these two out of the environment. Call it before any child starts.
void hide_credentials();
/// Any variable's value, which from now on only this function knows. Throws an Error if it is not set.
const std::string& take_credential(const std::string& name);

}  // namespace holdfast::cli

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <holdfast/process/runner.hpp>

namespace holdfast::process {

/// `text` with every one of the values replaced by "***".
std::string mask_secrets(std::string_view text, const std::vector<std::string>& secrets);

/// Does the same to a stream, holding back any tail that could be the start of a secret.
class SecretMasker {
 public:
  SecretMasker(const std::vector<std::string>& secrets, const Sink& sink) : secrets_(secrets), sink_(sink) {}
  void write(std::string_view bytes);
  void finish();

 private:
  const std::vector<std::string>& secrets_;
  const Sink& sink_;
  std::string pending_;
};

}  // namespace holdfast::process

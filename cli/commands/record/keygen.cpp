
#include <fmt/format.h>

#include "cli/command.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/keys.hpp"
#include "engine/process/console.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

int run_keygen(const Arguments& arguments) {
  const std::string& path = arguments.operands.front();
  const std::string public_path = path + ".pub";
  for (const auto& each : {path, public_path}) {
    if (std::error_code absent; std::filesystem::exists(std::filesystem::symlink_status(each, absent))) {
      throw Error(fmt::format("{} already exists, and a key is never written over a file", each));
    }
  }
  store::require_writable(public_path);
  const auto key = digest::PrivateKey::generate();
  store::write_private_file(path, key.pem());
  store::write_file(public_path, key.public_key().pem());
  print(
      fmt::format("private key  {0}  (keep it secret, and out of the repository)\n"
                  "public key   {1}  (share it, or commit it)\n\n"
                  "Next: holdfast record --sign {0} -- COMMAND\n",
                  shell_quote(path), shell_quote(public_path)));
  return 0;
}

}  // namespace

Command keygen_command() {
  return {.name = "keygen",
          .summary = "make an Ed25519 signing key at PATH, and its public key at PATH.pub",
          .usage = "PATH",
          .examples = {"holdfast keygen ~/.config/holdfast/key"},
          .least_operands = 1,
          .most_operands = 1,
          .run = run_keygen};
}

}  // namespace holdfast::cli

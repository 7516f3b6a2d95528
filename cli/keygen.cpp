#include <cstring>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/digest/keys.hpp>
#include <holdfast/store/descriptor.hpp>
#include <holdfast/store/files.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"

namespace holdfast::cli {
namespace {

/// Unlike store::write_file, it never replaces a file, and no one else can read it at any moment.
void write_private_file(const std::string& path, const std::string& content) {
  const store::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file && write(file.get(), content.data(), content.size()) == static_cast<ssize_t>(content.size()))
    return;
  const std::string cause = std::strerror(errno);
  if (file) unlink(path.c_str());
  throw Error(fmt::format("cannot write {}: {}", path, cause));
}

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
  write_private_file(path, key.pem());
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

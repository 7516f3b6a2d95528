#include "cli/commands/record/signing.hpp"

#include <fmt/format.h>

#include "cli/credentials.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/gate/gate.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"
#include "engine/report/json.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

std::string key_text(const std::string& source) {
  if (contains(source, "PRIVATE KEY")) {
    throw Error(fmt::format("every process can read a command line; put the key in {0}, and give env:{0}",
                            signing_variable));
  }
  if (!source.starts_with("env:")) return store::read_file(source, 64 << 10);
  return take_credential(source.substr(4));
}

}  // namespace

Option sign_option(const std::string& what) {
  return {.name = "sign",
          .value = "KEY",
          .help = fmt::format("sign {} with this key: a file, or env:{}", what, signing_variable)};
}

std::optional<digest::PrivateKey> signing_key(const Arguments& arguments) {
  const auto source = arguments.text("sign");
  if (!source) return std::nullopt;
  try {
    return *digest::PrivateKey::from_pem(key_text(*source));
  } catch (const Error& error) {
    throw Error(fmt::format("--sign: {}", error.what()));
  }
}

ReportSigner::ReportSigner(const Arguments& arguments) : key_(signing_key(arguments)) {
  if (const auto folder = arguments.text("out"))
    envelope_ = std::filesystem::path(*folder) / "report.intoto.jsonl";
  if (!key_) return;
  if (envelope_.empty()) throw Error("--sign needs --out DIR, where the report and its signature go");
  store::require_writable(envelope_);
}

git::OwnPaths ReportSigner::paths() const {
  return envelope_.empty() ? git::OwnPaths() : git::OwnPaths{envelope_};
}

bool ReportSigner::has_envelope_for(const report::Report& report) const {
  const auto file = envelope_.parent_path() / "report.json";
  std::error_code ignored;
  return std::filesystem::exists(envelope_, ignored) && std::filesystem::is_regular_file(file, ignored) &&
         digest::sha256_file(file) == digest::sha256(report::to_json(report));
}

void ReportSigner::remove_envelope() const {
  if (std::error_code ignored; !envelope_.empty()) std::filesystem::remove(envelope_, ignored);
}

int ReportSigner::sign(const report::Report& report, const gate::Project& policy, int exit_code,
                       bool any_tree_dirty) const {
  if (!key_) {
    remove_envelope();
    return exit_code;
  }
  try {
    // Of the report as it is in memory: a file on disk could have been replaced by now.
    auto statement = gate::attestation(report, digest::sha256(report::to_json(report)), policy);
    if (any_tree_dirty) statement.subjects.resize(1);  // report.json, without the commit
    store::write_file(envelope_, digest::seal(statement, *key_));
    return exit_code;
  } catch (const Error& error) {
    print_error(fmt::format("holdfast: {}\n", error.what()));
    return exit_code == 0 ? 3 : exit_code;
  }
}

}  // namespace holdfast::cli

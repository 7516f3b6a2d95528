#include <fmt/format.h>

#include "engine/digest/envelope.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/record/verify.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view record_predicate = "urn:holdfast:record:v1";
constexpr std::uint64_t envelope_size_limit = 4 * record_size_limit;

}  // namespace

fs::path sign(const Stored& stored, const digest::PrivateKey& key) {
  const Record& record = stored.record;
  digest::Statement statement{
      .subjects = {{stored.path.filename(), digest::sha256_file(stored.path)},
                   {beside(stored.path, raw_suffix).filename(), record.run.output.raw_sha256}},
      .predicate_type = std::string(record_predicate),
      .predicate = record.canonical};
  for (const auto& file : record.run.files) statement.subjects.push_back({file.path, file.sha256});
  const std::string envelope = digest::seal(statement, key);
  fs::path path = beside(stored.path, envelope_suffix);
  if (!fs::exists(path) || digest::sha256_file(path) != digest::sha256(envelope))
    store::write_file(path, envelope);
  return path;
}

std::optional<std::string> signature_problem(const Stored& stored, const digest::PublicKey& key) {
  const fs::path path = beside(stored.path, envelope_suffix);
  const std::string name = path.filename();
  if (!fs::exists(path)) return fmt::format("the record is not signed: there is no {} beside it", name);
  const auto statement = digest::unseal(store::read_file(path, envelope_size_limit), key);
  if (!statement) return fmt::format("the signature in {} does not hold: {}", name, statement.error());
  // All of the record is compared, since twelve digits of id notice damage but would not stop a forger.
  if (statement->predicate_type != record_predicate || statement->predicate != stored.record.canonical) {
    return fmt::format("{} is a good signature, but not of this record", name);
  }
  const store::TemporaryFolder scratch(process::scratch_folder());
  const Record& record = stored.record;
  for (const auto& [suffix, sha256] : {std::pair{raw_suffix, record.run.output.raw_sha256},
                                       {normalised_suffix, record.run.output.normalised_sha256},
                                       {texts_suffix, record.texts_sha256},
                                       {patch_suffix, record.patch_sha256}}) {
    const fs::path file = beside(stored.path, suffix);
    if (fs::exists(file) && !stored_text(stored, suffix, sha256, scratch.path())) {
      return fmt::format("{} was altered after the record was signed", file.filename().string());
    }
  }
  return std::nullopt;
}

digest::PublicKey read_public_key(const fs::path& path, const std::string& name) {
  if (!fs::exists(path)) throw Error(fmt::format("there is no public key at {}", name));
  const auto key = digest::PublicKey::from_pem(store::read_file(path, 64 << 10));
  if (!key) throw Error(fmt::format("cannot verify with {}: {}", name, key.error()));
  return *key;
}

}  // namespace holdfast::checks::record

#include "engine/record/capture.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/record/background_sink.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

/// A large output goes through three stages, each on its own thread: the calling one digests and writes it as
/// it is, the second normalises it, and the third digests and writes that.
class Digester {
 public:
  Digester(const normalise::Set& set, normalise::Surroundings surroundings, const Copies& copies)
      : copies_(copies),
        stream_(set, std::move(surroundings), [this](std::string_view bytes) { to_keep_.write(bytes); }) {}

  void write(std::string_view bytes) {
    if (bytes.empty()) return;
    raw_.update(bytes);
    if (copies_.raw != nullptr) copies_.raw->write(bytes);
    output_.bytes += bytes.size();
    // std::count goes byte by byte, which takes as long as the digest.
    for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n', end + 1))
      ++output_.lines;
    in_line_ = !bytes.ends_with('\n');
    to_normalise_.write(bytes);
  }

  void end_stdout() {
    to_normalise_.drain();
    stream_.end_line();
  }

  Output finish() {
    to_normalise_.drain();
    stream_.finish();
    to_keep_.drain();
    output_.lines += in_line_ ? 1 : 0;
    output_.raw_sha256 = raw_.finish();
    output_.normalised_sha256 = normalised_.finish();
    output_.applied = stream_.applied();
    output_.times = stream_.times();
    return output_;
  }

 private:
  void keep(std::string_view normalised) {
    normalised_.update(normalised);
    if (copies_.normalised != nullptr) copies_.normalised->write(normalised);
  }

  const Copies& copies_;
  Output output_;
  bool in_line_ = false;
  digest::Sha256 raw_;
  // Each of these four feeds the one above it, and so has to go first.
  digest::Sha256 normalised_;
  BackgroundSink to_keep_{[this](std::string_view bytes) { keep(bytes); }};
  normalise::Stream stream_;
  BackgroundSink to_normalise_{[this](std::string_view bytes) { stream_.write(bytes); }};
};

std::string without_final_slash(std::string path) {
  while (path.ends_with('/')) path.pop_back();
  return path;
}

normalise::Surroundings surroundings_of(const fs::path& root, const process::Command& command) {
  const auto own = command.env.find("TMPDIR");
  normalise::Surroundings surroundings{
      .work_dir = without_final_slash(root),
      .temp_dir = without_final_slash(
          own != command.env.end() ? own->second : process::environment_value("TMPDIR").value_or(""))};
  fs::path top = surroundings.work_dir;
  std::error_code ignored;
  while (top.has_relative_path() && !fs::exists(top / ".git", ignored)) top = top.parent_path();
  if (top != surroundings.work_dir) surroundings.repository = top;
  return surroundings;
}

/// A path that names no file, and a folder or glob that holds none, stays as it is.
std::vector<std::string> expanded(const fs::path& root, const Wanted& wanted) {
  std::vector<std::string> paths;
  std::set<std::string> known;
  for (const auto& pattern : wanted.files) {
    std::error_code ignored;
    std::vector<std::string> found;
    for (const auto& file : fs::is_regular_file(root / pattern, ignored) ? std::vector<fs::path>{}
                                                                         : store::glob_files(root, pattern)) {
      const std::string path = portable_path(root, file);
      if (!contains("/" + path, "/.holdfast/") &&
          (wanted.own_prefix.empty() || !path.starts_with(wanted.own_prefix)))
        found.push_back(path);
    }
    if (found.empty()) found.push_back(pattern);
    std::ranges::copy_if(found, std::back_inserter(paths),
                         [&](const auto& path) { return known.insert(path).second; });
  }
  return paths;
}

File digest_of(const fs::path& root, const std::string& path, const store::WriteWatch& watch) {
  if (std::error_code ignored; !fs::is_regular_file(root / path, ignored)) return {.path = path};
  return {.path = path,
          .bytes = fs::file_size(root / path),
          .sha256 = digest::sha256_file(root / path),
          .written = !watch.is_untouched(root / path)};
}

}  // namespace

Run observe(Context& context, const CheckConfig& common, const normalise::Set& set, const Wanted& wanted,
            const Copies& copies) {
  // With links resolved, the folder that the command is told and the one that it finds for itself are the
  // same.
  Tree tree = context.tree;
  const fs::path& root = tree.root = fs::weakly_canonical(tree.root);
  process::Command command = command_for(common, tree);
  command.output_limit = output_limit;
  std::vector<fs::path> paths;
  for (const auto& path : expanded(root, wanted)) paths.push_back(root / path);
  const store::WriteWatch watch(paths);

  Digester digester(set, surroundings_of(root, command), copies);
  std::optional<store::PendingFile> errors;
  const auto secrets = std::make_shared<Secrets>(wanted.masked);
  SecretMasker out(secrets, [&](std::string_view bytes) {
    if (copies.echo.out) copies.echo.out(bytes);
    digester.write(bytes);
  });
  SecretMasker err(secrets, [&](std::string_view bytes) {
    if (copies.echo.err) copies.echo.err(bytes);
    if (!errors) errors.emplace(process::scratch_folder());
    errors->write(bytes);
  });
  Run run;
  run.outcome = context.runner.run(command, std::bind_front(&SecretMasker::write, &out),
                                   std::bind_front(&SecretMasker::write, &err));
  out.finish();
  err.finish();
  if (!ran(run.outcome)) return run;
  const Copies none;
  Digester of_errors(set, surroundings_of(root, command), none);
  if (errors) {
    digester.end_stdout();
    store::read_pieces(errors->readable_path(), [&](std::string_view bytes) {
      digester.write(bytes);
      of_errors.write(bytes);
    });
  }
  run.output = digester.finish();
  const Output alone = of_errors.finish();
  run.output.stderr_sha256 = alone.normalised_sha256;
  run.output.stderr_bytes = alone.bytes;
  run.ended = std::chrono::system_clock::now();
  if (!run.output.times.empty()) run.utc_offset = process::utc_offset().count();

  for (const auto& path : expanded(root, wanted)) run.files.push_back(digest_of(root, path, watch));
  return run;
}

Wanted wanted_by(const Record& record, const Spec& spec, const fs::path& root) {
  Wanted wanted{.files = record.wanted_files()};
  if (!spec.record.empty()) wanted.own_prefix = portable_path(root, beside(spec.record, "")) + ".";
  return wanted;
}

bool all_dropped(const Run& run) {
  const auto& applied = run.output.applied;
  return run.files.empty() && std::ranges::count(applied, normalise::drop_name) > 0 &&
         run.output.normalised_sha256 == digest::sha256("");
}

std::vector<std::string> files_not_written(const Run& run) {
  std::vector<std::string> paths;
  for (const auto& file : run.files) {
    if (!file.sha256.empty() && !file.written) paths.push_back(file.path);
  }
  return paths;
}

}  // namespace holdfast::checks::record

#include "engine/checks/record/capture.hpp"

#include <algorithm>
#include <future>
#include <optional>

#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

namespace {

std::uint64_t count_line_ends(std::string_view bytes) {
  // Compilers vectorise a loop of fixed length even at -O2, and std::count they do not.
  constexpr std::size_t stride = 128;
  std::uint64_t total = 0;
  for (; bytes.size() >= stride; bytes.remove_prefix(stride)) {
    unsigned char count = 0;
    for (std::size_t at = 0; at < stride; ++at)
      count = static_cast<unsigned char>(count + (bytes[at] == '\n'));
    total += count;
  }
  return total + static_cast<std::uint64_t>(std::ranges::count(bytes, '\n'));
}

/// Normalises each full batch on a second thread, while the calling one digests and writes.
class Digester {
 public:
  Digester(const normalise::Set& set, normalise::Surroundings surroundings, const Copies& copies)
      : copies_(copies), stream_(set, std::move(surroundings), [this](std::string_view bytes) {
          if (in_batch_) {
            produced_ += bytes;
          } else {
            keep(bytes);
          }
        }) {}

  void write(std::string_view bytes) {
    if (bytes.empty()) return;
    raw_.update(bytes);
    if (copies_.raw != nullptr) copies_.raw->write(bytes);
    output_.bytes += bytes.size();
    output_.lines += count_line_ends(bytes);
    in_line_ = !bytes.ends_with('\n');
    if (filling_.append(bytes).size() < batch_size) return;
    wait();
    filling_.swap(draining_);
    filling_.clear();
    in_batch_ = true;
    worker_ = std::async(std::launch::async, [this] { stream_.write(draining_); });
    keep(finished_);
  }

  void end_stdout() {
    drain();
    stream_.end_line();
  }

  Output finish() {
    drain();
    stream_.finish();
    output_.lines += in_line_ ? 1 : 0;
    output_.raw_sha256 = raw_.finish();
    output_.normalised_sha256 = normalised_.finish();
    output_.applied = stream_.applied();
    return output_;
  }

 private:
  static constexpr std::size_t batch_size = std::size_t{1} << 20;

  void keep(std::string_view normalised) {
    normalised_.update(normalised);
    if (copies_.normalised != nullptr) copies_.normalised->write(normalised);
  }
  /// Leaves what the last batch produced in `finished_`.
  void wait() {
    if (worker_.valid()) worker_.get();
    in_batch_ = false;
    finished_.swap(produced_);
    produced_.clear();
  }
  void drain() {
    wait();
    keep(finished_);
    stream_.write(filling_);
    filling_.clear();
  }

  const Copies& copies_;
  digest::Sha256 raw_;
  digest::Sha256 normalised_;
  normalise::Stream stream_;
  Output output_;
  bool in_line_ = false;
  std::string filling_;
  std::string finished_;
  // While `in_batch_`, these two and `stream_` are the worker's.
  std::string draining_;
  std::string produced_;
  bool in_batch_ = false;
  std::future<void> worker_;  ///< last, so that it is joined before what it uses goes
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

File digest_of(const fs::path& root, const std::string& path) {
  if (std::error_code ignored; !fs::is_regular_file(root / path, ignored)) return {.path = path};
  return {.path = path, .bytes = fs::file_size(root / path), .sha256 = digest::sha256_file(root / path)};
}

}  // namespace

Observed observe(Context& context, const CheckConfig& common, const normalise::Set& set,
                 const std::vector<std::string>& files, const Copies& copies) {
  // With links resolved, the folder that the command is told and the one that it finds for itself are the
  // same.
  const fs::path root = fs::weakly_canonical(context.tree.root);
  process::Command command = command_for(common, {.root = root});
  command.output_limit = output_limit;
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (const auto& path : files) paths.push_back(root / path);
  const store::WriteWatch watch(paths);

  Digester digester(set, surroundings_of(root, command), copies);
  std::optional<store::PendingFile> errors;
  Observed observed;
  observed.run.outcome = context.runner.run(
      command,
      [&](std::string_view bytes) {
        if (copies.echo.out) copies.echo.out(bytes);
        digester.write(bytes);
      },
      [&](std::string_view bytes) {
        if (copies.echo.err) copies.echo.err(bytes);
        if (!errors) errors.emplace(process::scratch_folder());
        errors->write(bytes);
      });
  if (!ran(observed.run.outcome)) return observed;
  if (errors) {
    digester.end_stdout();
    store::read_pieces(errors->readable_path(), [&](std::string_view bytes) { digester.write(bytes); });
  }
  observed.run.output = digester.finish();

  for (std::size_t i = 0; i < files.size(); ++i) {
    const File& file = observed.run.files.emplace_back(digest_of(root, files[i]));
    if (!file.sha256.empty() && watch.is_untouched(paths[i])) observed.not_written.push_back(file.path);
  }
  return observed;
}

bool all_dropped(const Run& run) {
  const auto& applied = run.output.applied;
  return run.files.empty() && std::ranges::count(applied, normalise::drop_name) > 0 &&
         run.output.normalised_sha256 == digest::sha256("");
}

}  // namespace holdfast::checks::record

#include "engine/profile/explain.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/measure/suite.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include "engine/profile/profilers/profiler.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/process/interrupt.hpp>

namespace holdfast::checks::bench::profile {
namespace {

namespace fs = std::filesystem;

constexpr double fewest_samples = 30;

struct NothingToProfile : Error {
  using Error::Error;
};

/// Ends every run by a deadline.
class TimedRunner : public process::Runner {
 public:
  explicit TimedRunner(process::Runner& real) : real_(real) {}

  process::Outcome run(const process::Command& command, const process::Sink& out,
                       const process::Sink& err) override {
    process::Command timed = command;
    timed.timeout = std::max(deadline - now(), Seconds(0.001));
    return real_.run(timed, out, err);
  }
  Seconds now() const override { return real_.now(); }
  void concurrently(const std::vector<std::function<void()>>& tasks) override { real_.concurrently(tasks); }

  Seconds deadline{};

 private:
  process::Runner& real_;
};

/// One side's build, ready to be profiled.
class ProfiledSide {
 public:
  ProfiledSide(const Spec& spec, Context& context, const Tree& tree, Role role)
      : top(fs::weakly_canonical(tree.root / context.top.lexically_relative(context.tree.root))),
        sampler_(spec, context, tree, role),
        build_(sampler_, context),
        adapter_(adapter_for(spec, spec.common.run, build_.cwd()).adapter) {}

  /// `folder` is for the harness's own files.
  ProfiledRun run_of(const Subject& subject, Seconds length, const fs::path& folder) {
    Invocation invocation{.argv = sampler_.common().run};
    if (!subject.benchmark.empty() && adapter_) {
      if (!listing_) listing_ = adapter_->list(build_);
      const auto benchmark = std::ranges::find(listing_->benchmarks, subject.benchmark, &Benchmark::id);
      if (benchmark == listing_->benchmarks.end())
        throw Error("the benchmark is in another place in the base");
      if (auto known = adapter_->profiled(*benchmark, length, folder)) return *known;
      invocation = adapter_->select({*benchmark}, length);
    }
    const auto runtime = runtime_of(invocation.argv, build_.cwd());
    if (!runtime)
      throw NothingToProfile("there is a profiler only for native code, Go, Python and JavaScript on node");
    return {.invocation = invocation, .runtime = *runtime, .is_whole = true};
  }

  bool has(std::string_view program) const {
    return program.empty() || process::locate(sampler_.command({.argv = {std::string(program)}}, {}));
  }

  Recording record(const Profiler& profiler, const Subject& subject) {
    const fs::path folder = build_.scratch() / fmt::format("profile-{}", ++takes_);
    fs::create_directory(folder);
    // A harness may go by CPU time, and would then take all the longer the more the benchmark waits.
    const Seconds length =
        profiler.length * (subject.slowdown.is_waiting() ? std::max(subject.slowdown.busy.head, 0.01) : 1);
    Recording recording = profiler.record({run_of(subject, length, folder), build_, folder, top});
    if (subject.is_whole_run) recording.iterations = 1;
    return recording;
  }

  const fs::path top;

 private:
  Sampler sampler_;
  TreeBuild build_;
  std::unique_ptr<Adapter> adapter_;
  std::optional<Listing> listing_;
  int takes_ = 0;
};

std::string as_file_name(std::string_view name) {
  static const Regex other("[^A-Za-z0-9_]+");
  return other.replace_all(name, "-").substr(0, 60);
}

/// Keeps one check's profiles as their profilers wrote them, in place of those of its last explanation.
class RawFiles {
 public:
  RawFiles(const CheckConfig& common, const Context& context)
      : folders_(*context.choices.profile_folders), check_(as_file_name(common.name)) {}

  /// Returns the copies' paths, from the current folder if they are below it; none if they cannot be written.
  /// `holds_memory` says that they have pieces of the program's memory, and so perhaps its environment.
  Sides<std::string> keep(const std::string& number, const Sides<fs::path>& files, bool holds_memory) try {
    static const Regex process_id(R"(^[\d-]+\.|(?:\.\d+)+$)"), ours(R"(^\d-.*\.(?:base|head)\.)");
    for (const auto& top : {folders_.in_project, folders_.with_reports}) {
      if (kept_ > 0 || top.empty() || !fs::is_directory(top / check_)) continue;
      for (const auto& entry : fs::directory_iterator(top / check_)) {
        if (ours.found_in(entry.path().filename().string())) fs::remove(entry);
      }
    }
    // These files cannot be masked, and CI uploads the reports' folder.
    const bool stays_here = folders_.with_reports.empty() || holds_memory ||
                            !process::secret_in_file(files.base).empty() ||
                            !process::secret_in_file(files.head).empty();
    if (stays_here) store::write_file(folders_.in_project / ".gitignore", "*\n");
    const auto folder = (stays_here ? folders_.in_project : folders_.with_reports) / check_;
    ++kept_;
    const auto copy = [&](std::string_view side, const fs::path& file) {
      const auto kind = process_id.replace_all(file.filename().string(), "");
      const auto target =
          folder / fmt::format("{}-{}.{}.{}", kept_, as_file_name(masked(number)), side, kind);
      store::write_pieces(target, [&](const store::Writer& write) { store::read_pieces(file, write); });
      const std::string near = target.lexically_relative(fs::current_path());
      return near.starts_with("../") ? target.string() : near;
    };
    return {copy("base", files.base), copy("head", files.head)};
  } catch (const std::runtime_error&) {
    return {};
  }

 private:
  ProfileFolders folders_;
  std::string check_;
  int kept_ = 0;
};

bool is_stripped(const Recording& recording) {
  double named = 0, unnamed = 0;
  for (const auto& stack : recording.stacks) {
    const auto own = std::find_if(stack.frames.rbegin(), stack.frames.rend(),
                                  [](const Frame& frame) { return !frame.in_library; });
    if (own != stack.frames.rend()) (own->name.empty() ? unnamed : named) += stack.cost;
  }
  return recording.has_symbols_only && unnamed > named;
}

/// Throws an Error unless the benchmark's own part of the recording is large enough, and leaves it only those
/// samples.
void require_enough(const Paths& paths, Recording& recording, double fewest) {
  double cost = 0;
  for (const auto& path : paths.paths) cost += path.cost;
  if (is_stripped(recording))
    throw Error("the program is stripped: build it with -g, and without -s, strip or Cargo's `strip`");
  if (recording.samples > 0 ? cost < fewest : cost <= 0)
    throw Error(cost > 0 ? "too few samples fell in the benchmark: it is too short, or it mostly waits"
                         : "the profile shows no function of this repository");
  recording.samples = recording.samples > 0 ? cost : 0;
}

/// From the trees, since an overlay has given the base some of head's files.
std::vector<ChangedFile> changed_sources(const Context& context, const fs::path& base_top) {
  auto files = *context.changes([](const std::string& /*path*/) { return true; });
  for (auto& file : files) file.before = source_text(base_top / file.path);
  std::erase_if(files, [](const ChangedFile& file) { return file.before == file.after; });
  return files;
}

std::vector<std::string> paths_of(const std::vector<ChangedFile>& files) {
  std::vector<std::string> paths;
  for (const auto& file : files) {
    if (language_of(file.path)) paths.push_back(file.path);
  }
  return paths;
}

class Explainer {
 public:
  Explainer(const Spec& spec, Context& context, TimedRunner& runner)
      : runner_(runner),
        end_(runner.deadline),
        base_(spec, context, (*context.two_sides(spec.common, spec.overlay))->tree(Role::base), Role::base),
        head_(spec, context, context.tree, Role::head),
        files_(changed_sources(context, base_.top)),
        change_(read_change(files_)),
        base_sources_(Sources::on_disk(base_.top, paths_of(files_))),
        head_sources_(Sources::on_disk(head_.top, paths_of(files_))),
        raw_files_(spec.common, context) {}

  /// Tries each profiler in turn.
  Explanation explain(const Subject& subject) {
    if (head_sources_.empty())
      throw NothingToProfile("the repository has no source in C, C++, Rust, Go, Python or JavaScript");
    if (subject.shares_its_run)
      throw Error("its run measures other benchmarks too: give it a test case or a check of its own");
    ProfiledRun run;
    on_both_sides(
        subject, [&] { base_.run_of(subject, Seconds(1), {}); },
        [&] { run = head_.run_of(subject, Seconds(1), {}); });
    std::vector<std::string> missing, failures;
    const auto profilers = profilers_for(run.runtime, run.loop || subject.is_whole_run);
    for (const auto& profiler : profilers) {
      if (!head_.has(profiler.program)) {
        missing.emplace_back(profiler.package);
        continue;
      }
      // Some of the time is left for the next.
      const bool has_next = &profiler != &profilers.back() && head_.has(profilers.back().program);
      runner_.deadline = end_ - (has_next ? (end_ - runner_.now()) / 3 : Seconds(0));
      try {
        return explain_with(profiler, subject, run);
      } catch (const Error& error) {
        failures.push_back(runner_.now() >= runner_.deadline ? too_slow(profiler) : error.what());
      }
    }
    const std::string install = missing.empty() ? "" : "install " + join(missing, " or ");
    if (failures.empty()) throw Error("no profiler was found: " + install);
    const auto line_end = std::min(failures.back().find('\n'), failures.back().size());
    throw Error(failures.back().insert(line_end, missing.empty() ? "" : "; or " + install));
  }

 private:
  static std::string too_slow(const Profiler& profiler) {
    return fmt::format("{} would take longer than an explanation may: `holdfast why` has a --budget",
                       profiler.name);
  }

  void on_both_sides(const Subject& subject, const std::function<void()>& base,
                     const std::function<void()>& head) {
    if (subject.runs_in_company) return runner_.concurrently({base, head});
    base();
    head();
  }

  Explanation explain_with(const Profiler& profiler, const Subject& subject, const ProfiledRun& run) {
    Slowdown slowdown = subject.slowdown;
    slowdown.is_linked = run.runtime == Runtime::native || run.runtime == Runtime::go;
    const Seconds pair(slowdown.base_ns.value_or(0) / 1e9 * (2 + slowdown.change));
    if (pair * profiler.slowdown > runner_.deadline - runner_.now()) throw Error(too_slow(profiler));

    Sides<Recording> recordings;
    on_both_sides(
        subject, [&] { recordings.base = base_.record(profiler, subject); },
        [&] { recordings.head = head_.record(profiler, subject); });
    Resolved resolved = resolve(recordings, run.harness_frames, change_, base_sources_, head_sources_);
    require_enough(resolved.sides.head, recordings.head, fewest_samples);
    // Where head takes twice as long, its own profile shows most of the growth.
    require_enough(resolved.sides.base, recordings.base, slowdown.change >= 1 ? 0 : fewest_samples);
    slowdown.has_untimed_work = (subject.is_whole_run && !is_process_number(subject.number)) ||
                                std::ranges::any_of(resolved.first_lines, [&](const auto& each) {
                                  return mentions(head_sources_.code_of(each.first), run.pause);
                                });
    return {.subject = subject,
            .comparison = compare(recordings, std::move(resolved), change_, slowdown),
            .tool = std::string(profiler.name),
            .raw = raw_files_.keep(subject.number, {recordings.base.raw, recordings.head.raw},
                                   profiler.copies_memory)};
  }

  TimedRunner& runner_;
  Seconds end_;
  ProfiledSide base_;
  ProfiledSide head_;
  std::vector<ChangedFile> files_;
  Change change_;
  Sources base_sources_;
  Sources head_sources_;
  RawFiles raw_files_;
};

}  // namespace

std::vector<Explanation> explain(const Spec& spec, Context& context, const std::vector<Subject>& subjects,
                                 Seconds limit) {
  if (!spec.common.serve.empty() && !subjects.empty()) {
    Subject served = subjects.front();
    // A client always waits for its server, so its idle time explains nothing.
    served.slowdown.busy = {1, 1};
    return {{.subject = served,
             .obstacle = "the server does the work, and is not profiled",
             .has_remedy = false}};
  }
  TimedRunner runner(context.runner);
  const Seconds end = runner.deadline = runner.now() + limit;
  Context timed = context.with(runner);
  std::optional<Explainer> explainer;
  std::vector<Explanation> explanations;
  Seconds last_took{};
  for (const auto& subject : subjects) {
    const Seconds start = runner.now();
    if (start + last_took > end || process::interrupt_signal() != 0) break;
    context.progress.begin(fmt::format("{}: profiling {}", spec.common.name, printable(subject.number)), 0);
    try {
      if (!explainer) explainer.emplace(spec, timed, runner);
      explanations.push_back(explainer->explain(subject));
    } catch (const NothingToProfile& error) {
      if (explanations.empty())
        explanations.push_back({.subject = subject, .obstacle = error.what(), .has_remedy = false});
    } catch (const std::exception& error) {
      // A profile never changes a verdict.
      if (explanations.empty()) explanations.push_back({.subject = subject, .obstacle = error.what()});
    }
    last_took = runner.now() - start;
    runner.deadline = end;
  }
  context.progress.end();
  return explanations;
}

}  // namespace holdfast::checks::bench::profile

#include <algorithm>
#include <cmath>
#include <list>

#include "engine/bench/measure/collect.hpp"
#include "engine/bench/measure/experiment.hpp"
#include "engine/checks/kept_outputs.hpp"

namespace holdfast::checks::bench {
namespace {

using Cause = RanWhole::Cause;

/// A time that differs by this factor between the whole suite and a run apart is not of the same work.
constexpr double different_work = 10;

class SuiteRun {
 public:
  SuiteRun(const Spec& spec, Context& context, const std::vector<Sampler>& samplers, TwoSides* two_sides,
           Observations& seen)
      : spec_(spec),
        context_(context),
        samplers_(samplers),
        two_sides_(two_sides),
        seen_(seen),
        outputs_(context.tree.root, samplers.front().command({samplers.front().common().run}, {})) {}

  std::optional<RanWhole> run() {
    auto obstacle = measure();
    outputs_.put_back();
    return obstacle;
  }

 private:
  std::optional<RanWhole> measure() {
    if (auto obstacle = list()) return obstacle;
    const Seconds start = context_.runner.now();
    if (auto obstacle = run_whole()) return obstacle;
    const Seconds whole_pair = context_.runner.now() - start;
    if (!confirm_apart(two_sides_, seen_)) return std::nullopt;
    const bool takes_all = enlist();
    const auto cpus = context_.runner.cpus();
    seen_.cpus = cpus.size();
    // Every shard makes the whole runs and the first pairs.
    const Seconds least =
        2 * whole_pair + (least_budget(whole_pair, seen_.cpus) - whole_pair) / context_.shard.count;
    if (takes_all && least > spec_.budget) return refuse(least);

    Experiment experiment(spec_, context_, arms_, seen_, start);
    experiment.conduct(cpus, true);
    if (seen_.ran_whole) return seen_.ran_whole;
    const auto met =
        std::ranges::count_if(seen_.benchmarks, [](const auto& each) { return !each.pairs.empty(); });
    if (met < std::ssize(seen_.benchmarks))
      return refuse(
          least_budget((context_.runner.now() - start) * seen_.benchmarks.size() / met, seen_.cpus));
    for (auto& arm : arms_) arm.recorder.add(0, arm.suite->unclaimed(), {});
    if (auto obstacle = compare_with_whole()) return obstacle;
    experiment.count_as_pair({*wholes_[0], *wholes_[1]});
    deal_to_shards();
    experiment.conduct(cpus);
    return std::nullopt;
  }

  std::optional<RanWhole> refuse(Seconds least) {
    seen_.least_budget = least;
    return std::nullopt;
  }

  std::optional<RanWhole> list() {
    context_.progress.begin(spec_.common.name + ": listing the benchmarks", 0);
    for (const auto& sampler : samplers_) {
      auto [harness, adapter] = adapter_for(spec_, sampler.common().run, sampler.command({}, {}).cwd);
      if (!adapter || (seen_.schedule && seen_.schedule->harness != harness))
        return RanWhole{Cause::not_listed, seen_.schedule->harness, "the other side is not of that harness"};
      seen_.schedule = {.harness = harness};
      const Role role = arms_.empty() ? Role::head : Role::base;
      try {
        // A listing may build, and so be where a side opens its sources.
        const Listing* listing = nullptr;
        watched(two_sides_, arms_.size(), [&, &first = adapter] {
          if (sides_.size() > arms_.size()) sides_.pop_back();
          auto unused = first ? std::move(first)
                              : adapter_for(spec_, sampler.common().run, sampler.command({}, {}).cwd).adapter;
          listing = &sides_.emplace_back(sampler, context_, std::move(unused)).list();
        });
        arms_.push_back({sampler, Recorder(spec_, role, seen_), &sides_.back()});
        listings_.push_back(listing);
      } catch (const Error& error) {
        return RanWhole{Cause::not_listed, harness, error.what()};
      }
    }
    seen_.schedule = sides_.front().schedule(seen_.schedule->harness);
    if (!spec_.sole_benchmark.empty()) keep_only(spec_.sole_benchmark);
    return std::nullopt;
  }

  void keep_only(const std::string& name) {
    const auto has_one = [&](const Listing* listing) {
      return std::ranges::count(listing->benchmarks, name, &Benchmark::name) == 1;
    };
    if (!std::ranges::all_of(listings_, has_one)) return;
    for (std::size_t side = 0; side < arms_.size(); ++side)
      arms_[side].suite->keep_only(*std::ranges::find(listings_[side]->benchmarks, name, &Benchmark::name));
  }

  std::optional<RanWhole> run_whole() {
    context_.progress.begin(spec_.common.name + ": a short run of each side", 0);
    for (auto& arm : arms_) {
      const Sample* run = nullptr;
      wholes_.empty() ? outputs_.before_whole_run() : outputs_.before_other_run();
      watched(two_sides_, wholes_.size(), [&] {
        run = &arm.suite->run_whole([&](const Invocation& invocation) {
          if (may_skip(spec_, context_, two_sides_)) two_sides_->attribute_to(invocation.program);
        });
      });
      const Sample& whole = *run;
      if (whole.fault)
        return RanWhole{Cause::not_shortened, seen_.schedule->harness,
                        whole.fault->cause + "\n" + whole.fault->log};
      arm.recorder.note(whole);
      wholes_.push_back(&whole);
    }
    seen_.benchmarks.push_back({.pairs = {Pair{}}});
    return std::nullopt;
  }

  bool is_judged(const numbers::Reading& reading, bool by_a_limit = false) const {
    return !is_ignored(spec_, reading.name) && std::ranges::any_of(spec_.holds, [&](const NumberRule& hold) {
      return (by_a_limit ? hold.has_limit() : hold.has_rule()) && reaches(hold, reading);
    });
  }

  /// Schedules each of head's benchmarks that a rule may be about. Returns whether that is all of them.
  bool enlist() {
    const Adapter& adapter = sides_.front().adapter();
    // The empty name stands for a benchmark whose numbers are not known before it has run.
    std::set<std::string> judged;
    std::set<std::string> limited;
    for (const auto& reading : wholes_[0]->extraction.readings) {
      if (is_judged(reading)) judged.insert({adapter.name_in(reading), ""});
      if (is_judged(reading, true)) limited.insert({adapter.name_in(reading), ""});
    }
    find_identical(limited);
    const auto counterparts = find_counterparts();
    for (const auto& benchmark : listings_[0]->benchmarks) {
      if (!judged.contains(benchmark.name) || identical_.contains(benchmark.name)) continue;
      const Benchmark* in_base = counterparts.at(&benchmark);
      arms_[0].suite->assign(seen_.benchmarks.size(), benchmark);
      if (in_base != nullptr) arms_[1].suite->assign(seen_.benchmarks.size(), *in_base);
      seen_.benchmarks.push_back(
          {.name = benchmark.name,
           .program = benchmark.program + "\n" + (in_base != nullptr ? in_base->program : ""),
           .in_base = in_base != nullptr,
           .has_limit = limited.contains(benchmark.name),
           .layouts = adapter.is_linked() && spec_.rival.empty() ? Layouts::untried : Layouts::not_applicable,
           .id = benchmark.id});
      // A limit is judged on runs as the user makes them, so there is nothing for a pilot to choose.
      if (seen_.benchmarks.back().has_limit) seen_.benchmarks.back().stages = {{}};
    }
    return identical_.empty() && std::ranges::all_of(wholes_[0]->extraction.readings, [&](const auto& each) {
             return each.secondary || is_judged(each);
           });
  }

  /// Their numbers stay with the whole run. A name is all that tells whose a number is.
  void find_identical(const std::set<std::string>& limited) {
    if (!may_skip(spec_, context_, two_sides_)) return;
    std::map<std::string, bool> programs;
    std::set<std::string> measured = limited;
    for (const Listing* listing : listings_) {
      for (const auto& benchmark : listing->benchmarks) {
        const auto [program, is_new] = programs.try_emplace(benchmark.program);
        if (is_new)
          program->second = two_sides_->ran_the_same(benchmark.program, sources_of(benchmark.program));
        (program->second ? identical_ : measured).insert(benchmark.name);
      }
    }
    const auto has_no_name = [](const Benchmark& each) { return each.name.empty(); };
    if (!measured.empty() && std::ranges::any_of(listings_[0]->benchmarks, has_no_name)) identical_.clear();
    std::erase_if(identical_, [&](const std::string& name) { return measured.contains(name); });
    seen_.benchmarks.front().is_identical = !identical_.empty();
  }

  std::vector<std::filesystem::path> sources_of(const std::string& program) const {
    std::vector<std::filesystem::path> files;
    for (const Listing* listing : listings_) {
      if (const auto found = listing->sources.find(program); found != listing->sources.end())
        files.insert(files.end(), found->second.begin(), found->second.end());
    }
    return files;
  }

  /// If as many benchmarks come as go, each is taken for the one in its place.
  std::map<const Benchmark*, const Benchmark*> find_counterparts() const {
    std::map<const Benchmark*, const Benchmark*> found;
    std::set<const Benchmark*> gone;
    std::vector<const Benchmark*> come;
    for (const auto& benchmark : listings_[1]->benchmarks) gone.insert(&benchmark);
    for (const auto& benchmark : listings_[0]->benchmarks) {
      if (gone.erase(found[&benchmark] = counterpart(benchmark)) == 0) come.push_back(&benchmark);
    }
    auto former = gone.begin();
    for (const Benchmark* renamed : come.size() == gone.size() ? come : std::vector<const Benchmark*>{})
      found[renamed] = *former++;
    return found;
  }

  /// The base's benchmark of the same id or else, since it may have moved to another file, the only one of
  /// that name.
  const Benchmark* counterpart(const Benchmark& benchmark) const {
    const auto& base = listings_[1]->benchmarks;
    const auto same =
        std::ranges::find_if(base, [&](const Benchmark& each) { return each.id == benchmark.id; });
    if (same != base.end()) return &*same;
    const auto is_namesake = [&](const Benchmark& each) {
      return !each.name.empty() && each.name == benchmark.name;
    };
    const auto has_one = [&](const Listing* listing) {
      return std::ranges::count_if(listing->benchmarks, is_namesake) == 1;
    };
    return has_one(listings_[0]) && has_one(listings_[1]) ? &*std::ranges::find_if(base, is_namesake)
                                                          : nullptr;
  }

  /// The runs apart must have given exactly the judged numbers of the whole runs, and much the same values.
  std::optional<RanWhole> compare_with_whole() const {
    for (const auto& reading : sides_.front().surplus()) {
      if (is_judged(reading)) return RanWhole{Cause::names_differ, reading.name};
    }
    std::map<std::string_view, const numbers::Reading*> in_base;
    for (const auto& reading : wholes_[1]->extraction.readings) in_base[reading.name] = &reading;
    const auto change = [](const Series& apart, const numbers::Reading& whole) {
      return std::log(apart.values.front() /
                      numbers::convert(whole.value, whole.unit, apart.unit()).value_or(whole.value));
    };
    for (const auto& reading : wholes_[0]->extraction.readings) {
      const Series* head = is_judged(reading) ? seen_.head.find(reading.name) : nullptr;
      if (head == nullptr || identical_.contains("") ||
          identical_.contains(sides_.front().adapter().name_in(reading)))
        continue;
      const Series* base = seen_.base.counterpart(*head, seen_.head);
      if (head->benchmark == 0 || (base != nullptr && base->benchmark != head->benchmark))
        return RanWhole{Cause::names_differ, reading.name};
      if (base == nullptr || !numbers::is_time(head->unit())) continue;
      // On both sides, since a neighbour can stall any one run.
      const double of_head = change(*head, reading);
      const double of_base = change(*base, *in_base.at(base->name()));
      if (of_head * of_base > 0 && std::min(std::abs(of_head), std::abs(of_base)) > std::log(different_work))
        return RanWhole{Cause::values_differ, reading.name};
    }
    return std::nullopt;
  }

  /// By their place in the list, which is the same in every shard. Their times are not.
  void deal_to_shards() {
    int dealt = 0;
    std::set<std::size_t> judged;
    for (const auto& series : seen_.head.series()) {
      if (is_judged(series.first)) judged.insert(series.benchmark);
    }
    for (std::size_t index = 0; index < seen_.benchmarks.size(); ++index) {
      const int shard = judged.contains(index) ? dealt++ % context_.shard.count + 1 : 1;
      seen_.benchmarks[index].ours = shard == context_.shard.index;
    }
  }

  const Spec& spec_;
  Context& context_;
  const std::vector<Sampler>& samplers_;
  TwoSides* two_sides_;
  Observations& seen_;
  KeptOutputs outputs_;
  std::set<std::string> identical_;  ///< the names of benchmarks that are not timed
  std::list<SuiteSide> sides_;
  // By Role.
  std::vector<Arm> arms_;
  std::vector<const Listing*> listings_;
  std::vector<const Sample*> wholes_;
};

}  // namespace

std::optional<RanWhole> run_apart(const Spec& spec, Context& context, const std::vector<Sampler>& samplers,
                                  TwoSides* sides, Observations& seen) {
  return SuiteRun(spec, context, samplers, sides, seen).run();
}

}  // namespace holdfast::checks::bench

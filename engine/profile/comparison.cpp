#include "engine/profile/comparison.hpp"

#include <algorithm>
#include <cmath>

#include <holdfast/base/regex.hpp>

namespace holdfast::checks::bench::profile {
namespace {

constexpr std::size_t functions_kept = 20;
/// A function is named only if it has this part of the growth.
constexpr double least_share = 1.0 / 3;
/// With more than this part, another changed function is worth a doubt.
constexpr double least_other_share = 0.02;
/// Instructions differ in price, so this much of the slowdown in instructions is taken to account for it.
constexpr double least_instructions = 0.2;
/// The most that moving a loop multiplies its time by.
constexpr double layout_factor = 2;

using Cost = Sides<double>;
double growth(const Cost& cost) { return cost.head - cost.base; }

/// What a changed function spends in one callee, or in its own code.
struct Part {
  Cost cost{};
  bool is_library = true;
  bool on_added_line = false;
};

struct Account {
  Cost own{};
  std::map<std::string, Part> parts{};  ///< of a changed function, by callee
  std::map<int, double> by_line{};      ///< in head
  std::string host{};
  bool is_guessed = false;        ///< only the source shows that it is inlined
  std::set<std::string> below{};  ///< the untouched functions in its parts
  std::string changed_caller{};
};

class Comparer {
 public:
  Comparer(const Sides<Recording>& recordings, Resolved resolved, const Change& change,
           const Slowdown& slowdown)
      : recordings_(recordings),
        resolved_(std::move(resolved)),
        change_(change),
        slowdown_(slowdown),
        is_exact_(recordings.head.clock == Clock::instructions && is_counted()) {}

  Comparison run() && {
    const bool in_ns = slowdown_.base_ns && recordings_.head.clock != Clock::instructions;
    result_.unit = is_exact_ ? "instructions" : in_ns ? "ns" : "%";
    time_.base = in_ns ? *slowdown_.base_ns : 100;
    time_.head = time_.base * (1 + slowdown_.change);
    scale(recordings_.base, resolved_.sides.base, &Cost::base);
    scale(recordings_.head, resolved_.sides.head, &Cost::head);
    const FunctionIds passed_over = only_called_more();
    for (const auto& path : resolved_.sides.base.paths) book(path, &Cost::base, passed_over);
    for (const auto& path : resolved_.sides.head.paths) book(path, &Cost::head, passed_over);
    result_.frames = flame_frames(resolved_.sides, change_);
    rank();
    result_.cause = cause();
    if (result_.cause != Cause::changed_function && result_.cause != Cause::untouched_function)
      result_.culprit = result_.cause == Cause::changed_function_waits ? new_sleeper() : std::nullopt;
    if (result_.cause == Cause::changed_function) put_before_its_callees();
    result_.functions.resize(std::min(result_.functions.size(), functions_kept));
    return std::move(result_);
  }

 private:
  bool is_counted() const { return recordings_.base.iterations > 0 && recordings_.head.iterations > 0; }
  bool is_suspect(const Step& step) const {
    return step.function && resolved_.suspects.contains(*step.function);
  }

  /// A sleep or a lock also costs CPU time, in the kernel and in a runtime's scheduler, where no sample falls
  /// in the benchmark. This is head's part of such time beside the base's, if the two differ by more than
  /// start-up or a collector explains.
  double part_sampled() const {
    constexpr double usual = 0.6;
    const auto& [base, head] = recordings_;
    const double part = head.cpu_seconds > 0 && base.samples > 0
                            ? head.samples / head.cpu_seconds / (base.samples / base.cpu_seconds)
                            : 1;
    return part < usual ? part : 1;
  }

  /// Scales a side to one iteration.
  void scale(const Recording& recording, Paths& paths, double Cost::*side) {
    double recorded = 0;
    for (const auto& path : paths.paths) recorded += path.cost;
    const double busy = recording.clock == Clock::wall
                            ? 1
                            : slowdown_.busy.*side * (side == &Cost::head ? part_sampled() : 1);
    const double factor = is_exact_ ? 1 / recording.iterations : time_.*side * busy / recorded;
    result_.idle.*side = time_.*side * (1 - busy);
    for (auto& path : paths.paths) path.cost *= factor;
    std::erase_if(paths.paths, [&](const Path& path) {
      const bool is_idle =
          path.waits && std::ranges::none_of(path.steps, [&](const Step& step) { return is_suspect(step); });
      // GCC 12 adds to a copy if this is one expression.
      Cost& sum = is_idle ? result_.idle : result_.total;
      sum.*side += path.cost;
      return is_idle;
    });
  }

  /// Suspects that cost what they did for each call, and are only called more often. The blame is their
  /// caller's.
  FunctionIds only_called_more() const {
    FunctionIds found;
    for (const auto& [id, edit] : resolved_.suspects) {
      if (!resolved_.first_lines.contains(id) || edit.has_new_decorators) continue;
      const Cost calls = calls_to(id.second);
      if (calls.base <= 0 || calls.head <= more_calls * calls.base) continue;
      const Cost cost{cost_through(id, resolved_.sides.base), cost_through(id, resolved_.sides.head)};
      if (cost.head / calls.head <= more_calls * more_calls * cost.base / calls.base) found.insert(id);
    }
    return found;
  }

  void book(const Path& path, double Cost::*side, const FunctionIds& passed_over) {
    const auto& steps = path.steps;
    const auto last =
        std::find_if(steps.rbegin(), steps.rend(), [](const Step& step) { return step.function; });
    accounts_[*last->function].own.*side += path.cost;
    auto changed = std::find_if(last, steps.rend(), [&](const Step& step) {
      return is_suspect(step) && !passed_over.contains(*step.function);
    });
    if (changed == steps.rend())
      changed = std::find_if(last, steps.rend(), [&](const Step& step) { return is_suspect(step); });
    if (changed == steps.rend()) return;
    if (changed != last) accounts_[*last->function].changed_caller = changed->name;
    Account& account = accounts_[*changed->function];
    Part& part = account.parts[changed == steps.rbegin() ? "" : changed.base()->name];
    part.cost.*side += path.cost;
    part.is_library = part.is_library && changed == last;
    account.below.insert(last->name);
    if (side != &Cost::head) return;
    account.by_line[changed->line] += path.cost;
    part.on_added_line =
        part.on_added_line || resolved_.suspects.at(*changed->function).added.contains(changed->line);
    if (!changed->host.empty()) account.host = changed->host;
    account.is_guessed = !account.host.empty() && account.by_line.rbegin()->first == 0;
  }

  /// The first added line that names the callee; 0 if none does.
  static int line_calling(const Edit& edit, const std::string& callee) {
    const auto found = std::ranges::find_if(
        edit.added, [&](const auto& line) { return mentions(line.second, unqualified(callee)); });
    return found == edit.added.end() ? 0 : found->first;
  }

  /// That a changed function calls code which became slower does not yet show that it is why.
  bool is_its_doing(const FunctionId& id, const Edit& edit, const std::string& callee,
                    const Part& part) const {
    constexpr double all_but_new = 50;
    const bool may_be_layout =
        slowdown_.is_linked && !is_exact_ && part.cost.head <= layout_factor * part.cost.base;
    if (part.is_library) return !may_be_layout || !accounts_.at(id).is_guessed;
    if (part.on_added_line || line_calling(edit, callee) > 0) return true;
    // The calls of an inlined function are counted as those of the one that holds it.
    const Cost calls = calls_to(callee, accounts_.at(id).host.empty() ? &id : nullptr);
    if (calls.head > 0 ? calls.head > more_calls * calls.base : part.cost.head > all_but_new * part.cost.base)
      return true;
    // Nothing else has changed, or the function may hand the constant on.
    return !may_be_layout && (change_.parts <= 1 || !edit.constant.empty());
  }

  static int changed_line(const Edit& edit, const Account& account, const std::string& callee) {
    std::pair<double, int> dearest{0, line_calling(edit, callee)};
    for (const auto& [line, cost] : account.by_line) {
      if (edit.added.contains(line)) dearest = std::max(dearest, {cost, line});
    }
    return dearest.second > 0 ? dearest.second : edit.first_line;
  }

  /// For one iteration. With no caller, from all.
  Cost calls_to(const std::string& callee, const FunctionId* caller = nullptr) const {
    const auto count = [&](const Paths& side, const Recording& recording) {
      double calls = 0;
      for (const auto& [edge, number] : side.calls)
        calls += edge.second == callee && (caller == nullptr || edge.first == *caller) ? number : 0;
      return is_counted() ? calls / recording.iterations : 0;
    };
    return {count(resolved_.sides.base, recordings_.base), count(resolved_.sides.head, recordings_.head)};
  }

  Culprit assess(const FunctionId& id, const Account& account) const {
    const auto first_line = resolved_.first_lines.find(id);
    Culprit found{{.name = id.second,
                   .place = {id.first, first_line == resolved_.first_lines.end() ? 0 : first_line->second}}};
    Cost cost = account.own;
    found.cost.changed = change_.edits.contains(id);
    found.changed_caller = account.changed_caller;
    if (resolved_.maybe_inlined.contains(id)) found.maybe_inlined = resolved_.maybe_inlined.at(id);
    if (const auto edit = resolved_.suspects.find(id);
        edit != resolved_.suspects.end() && !account.parts.empty()) {
      cost = {};
      double largest = 0;
      for (const auto& [callee, part] : account.parts) {
        if (!is_its_doing(id, edit->second, callee, part)) continue;
        cost = {cost.base + part.cost.base, cost.head + part.cost.head};
        if (growth(part.cost) > largest)
          std::tie(largest, found.callee) = std::pair(growth(part.cost), callee);
      }
      found.constant = edit->second.constant;
      if (found.constant.empty()) found.cost.place.line = changed_line(edit->second, account, found.callee);
      found.blamed_line = found.constant.empty() ? found.cost.place : edit->second.constant_place;
      found.host = account.host;
    }
    std::tie(found.cost.base, found.cost.head) = std::tie(cost.base, cost.head);
    found.share = growth(cost) / growth(result_.total);
    return found;
  }

  /// Whether chance, in which samples fell where, would seldom give this much growth.
  bool stands_out(const report::FunctionCost& function) const {
    const auto variance = [](double cost, double total, double samples) {
      return samples > 0 ? cost * std::max(total - cost, 0.0) / samples : 0;
    };
    return function.head - function.base >
           2 * std::sqrt(variance(function.base, result_.total.base, recordings_.base.samples) +
                         variance(function.head, result_.total.head, recordings_.head.samples));
  }

  /// Lists the functions, and takes for the culprit the first that the data supports, a changed one if it
  /// can.
  void rank() {
    std::vector<std::pair<const FunctionId*, Culprit>> ranked;
    ranked.reserve(accounts_.size());
    for (const auto& [id, account] : accounts_) ranked.emplace_back(&id, assess(id, account));
    std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
      return a.second.cost.head - a.second.cost.base > b.second.cost.head - b.second.cost.base;
    });
    ranked.resize(std::min(ranked.size(), functions_kept));
    for (auto& [id, each] : ranked) {
      const Cost calls = calls_to(each.cost.name);
      if (calls.head > 0 && each.host.empty())
        std::tie(each.cost.base_calls, each.cost.head_calls) = std::tie(calls.base, calls.head);
      result_.functions.push_back(each.cost);
      const bool is_blamed = each.blamed_line.has_value();
      if (is_blamed && each.share > least_other_share && each.cost.head > more_calls * each.cost.base)
        result_.grown.push_back(each.cost.name);
      const bool is_shown = is_blamed || is_exact_ || each.cost.head > layout_factor * each.cost.base;
      if (!is_shown || each.share < least_share || !stands_out(each.cost)) continue;
      if (result_.culprit && (result_.culprit->blamed_line || !is_blamed)) continue;
      // A callee with a cost but no call was called by something inlined.
      const Cost callee_calls = calls_to(each.callee, id);
      const auto& parts = accounts_.at(*id).parts;
      if (callee_calls.base > 0 || (parts.contains(each.callee) && parts.at(each.callee).cost.base == 0))
        each.callee_calls = callee_calls;
      result_.culprit = each;
      culprit_ = id;
    }
  }

  /// A changed function with a new call that blocks.
  std::optional<Culprit> new_sleeper() const {
    static const Regex blocking(R"((?i)sleep|^(?:__)?(?:poll|select|epoll_wait|f(?:data)?sync)$)");
    for (const auto& [id, account] : accounts_) {
      for (const auto& [callee, part] : account.parts) {
        if (part.cost.base > 0 || !blocking.found_in(callee)) continue;
        const Edit& edit = resolved_.suspects.at(id);
        const int line = line_calling(edit, callee);
        if (!edit.constant.empty()) continue;
        return Culprit{.cost = {id.second},
                       .blamed_line = Place{id.first, line > 0 ? line : edit.first_line},
                       .callee = callee};
      }
    }
    return std::nullopt;
  }

  Cause cause() const {
    if (!slowdown_.is_shown || slowdown_.change <= 0) return Cause::no_slowdown;
    if (growth(result_.idle) >= growth(time_) / 2)
      return new_sleeper() ? Cause::changed_function_waits : Cause::waiting;
    if (is_exact_ &&
        growth(result_.total) < result_.total.base * std::min(slowdown_.change, 1.0) * least_instructions)
      return Cause::same_instructions;
    if (!result_.culprit) return Cause::spread_out;
    if (slowdown_.has_untimed_work && result_.grown.size() > 1) return Cause::several_functions;
    return result_.culprit->blamed_line ? Cause::changed_function : Cause::untouched_function;
  }

  /// Its cost holds theirs, so only noise in its other parts can have put it behind them.
  void put_before_its_callees() {
    auto& functions = result_.functions;
    const auto culprit = std::ranges::find_if(functions, [&](const auto& each) {
      return each.place.file == culprit_->first && each.name == culprit_->second;
    });
    auto place = culprit;
    while (place != functions.begin() && accounts_.at(*culprit_).below.contains(place[-1].name)) --place;
    std::rotate(place, culprit, culprit + 1);
  }

  const Sides<Recording>& recordings_;
  Resolved resolved_;
  const Change& change_;
  const Slowdown& slowdown_;
  bool is_exact_;
  Cost time_;
  std::map<FunctionId, Account> accounts_;
  const FunctionId* culprit_ = nullptr;
  Comparison result_;
};

}  // namespace

Comparison compare(const Sides<Recording>& recordings, Resolved resolved, const Change& change,
                   const Slowdown& slowdown) {
  return Comparer(recordings, std::move(resolved), change, slowdown).run();
}

}  // namespace holdfast::checks::bench::profile

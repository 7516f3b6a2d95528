#include "engine/bisect/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bisect/rules.hpp"

namespace holdfast::bisect {
namespace {

constexpr std::size_t most_suspects_listed = 10;
constexpr std::size_t longest_title = 60;

std::string in_words(const Symptom& symptom) {
  if (symptom.manner.empty()) return symptom.subject.empty() ? "any failure" : symptom.subject;
  return symptom.subject.empty() ? symptom.manner : symptom.subject + ": " + symptom.manner;
}

class Wording {
 public:
  Wording(report::CheckResult& result, const Outcome& outcome) : result_(result), outcome_(outcome) {}

  void write() {
    result_.runs = evidence_.runs;
    state_facts();
    list_trials();
    switch (outcome_.ending) {
      case Ending::found:
        name_culprit();
        break;
      case Ending::inseparable:
      case Ending::out_of_budget:
      case Ending::interrupted:
        give_range();
        break;
      case Ending::end_unusable:
        refuse_end();
        break;
      case Ending::bad_is_good:
        refuse_bad();
        break;
      case Ending::good_is_bad:
        refuse(rules::good_is_bad,
               fmt::format("the failure is as old as the good commit, {}", short_id(History::good())),
               "give an older --good");
        break;
    }
    add_notes();
  }

 private:
  std::string short_id(std::size_t commit) const { return short_commit(history_.id(commit)); }
  std::string title(std::size_t commit) const {
    return shorten(outcome_.title(history_.id(commit)), longest_title);
  }
  std::string trials(int count) const { return plural(count, outcome_.method.unit); }
  Posterior posterior() const { return posterior_from(history_, outcome_.method.model, evidence_); }

  void state_facts() {
    if (evidence_.symptom) result_.facts.push_back({"failure", in_words(*evidence_.symptom)});
    const auto resumed = outcome_.trials_resumed;
    result_.facts.push_back(
        {"searched",
         fmt::format("{}..{}, {}, in {}{}", short_id(History::good()), short_id(history_.bad()),
                     plural(history_.bad(), "commit"), trials(evidence_.trials),
                     resumed > 0 ? fmt::format(" ({} from before it was resumed)", resumed) : "")});
  }

  void list_trials() {
    report::Table table{.title = "Commits tried, oldest first",
                        .columns = {"commit", "failed", "role", "title"}};
    const auto culprit = outcome_.ending == Ending::found ? posterior().likeliest() : history_.size();
    for (std::size_t commit = 0; commit < history_.size(); ++commit) {
      const Tally& tally = evidence_.tallies[commit];
      if (tally.shown + tally.clear == 0 && tally.skipped.empty()) continue;
      table.rows.push_back({short_id(commit),
                            tally.shown + tally.clear == 0
                                ? "skipped"
                                : fmt::format("{} of {}", tally.shown, tally.shown + tally.clear),
                            commit == culprit           ? "culprit"
                            : commit == History::good() ? "good"
                            : commit == history_.bad()  ? "bad"
                                                        : "",
                            title(commit)});
    }
    if (evidence_.symptom) result_.tables.push_back(std::move(table));
  }

  void name_culprit() {
    const auto found = posterior();
    const auto commit = found.likeliest();
    const double probability = found.probability_of({commit});
    result_.culprit = {history_.id(commit), probability};
    result_.result = "FOUND";
    result_.summary = fmt::format("{} broke {}, with probability {}: {}", short_id(commit), result_.name,
                                  odds(probability), title(commit));
    result_.raise(rules::culprit, fmt::format("the first bad commit is {}", history_.id(commit))).subject =
        evidence_.symptom->subject;
    result_.next = "git show " + short_id(commit);
  }

  void give_range() {
    const bool stuck = outcome_.ending == Ending::inseparable;
    result_.result = "RANGE";
    result_.raise(rules::range, stuck ? "only skipped commits could tell the suspects apart"
                                      : "the time or the trials ran out before one commit stood out");
    result_.next =
        stuck ? "read those commits, or put right what got them skipped (--overlay PATH supplies files)"
              : "run the same command again to go on from here";
    result_.summary = "the failure has not yet been seen often enough at the bad commit";
    if (evidence_.symptom) list_suspects();
  }

  void list_suspects() {
    const auto found = posterior();
    auto suspects = found.inseparable();
    const double confidence = outcome_.request.limits.confidence;
    if (found.probability_of(suspects) < confidence) suspects = found.credible(confidence);

    result_.summary = fmt::format("the culprit is among {} from {} to {}, with probability {}",
                                  plural(suspects.size(), "commit"), short_id(suspects.front()),
                                  short_id(suspects.back()), odds(found.probability_of(suspects)));

    std::stable_sort(suspects.begin(), suspects.end(),
                     [&](auto a, auto b) { return found.probabilities()[a] > found.probabilities()[b]; });
    report::Table table{.title = "Suspects", .columns = {"commit", "probability", "title"}};
    if (suspects.size() > most_suspects_listed) {
      table.title += fmt::format(", the likeliest {} of {}", most_suspects_listed, suspects.size());
      suspects.resize(most_suspects_listed);
    }
    for (const auto commit : suspects) {
      table.rows.push_back(
          {short_id(commit), odds(found.probabilities()[commit]),
           commit == History::good() ? "(the good commit, or an older one)" : title(commit)});
    }
    result_.tables.push_back(std::move(table));
  }

  void refuse(const report::Rule& rule, const std::string& text, const std::string& next) {
    result_.result = "UNTRUSTED";
    result_.summary = "no commit can be blamed";
    result_.add(rule, checks::with_log(text));
    result_.next = next;
  }

  void refuse_end() {
    const bool bad = !evidence_.tallies.back().skipped.empty();
    const auto commit = bad ? history_.bad() : History::good();
    const std::string_view end = bad ? "bad" : "good";
    refuse(rules::end_unusable,
           fmt::format("the {} commit, {}, cannot be tried: {}", end, short_id(commit),
                       evidence_.tallies[commit].skipped),
           fmt::format("put that right (--overlay PATH supplies files that it lacks), or give another --{}",
                       end));
  }

  void refuse_bad() {
    const auto& others = outcome_.passed_over;
    refuse(
        rules::bad_is_good,
        fmt::format(
            "{} did not fail in {} at the bad commit, {}{}", outcome_.request.subject.value_or(result_.name),
            trials(evidence_.trials), short_id(history_.bad()),
            others.empty() ? "" : "; what did is quarantined or has another name: " + join_some(others, 5)),
        others.empty() ? "see whether it fails here: " + checks::holdfast_command(outcome_.common, "check")
                       : command_to_follow(others.front()));
  }

  std::string command_to_follow(const std::string& subject) const {
    const auto& request = outcome_.request;
    std::vector<std::string> words{subject, "--good", request.good};
    if (request.bad != Request().bad) words.insert(words.end(), {"--bad", request.bad});
    for (const auto& path : request.overlay) words.insert(words.end(), {"--overlay", path});
    return checks::holdfast_command(outcome_.common, "bisect") + " " + shell_join(words);
  }

  void add_notes() {
    for (std::size_t commit = 1; commit < history_.bad(); ++commit) {
      const auto& reason = evidence_.tallies[commit].skipped;
      if (reason.empty()) continue;
      auto& finding = result_.add(rules::skipped,
                                  checks::with_log(fmt::format("skipped {}: {}", short_id(commit), reason)));
      finding.subject = history_.id(commit);
      // The log matters only where the commit stands in the way.
      if (outcome_.ending == Ending::found) finding.detail.clear();
    }
    std::vector<std::string> others;
    bool reworded = false;
    for (const auto& seen : evidence_.survey) {
      if (!evidence_.symptom || seen.first == *evidence_.symptom) continue;
      others.push_back(in_words(seen.first));
      reworded |= outcome_.method.manner_is_message && seen.first.subject == evidence_.symptom->subject;
    }
    if (!others.empty()) {
      result_
          .raise(rules::other_failures,
                 "also at the bad commit, and not searched for: " + join_some(others, 5))
          .next = reworded ? "if these are one failure in other words, add --any-message"
                           : "to follow another: " + command_to_follow("NAME");
    }
    if (outcome_.dirty) result_.raise(rules::uncommitted, "uncommitted changes were not searched");
  }

  report::CheckResult& result_;
  const Outcome& outcome_;
  const History& history_ = outcome_.history;
  const Evidence& evidence_ = outcome_.evidence;
};

}  // namespace

std::string odds(double probability) {
  if (probability < 0.001) return "<0.1%";
  return fmt::format("{:.1f}%", std::min(std::floor(probability * 1000), 999.0) / 10);
}

void describe(report::CheckResult& result, const Outcome& outcome) { Wording(result, outcome).write(); }

}  // namespace holdfast::bisect

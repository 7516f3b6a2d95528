#include "engine/base/serialise.hpp"
#include "engine/bisect/search.hpp"

namespace holdfast::bisect {

struct Sighting {
  Symptom symptom{};
  int count = 0;
  bool chosen = false;
};

void keys(auto& io, Is<Sighting> auto& seen) {
  io.key("subject", seen.symptom.subject);
  io.key("manner", seen.symptom.manner);
  io.key("rule", seen.symptom.rule);
  io.key("relative", seen.symptom.relative);
  io.key("count", seen.count);
  io.key("chosen", seen.chosen);
}

void keys(auto& io, Is<Tally> auto& tally) {
  io.key("shown", tally.shown);
  io.key("clear", tally.clear);
  io.key("unclear", tally.unclear);
  io.key("skipped", tally.skipped);
}

void journal_keys(auto& io, auto& evidence, std::vector<Sighting>& survey,
                  std::map<std::string, Tally>& commits) {
  io.key("trials", evidence.trials);
  io.key("runs", evidence.runs);
  io.key("survey", survey);
  io.key("commits", commits);
}

std::string write_journal(const History& history, const Evidence& evidence) {
  std::vector<Sighting> survey;
  for (const auto& [symptom, count] : evidence.survey)
    survey.push_back({symptom, count, symptom == evidence.symptom});
  std::map<std::string, Tally> commits;
  for (std::size_t commit = 0; commit < evidence.tallies.size(); ++commit) {
    if (evidence.tallies[commit] != Tally{}) commits[history.id(commit)] = evidence.tallies[commit];
  }
  JsonWriter writer;
  journal_keys(writer, evidence, survey, commits);
  return dump_json(writer.take());
}

std::optional<Evidence> read_journal(const History& history, std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return std::nullopt;
  Evidence evidence;
  std::vector<Sighting> survey;
  std::map<std::string, Tally> commits;
  try {
    JsonReader reader(*json);
    journal_keys(reader, evidence, survey, commits);
  } catch (const JsonMismatch&) {
    return std::nullopt;
  }
  for (const auto& [symptom, count, chosen] : survey) {
    evidence.survey[symptom] = count;
    if (chosen) evidence.symptom = symptom;
  }
  for (std::size_t commit = 0; commit < history.size(); ++commit) {
    const auto saved = commits.extract(history.id(commit));
    evidence.tallies.push_back(saved ? saved.mapped() : Tally{});
  }
  return commits.empty() ? std::optional(evidence) : std::nullopt;
}

}  // namespace holdfast::bisect

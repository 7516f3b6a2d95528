#include <holdfast/bisect/journal.hpp>

#include <holdfast/base/json.hpp>

namespace holdfast::bisect {

std::string write_journal(const History& history, const Evidence& evidence) {
  Json json{{"trials", evidence.trials},
            {"runs", evidence.runs},
            {"survey", Json::array()},
            {"commits", Json::object()}};
  for (const auto& [symptom, count] : evidence.survey) {
    json["survey"].push_back({{"subject", symptom.subject},
                              {"manner", symptom.manner},
                              {"promise", symptom.promise},
                              {"relative", symptom.relative},
                              {"count", count},
                              {"chosen", symptom == evidence.symptom}});
  }
  for (std::size_t commit = 0; commit < evidence.tallies.size(); ++commit) {
    const Tally& tally = evidence.tallies[commit];
    if (tally == Tally{}) continue;
    json["commits"][history.id(commit)] = {{"shown", tally.shown},
                                           {"clear", tally.clear},
                                           {"unclear", tally.unclear},
                                           {"skipped", tally.skipped}};
  }
  return dump_json(json);
}

std::optional<Evidence> read_journal(const History& history, std::string_view text) {
  const auto json = parse_json(text);
  if (!json) return std::nullopt;
  try {
    Evidence evidence{.trials = json->at("trials"), .runs = json->at("runs")};
    for (const auto& seen : json->at("survey")) {
      const Symptom symptom{seen.at("subject").get<std::string>(), seen.at("manner").get<std::string>(),
                            seen.at("promise"), seen.at("relative")};
      evidence.survey[symptom] = seen.at("count");
      if (seen.at("chosen") == true) evidence.symptom = symptom;
    }
    const auto& commits = json->at("commits");
    std::size_t matched = 0;
    evidence.tallies.resize(history.size());
    for (std::size_t commit = 0; commit < history.size(); ++commit) {
      const auto saved = commits.find(history.id(commit));
      if (saved == commits.end()) continue;
      ++matched;
      evidence.tallies[commit] = {saved->at("shown"), saved->at("clear"), saved->at("unclear"),
                                  saved->at("skipped").get<std::string>()};
    }
    return matched == commits.size() ? std::optional(evidence) : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace holdfast::bisect

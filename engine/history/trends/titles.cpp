// Which runs are of one check.
#include <map>
#include <set>

#include "engine/history/run.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::history {

void give_titles(std::vector<Run>& runs, Run* coming) {
  const auto for_each_check = [&](const auto& visit) {
    for (auto& run : runs) {
      for (auto& check : run.checks) visit(run, check);
    }
    for (std::size_t at = 0; coming != nullptr && at < coming->checks.size(); ++at)
      visit(*coming, coming->checks[at]);
  };
  struct Namesakes {
    std::set<std::string> titles{};
    std::map<std::string, std::set<std::string>> by_machine{};
  };
  std::map<std::string, Namesakes> by_name;
  for_each_check([&](const Run& run, CheckRun& check) {
    if (check.project.empty()) return;
    check.title = report::title_of(check.project == "." ? "" : check.project, check.name, check.label);
    by_name[check.name].titles.insert(check.title);
    by_name[check.name].by_machine[run.machine].insert(check.title);
  });
  for_each_check([&](const Run& run, CheckRun& check) {
    Namesakes& namesakes = by_name[check.name];
    if (namesakes.titles.size() <= 1) {
      check.title = check.name;
    } else if (check.project.empty()) {
      const auto& alike = namesakes.by_machine[run.machine];
      check.title = alike.size() == 1 ? *alike.begin() : check.name;
    }
  });
}

std::string_view name_in(std::string_view title) {
  title = title.substr(0, title.find(" ["));
  return title.substr(title.rfind('/') + 1);
}

}  // namespace holdfast::history

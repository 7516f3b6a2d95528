#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/project.hpp"
#include "engine/process/secrets.hpp"

namespace holdfast::gate {

std::string shown_command(const checks::CheckConfig& common) {
  std::vector<std::string> words;
  for (const auto& word : common.run)
    words.push_back(process::mask_secrets(word, checks::secret_values(common)));
  return shell_join(words);
}

std::string list_as_json(const std::vector<const Entry*>& entries) {
  Json listed = Json::array();
  for (const Entry* entry : entries) {
    const checks::CheckConfig& common = entry->check->common();
    listed.push_back({{"name", common.name},
                      {"kind", entry->check->kind()},
                      {"description", common.description},
                      {"tags", common.tags},
                      {"required", common.required},
                      {"scheduled", common.scheduled},
                      {"serial", entry->check->needs_quiet()}});
  }
  return dump_json({{"schema", 1}, {"checks", listed}});
}

}  // namespace holdfast::gate

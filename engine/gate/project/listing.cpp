#include "engine/base/json.hpp"
#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/project/project.hpp"

namespace holdfast::gate {

std::string shown_command(const checks::CheckConfig& common) { return masked(shell_join(common.run)); }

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
                      {"serial", entry->check->traits().needs_quiet}});
  }
  return dump_json({{"schema", 1}, {"checks", listed}});
}

}  // namespace holdfast::gate

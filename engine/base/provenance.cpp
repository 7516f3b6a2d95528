#include <holdfast/base/provenance_json.hpp>

namespace holdfast {
namespace {

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename T>
std::optional<T> unless_null(const Json& json) {
  return json.is_null() ? std::optional<T>() : json.get<T>();
}

}  // namespace

std::string_view version() { return HOLDFAST_VERSION; }

Json git_to_json(const std::optional<GitState>& git) {
  if (!git) return nullptr;
  Json json{{"commit", or_null(git->commit)},
            {"branch", or_null(git->branch)},
            {"dirty", or_null(git->dirty)},
            {"diffSha256", or_null(git->diff_sha256)}};
  if (!git->problem.empty()) json["problem"] = git->problem;
  return json;
}

std::optional<GitState> git_from_json(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return GitState{.commit = unless_null<std::string>(json.at("commit")),
                  .branch = unless_null<std::string>(json.at("branch")),
                  .dirty = unless_null<bool>(json.at("dirty")),
                  .diff_sha256 = unless_null<std::string>(json.at("diffSha256")),
                  .problem = json.value("problem", "")};
}

Json machine_to_json(const Machine& machine) {
  return {{"platform", machine.platform},
          {"arch", machine.arch},
          {"cores", machine.cores},
          {"holdfast", machine.holdfast}};
}

Machine machine_from_json(const Json& json) {
  return {.platform = json.at("platform").get<std::string>(),
          .arch = json.at("arch").get<std::string>(),
          .cores = json.at("cores").get<int>(),
          .holdfast = json.at("holdfast").get<std::string>()};
}

}  // namespace holdfast

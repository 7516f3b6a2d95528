#include "engine/ci/event.hpp"

#include "engine/base/json.hpp"

namespace holdfast::workspace {
namespace {

void imply(Event& event, Event::Rule rule, const std::string& commit) {
  // Both platforms write zeros where there is no commit.
  if (event.rule != Event::Rule::default_branch || commit.find_first_not_of('0') == std::string::npos) return;
  event.rule = rule;
  event.commit = commit;
}

/// On any other branch, the tip before a push would let a second push hide what the first did.
bool may_be_default(const std::string& branch, const Event& event) {
  return branch.empty() || event.default_branch.empty() || branch == event.default_branch;
}

std::string branch_of(const std::string& ref) {
  constexpr std::string_view heads = "refs/heads/";
  return ref.starts_with(heads) ? ref.substr(heads.size()) : ref;
}

Event github_event(const Variables& variable, const Json& payload, const std::string& head,
                   const std::vector<std::string>& parents) {
  const auto field = [&](const char* pointer) {
    const Json::json_pointer at(pointer);
    return payload.contains(at) ? payload.at(at) : Json();
  };
  const auto text = [&](const char* pointer) {
    return field(pointer).is_string() ? field(pointer).get<std::string>() : "";
  };
  const auto name = variable("GITHUB_EVENT_NAME");
  const auto authors_commit = text("/pull_request/head/sha");
  Event event{.forced = field("/forced") == true,
              .default_branch = text("/repository/default_branch"),
              .heads = {variable("GITHUB_SHA")},
              .repository = variable("GITHUB_REPOSITORY"),
              .full_history = "give actions/checkout `fetch-depth: 0`",
              .checkout_advice = "run the gate on `pull_request`, with no `ref` for actions/checkout"};
  if (!event.heads.front().empty()) event.heads.push_back(authors_commit);

  // Other events, such as pull_request_target, name the default branch too, and may run anyone's code.
  event.on_default_branch =
      name == "schedule" ||
      ((name == "push" || name == "workflow_dispatch") && !event.default_branch.empty() &&
       variable("GITHUB_REF") == "refs/heads/" + event.default_branch);
  if (name == "merge_group") {
    // A queue may merge its earlier entries on the last one's verdict, and the event does not say if it will.
    if (head != event.heads.front()) event.proposal = text("/merge_group/head_sha");
    event.branch = branch_of(text("/merge_group/base_ref"));
    if (!event.branch.empty()) event.rule = Event::Rule::target;
    imply(event, Event::Rule::commit, text("/merge_group/base_sha"));
  } else if (name == "push") {
    if (may_be_default(branch_of(text("/ref").empty() ? variable("GITHUB_REF") : text("/ref")), event))
      imply(event, Event::Rule::previous_tip, text("/before"));
  } else if (name.starts_with("pull_request")) {
    // The job's own commit holds the change, unless it is the target's.
    if (head != event.heads.front() || name == "pull_request_target") event.proposal = authors_commit;
    event.commit = text("/pull_request/base/sha");
    event.branch = text("/pull_request/base/ref");
    if (event.branch.empty()) event.branch = variable("GITHUB_BASE_REF");
    // A branch that has had its target merged in has two parents too, the other way round.
    const bool is_trial_merge =
        parents.size() == 2 && (authors_commit.empty() ? name == "pull_request" && head == event.heads.front()
                                                       : parents.back() == authors_commit);
    // pull_request.base.sha can be older than the first parent, which would blame other people's commits.
    if (is_trial_merge) {
      imply(event, Event::Rule::commit, parents.front());
    } else if (!event.branch.empty() || !event.commit.empty()) {
      event.rule = Event::Rule::target;
    }
  } else if (name == "issue_comment" && field("/issue/pull_request").is_object()) {
    event.proposal = "";
  } else if (name == "workflow_run" && text("/workflow_run/event").starts_with("pull_request")) {
    event.proposal = text("/workflow_run/head_sha");
  }
  return event;
}

Event gitlab_event(const Variables& variable, const std::vector<std::string>& parents) {
  Event event{.default_branch = variable("CI_DEFAULT_BRANCH"),
              .heads = {variable("CI_COMMIT_SHA")},
              .repository = variable("CI_PROJECT_PATH"),
              .full_history = "set the variable `GIT_DEPTH: \"0\"`",
              .checkout_advice = "check out $CI_COMMIT_SHA before the gate runs"};
  const auto type = variable("CI_MERGE_REQUEST_EVENT_TYPE");
  if (!type.empty()) event.proposal = event.heads.front();
  // In a fast-forward train, the only parent is the merge request's own commit.
  const std::string first_parent = parents.size() == 2 ? parents.front() : "";
  // The first of these that has a commit wins.
  if (type == "merged_result" || type == "merge_train") {
    for (const auto& commit : {variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), first_parent}) {
      imply(event, Event::Rule::commit, commit);
    }
  }
  imply(event, Event::Rule::commit, variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
  const auto branch = variable("CI_COMMIT_BRANCH");
  event.on_default_branch = !branch.empty() && branch == event.default_branch &&
                            !variable("CI_PIPELINE_SOURCE").ends_with("request_event");
  if (may_be_default(branch.empty() ? variable("CI_COMMIT_REF_NAME") : branch, event))
    imply(event, Event::Rule::previous_tip, variable("CI_COMMIT_BEFORE_SHA"));
  imply(event, Event::Rule::commit, variable("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA"));
  return event;
}

}  // namespace

Event read_event(const Variables& variable, const std::string& payload, const std::string& head,
                 const std::vector<std::string>& parents) {
  Event event;
  if (!variable("GITHUB_EVENT_NAME").empty()) {
    event = github_event(variable, payload.empty() ? Json() : *parse_json(payload), head, parents);
  } else if (!variable("GITLAB_CI").empty()) {
    event = gitlab_event(variable, parents);
  }
  std::erase(event.heads, "");
  return event;
}

}  // namespace holdfast::workspace

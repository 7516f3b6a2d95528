// holdfast.yml. What follows a form feed in the input is the project's README.md.
#include "engine/gate/project/project.hpp"
#include "invariants.hpp"

using namespace holdfast;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto parts = split(fuzz::as_text(data, size), '\f');
  const gate::Files files{
      .read = [&](const std::string& path) -> std::optional<std::string> {
        if (path == "holdfast.yml") return std::string(parts[0]);
        return path == "README.md" && parts.size() > 1 ? std::optional<std::string>(parts[1]) : std::nullopt;
      },
      .glob =
          [&](const std::string& pattern) {
            return std::vector<std::string>(parts.size() > 1 && path_match(pattern, "README.md") ? 1 : 0,
                                            "README.md");
          }};
  try {
    const auto project = gate::load_project("/holdfast.yml", files);
    // A gate with no check, or with a check that runs nothing, could never fail.
    INVARIANT(!project.entries.empty());
    for (const auto& entry : project.entries) {
      const auto& common = entry.check->common();
      INVARIANT(project.find(common.name) == &entry);
      INVARIANT(!common.run.empty() || !entry.check->traits().needs_command);
      INVARIANT(common.place.line > 0);
    }
  } catch (const Error& error) {
    INVARIANT(contains(error.what(), "holdfast.yml") || contains(error.what(), "README.md"));
  }
  return 0;
}

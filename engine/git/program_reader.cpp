#include "engine/base/text.hpp"
#include "engine/git/program.hpp"
#include "engine/git/reader.hpp"

namespace holdfast::git {
namespace {

class ProgramReader : public Reader {
 public:
  explicit ProgramReader(const std::filesystem::path& root) : git_(root) {}

  Head head() const override {
    Head head;
    if (auto branch = *git_.line({"branch", "--show-current"}); !branch.empty()) head.branch = branch;
    // Only a branch that does not exist yet has no commit. One whose commit is lost is an error.
    if (git_.run({"rev-parse", "--quiet", "--verify", "HEAD"})) head.commit = resolve("HEAD");
    return head;
  }

  std::string resolve(const std::string& revision) const override {
    return *git_.line({"rev-parse", "--verify", revision + "^{commit}"});
  }

  Entries tree(const std::string& commit) const override { return list({"ls-tree", "-rz", commit}); }

  Entry entry(const std::string& commit, const std::string& path) const override {
    return list({"--literal-pathspecs", "ls-tree", "-rz", commit, "--", path})[path];
  }

  std::string object(const std::string& type, const std::string& id) const override {
    return *git_.run({"cat-file", type, id});
  }

  bool tracks(const std::string& path) const override {
    const auto listed = git_.run({"--literal-pathspecs", "ls-files", "-z", "--", path});
    return listed->starts_with(path + '\0');
  }

  Entries uncommitted(const PathTest& is_own) const override { return staged_changes(git_.folder(), is_own); }

 private:
  /// Reads "MODE TYPE ID\tPATH".
  Entries list(const Program::Words& arguments) const {
    Entries entries;
    const auto lines = git_.items(arguments, '\0');
    for (const auto& line : *lines) {
      const auto tab = line.find('\t');
      const auto fields = split(std::string_view(line).substr(0, tab), ' ');
      entries[line.substr(tab + 1)] = {static_cast<unsigned>(std::stoul(line, nullptr, 8)),
                                       std::string(fields.at(2))};
    }
    return entries;
  }

  Program git_;
};

}  // namespace

std::unique_ptr<Reader> program_reader(const std::filesystem::path& root) {
  return std::make_unique<ProgramReader>(root);
}

}  // namespace holdfast::git

#pragma once
// Which tests a change added or edited, from the files that it changed and the tests that the runner reports.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"
#include "engine/checks/flake/runners/runner.hpp"
#include "engine/checks/step/declarations.hpp"

namespace holdfast::checks::step {

enum class Edit {
  none,
  moved,     ///< the same code, in another file or suite, or under another name
  possibly,  ///< the change may have added or edited it, and only the base can tell
  edited,
  added
};

inline bool is_repeated(Edit edit) { return edit >= Edit::possibly; }

struct EditedTest {
  Edit edit = Edit::none;
  Place place{};
  std::string former_name{};  ///< as the base reports it, if the change has renamed it
};

struct TracedEdits {
  std::map<std::string, EditedTest> by_id{};
  std::set<std::string> untraced{};  ///< names that the change declares, and no test has
};

class Edits {
 public:
  /// With no `syntax`, any line may declare a test, and so nothing is certain.
  Edits(const std::vector<ChangedFile>& files, const flake::SourceSyntax& syntax);

  TracedEdits trace(const std::vector<flake::TestTally>& tests) const;
  /// The added or edited test whose code has this place, as a failure's text spells it.
  EditedTest at(const Place& place) const;
  /// Whether the test is named like a changed file that is itself a test, as a script or a plain program is.
  bool has_file_named_like(const flake::TestName& test) const;

 private:
  struct Declared : Declaration {
    std::string path{};
    Edit edit = Edit::none;
    std::string former_name{};
  };
  struct Fit;

  void find_new_words(const std::vector<ChangedFile>& files);
  std::vector<Fit> fits_of(const std::vector<flake::TestTally>& tests) const;
  bool is_newly_named(const flake::TestName& test) const;

  bool knows_syntax_;
  std::vector<Declared> declared_;
  std::set<std::string> new_words_;         ///< names and strings that no changed file had before
  std::set<std::string> files_with_tests_;  ///< the stems of those that changed
  std::set<std::string> test_files_;        ///< by their plain names
};

}  // namespace holdfast::checks::step

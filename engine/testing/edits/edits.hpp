#pragma once
// Which tests a change added, edited or dropped, from the files that it changed and the tests that the runner
// reports.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/checks/context.hpp"
#include "engine/source/source_text.hpp"
#include "engine/testing/runners/runner.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::flake {

enum class Edit {
  none,
  moved,     ///< the same code, in another file or suite, or under another name
  possibly,  ///< the change may have added or edited it, and only the base can tell
  edited,
  added
};

inline bool is_repeated(Edit edit) { return edit >= Edit::possibly; }

struct Declaration {
  std::string name{};                 ///< empty if the code works it out
  std::vector<std::string> scopes{};  ///< the names of the suites, classes and modules around it
  std::string suite{};                ///< as the declaration itself names it
  int first_line = 0;                 ///< with its decorators
  int last_line = 0;
  std::string code{};  ///< without comments and layout

  // What Edits adds.
  std::string path{};
  Edit edit = Edit::none;
  std::string former_name{};
  bool may_be_switched_off = false;  ///< by this change
};

/// As far as `start`, a SourceSyntax's `declaration`, and indentation show. No language is parsed.
std::vector<Declaration> declarations_in(std::string_view source, const Regex& start, Language language);

struct EditedTest {
  Edit edit = Edit::none;
  Place place{};
  std::string former_name{};  ///< as the base reports it, if the change has renamed it
  std::optional<report::TestChange> change{};
};

struct TracedEdits {
  std::map<std::string, EditedTest> by_id{};
  std::set<std::string> untraced{};          ///< names that the change declares, and no test has
  std::set<std::string> untraced_symbols{};  ///< how a compiled program that holds one of them spells it
  std::map<std::string, Place> removed{};    ///< by a name made from the source

  EditedTest of(const std::string& id) const { return by_id.contains(id) ? by_id.at(id) : EditedTest{}; }
};

class Edits {
 public:
  /// With no `syntax`, any line may declare a test, and so nothing is certain.
  /// Only tests in `folder`, which is from the top, count as removed.
  Edits(const std::vector<ChangedFile>& files, const SourceSyntax& syntax, const std::string& folder = {});

  TracedEdits trace(const std::vector<TestTally>& tests) const;
  /// The added or edited test whose code has this place, as a failure's text spells it.
  EditedTest at(const Place& place) const;
  /// Whether the test is named like a changed file that is itself a test, as a script or a plain program is.
  bool has_file_named_like(const TestName& test) const;

 private:
  struct Fit;

  void find_new_words(const std::vector<ChangedFile>& files);
  void find_switches(const std::vector<ChangedFile>& files, const std::vector<Declaration>& before);
  static void trace_unreported(const Declaration& suspect, const std::vector<TestTally>& tests,
                               TracedEdits& traced);
  void trace_removals(const std::vector<TestTally>& tests, TracedEdits& traced) const;
  std::vector<Fit> fits_of(const std::vector<TestTally>& tests) const;
  bool is_newly_named(const TestName& test) const;

  bool knows_syntax_;
  std::vector<Declaration> declared_;
  std::vector<Declaration> gone_;           ///< as the base declares them
  std::set<std::string> new_words_;         ///< names and strings that no changed file had before
  std::set<std::string> files_with_tests_;  ///< the stems of those that changed
  std::set<std::string> test_files_;        ///< by their plain names
};

/// The changed files that may hold the runner's tests.
Result<std::vector<ChangedFile>> changed_sources(const SourceSyntax& syntax, Context& context);

std::string stem_of(std::string_view path);
/// The language whose comments and strings are most like the file's.
Language language_like(std::string_view path);
/// What a test may be called in its source: each title in its id, and each part of a qualified name, with and
/// without parameters.
std::set<std::string> spellings_of(const TestName& test);
/// `tests/test_a.py::test_b` as a report has it, which is `tests.test_a.test_b`. Any other name stays as it
/// is.
std::string as_dotted_id(const std::string& name);

}  // namespace holdfast::checks::flake

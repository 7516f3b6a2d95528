#include "engine/testing/edits/edits.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <unordered_map>

#include "engine/base/text.hpp"

namespace holdfast::checks::flake {
namespace {

/// A line that has a name as its first or second word: `name() {`, `def name(`, `check "name"`.
constexpr std::string_view any_declaration =
    R"re((?m)^[ \t]*(?:[\w@.]+[ (]+)?(?:'([^'\n]+)'|"([^"\n]+)"|([\w-]+)))re";

std::string identity_of(const Declaration& test) {
  return test.path + "\n" + join(test.scopes, "\n") + "\n" + test.name;
}

/// What stays the same when a test is renamed.
std::string body_of(const Declaration& test) {
  const auto at = test.name.empty() ? std::string::npos : test.code.find(test.name);
  return at == std::string::npos ? test.code : std::string(test.code).erase(at, test.name.size());
}

/// "io-test" for tests/IO_test.cc.
std::string plain_name(std::string_view path) { return replace_all(lower(stem_of(path)), "_", "-"); }

/// A title with placeholders, as a glob; empty for any other.
std::string glob_of(const std::string& title) {
  static const Regex placeholder(R"([$#]\{[^}]*\}|\$[\w.]+|%[a-zA-Z#$])");
  const std::string glob = placeholder.replace_all(title, "*");
  return glob == title ? "" : "*" + glob;
}

std::set<std::string> words_in(std::string_view text) {
  static const Regex word(R"(\w[\w-]*)");
  static const Regex literal(R"re("([^"\n]+)"|'([^'\n]+)')re");
  std::set<std::string> words;
  for (const auto& match : word.find_all(text)) words.emplace(match[0]);
  for (const auto& match : literal.find_all(text))
    words.insert(replace_all(std::string(match[1]).append(match[2]), " ", "_"));
  return words;
}

}  // namespace

std::string stem_of(std::string_view path) {
  const std::string name = std::filesystem::path(path).filename();
  return name.substr(0, name.find('.'));
}

Language language_like(std::string_view path) {
  static const Regex with_slashes(R"(\.(?:java|kts?|scala|cs|cu|swift|dart|php)$)");
  return language_of(path).value_or(with_slashes.found_in(path) ? Language::c : Language::python);
}

std::set<std::string> spellings_of(const TestName& test) {
  static const Regex identifier(R"(\w+)");
  const std::string& name = test.name;
  std::set<std::string> spellings{name};
  const std::string titles = replace_all(test.id + " > " + name, testreports::suite_separator, "\n");
  for (const auto title : split(titles, '\n')) spellings.emplace(title);
  for (auto at = name.find('/'); at != std::string::npos; at = name.find('/', at + 1))
    spellings.insert(name.substr(0, at));
  if (name.starts_with("Scenario: ")) spellings.insert(name.substr(10, name.find('/') - 10));
  const std::string bare = name.substr(0, name.find_first_of("[(<"));
  if (contains(bare, " ")) return spellings;
  for (const auto& word : identifier.find_all(bare)) spellings.emplace(word[0]);
  return spellings;
}

std::string as_dotted_id(const std::string& name) {
  static const Regex by_file(R"(^([^:]+)\.\w+(::[^\[]+)(.*)$)");
  const auto match = by_file.find(name);
  if (match.empty()) return name;
  return replace_all(match[1], "/", ".") + replace_all(match[2], "::", ".") + std::string(match[3]);
}

Result<std::vector<ChangedFile>> changed_sources(const SourceSyntax& syntax, Context& context) {
  static const Regex not_own(
      R"((?:^|/)(?:node_modules|site-packages|_deps|CMakeFiles|target/(?:debug|release|generated[\w-]*))/|)"
      R"(\.(?:md|rst|log)$|holdfast\.ya?ml$)");
  const Regex sources(syntax.files);
  return context.changes(
      [&](const std::string& path) { return !not_own.found_in(path) && sources.found_in(path); });
}

/// A test that a declaration may stand for.
struct Edits::Fit {
  const Declaration* declared = nullptr;
  const TestTally* test = nullptr;
  std::string owner{};  ///< its id up to the declared name, which its parameters and subtests share
  int score = 0;        ///< how much else about the two agrees
};

Edits::Edits(const std::vector<ChangedFile>& files, const SourceSyntax& syntax, const std::string& folder)
    : knows_syntax_(!syntax.declaration.empty()) {
  static const Regex about_tests(R"((?i)test|spec|check|(?:^|/)t/)");
  const Regex start(knows_syntax_ ? syntax.declaration : any_declaration);
  std::set<std::string> old_names, old_tests;
  std::map<std::string, int> copies_gained;
  std::multimap<std::string, Declaration> by_body;
  std::vector<Declaration> before;
  for (const auto& file : files) {
    for (auto& old : declarations_in(file.before, start, language_like(file.path))) {
      old.path = file.path;
      old_names.insert(identity_of(old));
      old_tests.insert(identity_of(old) + old.code);
      --copies_gained[old.code];
      by_body.emplace(body_of(old), old);
      before.push_back(std::move(old));
    }
    const std::size_t earlier = declared_.size();
    for (auto& now : declarations_in(file.after, start, language_like(file.path))) {
      ++copies_gained[now.code];
      declared_.emplace_back(std::move(now)).path = file.path;
    }
    const bool may_be_one_test = !file.after.empty() && (!knows_syntax_ || declared_.size() == earlier);
    if (may_be_one_test && (file.before.empty() || about_tests.found_in(file.path)))
      test_files_.insert(plain_name(file.path));
  }
  std::set<std::string> kept;
  for (auto& test : declared_) {
    const std::string name = identity_of(test);
    test.edit = old_tests.contains(name + test.code) ? Edit::none
                : copies_gained[test.code] <= 0      ? Edit::moved
                : old_names.contains(name) && (knows_syntax_ || about_tests.found_in(test.path))
                    ? Edit::edited
                : knows_syntax_ ? Edit::added
                                : Edit::possibly;
    const auto [first, last] = by_body.equal_range(body_of(test));
    const auto is_gone = [&](const auto& old) { return copies_gained[old.second.code] < 0; };
    if (const auto old = std::find_if(first, last, is_gone); test.edit == Edit::added && old != last) {
      ++copies_gained[old->second.code];
      test.edit = Edit::moved;
      test.former_name = old->second.name;
    }
    // One that is edited on its way to another file or suite still has its name.
    kept.insert(test.edit == Edit::added ? test.name : name);
  }
  find_new_words(files);
  if (!knows_syntax_) return;
  find_switches(files, before);
  for (const auto& old : before) {
    // A compiled suite may run in any folder, and elsewhere a function's name alone does not make it a test.
    const Language language = language_like(old.path);
    const bool is_of_suite = (language == Language::c || old.path.starts_with(folder)) &&
                             (language != Language::python || about_tests.found_in(old.path));
    if (is_of_suite && !old.name.empty() && !kept.contains(identity_of(old)) && !kept.contains(old.name) &&
        copies_gained[old.code]++ < 0)
      gone_.push_back(old);
  }
}

void Edits::find_new_words(const std::vector<ChangedFile>& files) {
  std::set<std::string> old_words;
  for (const auto& file : files) {
    old_words.merge(words_in(file.before));
    const bool has_tests =
        std::ranges::any_of(declared_, [&](const auto& test) { return test.path == file.path; });
    if (has_tests) new_words_.merge(words_in(file.after));
    if (has_tests) files_with_tests_.insert(stem_of(file.path));
  }
  std::erase_if(new_words_, [&](const auto& word) { return old_words.contains(word); });
}

/// A new row in a table of cases, a subclass and a macro each give a new test, and change no declaration.
bool Edits::is_newly_named(const TestName& test) const {
  static const Regex parameter(R"(\[(.+)\]$|/([^/]*[^/\d][^/]*)$|::(\w+)$)");
  static const Regex word(R"(\w+)");
  const auto is_new = [&](std::string_view words) {
    return new_words_.contains(replace_all(words, " ", "_"));
  };
  if (new_words_.empty()) return false;
  const auto match = parameter.find(test.name);
  if (!match.empty() && is_new(std::string(match[1]).append(match[2]).append(match[3]))) return true;
  if (!knows_syntax_) return is_new(test.name);
  // Only what follows the file's name is written in that file.
  for (const auto& stem : files_with_tests_) {
    const auto at = test.id.find(stem);
    const bool is_whole_name = at != std::string::npos &&
                               contains("./ :", test.id.substr(at + stem.size(), 1)) &&
                               (at == 0 || contains("./ ", test.id.substr(at - 1, 1)));
    if (!is_whole_name) continue;
    const std::string_view rest = std::string_view(test.id).substr(
        std::min(std::max(at + stem.size(), test.id.find(" > ") + 1), test.id.size()));
    if (std::ranges::any_of(word.find_all(rest), [&](const auto& each) { return is_new(each[0]); }))
      return true;
  }
  return false;
}

bool Edits::has_file_named_like(const TestName& test) const {
  return test_files_.contains(plain_name(test.name)) ||
         (!knows_syntax_ && contains(test.id, "/") &&
          test_files_.contains(plain_name(test.id.substr(0, test.id.find(' ')))));
}

std::vector<Edits::Fit> Edits::fits_of(const std::vector<TestTally>& tests) const {
  std::unordered_multimap<std::string, const Declaration*> by_name;
  std::vector<std::pair<std::string, const Declaration*>> by_glob;
  for (const auto& declared : declared_) {
    if (!declared.name.empty()) by_name.emplace(declared.name, &declared);
    if (auto glob = glob_of(declared.name); !glob.empty() || declared.name.empty())
      by_glob.emplace_back(std::move(glob), &declared);
  }
  std::vector<Fit> fits;
  for (const auto& test : tests) {
    const std::string& id = test.name.id;
    const std::string file = stem_of(test.place.file);
    const auto is_on_line = [&](const Declaration& declared) {
      return test.place.line >= declared.first_line && test.place.line <= declared.last_line;
    };
    const auto add = [&](const Declaration& declared, std::size_t owner_length, int score) {
      if (!file.empty() && file != stem_of(declared.path)) return;
      const std::string folder = std::filesystem::path(declared.path).parent_path().filename();
      for (const auto& hint : declared.scopes) score += contains(id, hint) ? 1 : 0;
      for (const auto& hint : {stem_of(declared.path), folder + ".", folder + "/"})
        score += hint.size() > 1 && contains(id, hint) ? 1 : 0;
      fits.push_back({&declared, &test, id.substr(0, owner_length), score + (is_on_line(declared) ? 10 : 0)});
    };
    for (const auto& spelling : spellings_of(test.name)) {
      const auto [first, last] = by_name.equal_range(spelling);
      for (auto named = first; named != last; ++named)
        add(*named->second, std::min(id.rfind(spelling), id.size()) + spelling.size(), 100);
    }
    for (const auto& [glob, declared] : by_glob) {
      if (glob.empty() ? is_on_line(*declared) : glob_match(glob, test.name.name))
        add(*declared, id.size(), 0);
    }
  }
  return fits;
}

TracedEdits Edits::trace(const std::vector<TestTally>& tests) const {
  // A name may be used in several places, so a fit must be the best for its declaration and for its test.
  auto fits = declared_.empty() ? std::vector<Fit>{} : fits_of(tests);
  std::map<const void*, int> best;
  for (const auto& fit : fits) {
    best[fit.declared] = std::max(best[fit.declared], fit.score);
    best[fit.test] = std::max(best[fit.test], fit.score);
  }
  std::erase_if(fits,
                [&](const Fit& fit) { return fit.score < best[fit.declared] || fit.score < best[fit.test]; });
  std::map<const Declaration*, std::set<std::string>> owners;
  std::map<const TestTally*, int> declarations;
  for (const auto& fit : fits) {
    owners[fit.declared].insert(fit.owner);
    ++declarations[fit.test];
  }

  using enum report::TestChange;
  TracedEdits traced;
  const auto raise = [&](const std::string& id, Edit edit, const Place& place) {
    if (edit != Edit::none && edit > traced.by_id[id].edit)
      std::tie(traced.by_id[id].edit, traced.by_id[id].place) = std::tie(edit, place);
  };
  for (const auto& [declared, test, owner, score] : fits) {
    const bool is_certain = owners[declared].size() == 1 && declarations[test] == 1 && score >= 10;
    raise(test->name.id, is_certain ? declared->edit : std::min(declared->edit, Edit::possibly),
          {declared->path, declared->first_line});
    if (declared->may_be_switched_off && test->runs() == 0) {
      traced.by_id[test->name.id] = {.place = {declared->path, declared->first_line}, .change = skipped};
    } else if (declared->edit != Edit::none && declared->edit != Edit::possibly) {
      traced.by_id[test->name.id].change = declared->edit == Edit::added    ? added
                                           : declared->edit == Edit::edited ? edited
                                                                            : renamed;
    }
    if (!declared->former_name.empty())
      traced.by_id[test->name.id].former_name =
          replace_all(test->name.name, declared->name, declared->former_name);
  }
  std::set<std::string> files_with_untraced;
  for (const auto& declared : declared_) {
    if (owners.contains(&declared)) continue;
    if (declared.may_be_switched_off) trace_unreported(declared, tests, traced);
    if (!is_repeated(declared.edit)) continue;
    files_with_untraced.insert(stem_of(declared.path));
    if (!knows_syntax_ || declared.name.empty()) continue;
    traced.untraced.insert(declared.name);
    if (!declared.suite.empty())
      traced.untraced_symbols.insert(declared.suite + "_" + declared.name + "_Test");
  }
  for (const auto& test : tests) {
    const bool has_unknown_source = !declarations.contains(&test);
    const bool is_new = traced.of(test.name.id).edit != Edit::moved && is_newly_named(test.name);
    if (is_new ||
        (has_unknown_source && files_with_untraced.contains(stem_of(test.place.file)) &&
         !test.place.file.empty()) ||
        (!knows_syntax_ && has_file_named_like(test.name)))
      raise(test.name.id, Edit::possibly, {});
    if (is_new && traced.by_id[test.name.id].change != skipped) traced.by_id[test.name.id].change = added;
  }
  trace_removals(tests, traced);
  return traced;
}

EditedTest Edits::at(const Place& place) const {
  const auto name = std::filesystem::path(place.file).filename();
  for (const auto& declared : declared_) {
    if (declared.edit > Edit::possibly && std::filesystem::path(declared.path).filename() == name &&
        place.line >= declared.first_line && place.line <= declared.last_line)
      return {declared.edit, {declared.path, place.line}};
  }
  return {};
}

}  // namespace holdfast::checks::flake

#pragma once
// Values that must not be shown or stored. Judging sees the raw bytes; text is masked where it is cut, and
// where it leaves holdfast.

#include <bitset>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

class Secrets {
 public:
  /// One way in which a variable's value may be written.
  struct Form {
    std::string text{};
    std::string variable{};
    /// How much of its start or end gives it away: beside an ellipsis, and anywhere.
    std::size_t least_elided = std::string::npos;
    std::size_t least_cut = std::string::npos;
  };

  void add(Form form);
  bool empty() const { return forms_.empty(); }
  /// `text` with "***" in place of each of them. `keep_apart` adds the variable's name, for text that is
  /// compared.
  std::string mask(std::string_view text, bool keep_apart = false) const;
  /// The variable of the first that `text` holds; empty if it holds none.
  std::string variable_in(std::string_view text) const;
  /// How much of `text` can be masked without knowing what follows it.
  std::size_t settled_length(std::string_view text) const;

 private:
  struct Sightings;
  Sightings sightings(std::string_view text) const;

  std::vector<Form> forms_;
  std::bitset<1 << 16> starts_;  ///< the pairs of bytes at which it is worth looking
};

/// Masks a stream, holding back any tail that could be the start of a secret.
class SecretMasker {
 public:
  using Sink = std::function<void(std::string_view)>;

  SecretMasker(std::shared_ptr<const Secrets> secrets, Sink sink)
      : secrets_(std::move(secrets)), sink_(std::move(sink)) {}
  void write(std::string_view bytes);
  void finish();

 private:
  std::shared_ptr<const Secrets> secrets_;
  Sink sink_;
  std::string pending_;
};

/// Those of the whole process, since one check may print what another names.
std::shared_ptr<const Secrets> known_secrets();
void add_known_secrets(const std::vector<Secrets::Form>& forms);
inline std::string masked(std::string_view text) { return known_secrets()->mask(text); }

}  // namespace holdfast

#include "engine/base/json_printer.hpp"

#include "engine/base/bytes.hpp"

namespace holdfast {

void JsonPrinter::open(char bracket) {
  text_ += bracket;
  ++depth_;
  is_empty_ = true;
}

void JsonPrinter::close(char bracket) {
  --depth_;
  if (!std::exchange(is_empty_, false)) text_.append(1, '\n').append(2 * depth_, ' ');
  text_ += bracket;
}

void JsonPrinter::start_item() {
  constexpr std::size_t piece_size = std::size_t{1} << 20;
  if (text_.size() >= piece_size) {
    sink_(text_);
    text_.clear();
  }
  if (!std::exchange(is_empty_, false)) text_ += ',';
  text_ += '\n';
  text_.append(2 * depth_, ' ');
}

void JsonPrinter::start_member(std::string_view name) {
  start_item();
  print_string(name);
  text_ += ": ";
}

void JsonPrinter::print_string(std::string_view text) {
  if (!is_plain_ascii(text) || has_any_of<"\"\\">(text)) return void(text_ += dump_json(text, -1));
  text_ += '"';
  text_ += text;
  text_ += '"';
}

void JsonPrinter::print(const Json& json) {
  if (json.is_string()) return print_string(json.get_ref<const std::string&>());
  if (json.is_number_unsigned()) return print(json.get<std::uint64_t>());
  if (!json.is_structured()) return void(text_ += dump_json(json, -1));
  open(json.is_object() ? '{' : '[');
  for (auto item = json.begin(); item != json.end(); ++item) {
    json.is_object() ? start_member(item.key()) : start_item();
    print(*item);
  }
  close(json.is_object() ? '}' : ']');
}

void JsonPrinter::finish() {
  close('}');
  sink_(text_ += '\n');
}

}  // namespace holdfast

// Debian has no static fmt, so its compiled part is made here, from its headers.
#include <fmt/format-inl.h>

namespace fmt::detail {

template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template char decimal_point_impl<char>(locale_ref);
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;

}  // namespace fmt::detail

// The few type traits that device headers need. They cannot count on <type_traits>.
#pragma once

namespace __heddle {
template <bool, class T = int> struct enable {};
template <class T> struct enable<true, T> { typedef T type; };

template <class... T> struct all_arithmetic { static constexpr bool value = true; };
template <class T, class... Rest> struct all_arithmetic<T, Rest...> {
    static constexpr bool value = (__is_arithmetic(T) || __is_enum(T)) && all_arithmetic<Rest...>::value;
};
template <class Result, class... T> using if_arithmetic = typename enable<all_arithmetic<T...>::value, Result>::type;

// Keeps a parameter out of deduction.
template <class T> using same = typename enable<true, T>::type;
}

// The few type traits that device headers need. They cannot count on <type_traits>.
#pragma once

#ifndef __clang__
#include <type_traits>
#endif

namespace __heddle {
template <bool, class T = int> struct enable {};
template <class T> struct enable<true, T> { typedef T type; };

#ifdef __clang__
#define __HEDDLE_IS_NUMBER(T) __is_arithmetic(T)
#else
#define __HEDDLE_IS_NUMBER(T) std::is_arithmetic<T>::value
#endif
template <class... T> struct all_arithmetic { static constexpr bool value = true; };
template <class T, class... Rest> struct all_arithmetic<T, Rest...> {
    static constexpr bool value = (__HEDDLE_IS_NUMBER(T) || __is_enum(T)) && all_arithmetic<Rest...>::value;
};
template <class Result, class... T> using if_arithmetic = typename enable<all_arithmetic<T...>::value, Result>::type;

// Keeps a parameter out of deduction.
template <class T> using same = typename enable<true, T>::type;
}

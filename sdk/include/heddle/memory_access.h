// Loads and stores with a hint for the caches, and questions about addresses.
#pragma once

#include "libm.h"

namespace __heddle {
template <int bytes> struct word_of;
template <> struct word_of<1> { typedef unsigned char __attribute__((may_alias)) type; };
template <> struct word_of<2> { typedef unsigned short __attribute__((may_alias)) type; };
template <> struct word_of<4> { typedef unsigned __attribute__((may_alias)) type; };
template <> struct word_of<8> { typedef unsigned long __attribute__((may_alias)) type; };

// A value of any type, as words that its alignment allows.
template <class T> struct words_of {
    typedef typename word_of<(alignof(T) < 8 ? alignof(T) : 8)>::type word;
    static constexpr int count = sizeof(T) / sizeof(word);
    word at[count];
};

// These go past any cache that is not coherent.
template <class T> __HEDDLE_DEVICE T load_afresh(const T *from) {
    words_of<T> w;
#pragma unroll
    for (int i = 0; i < w.count; i++) w.at[i] = ((const volatile typename words_of<T>::word *)from)[i];
    return __builtin_bit_cast(T, w);
}
template <class T> __HEDDLE_DEVICE void store_through(T *to, T value) {
    words_of<T> w = __builtin_bit_cast(words_of<T>, value);
#pragma unroll
    for (int i = 0; i < w.count; i++) ((volatile typename words_of<T>::word *)to)[i] = w.at[i];
}
}

// The compiler finds for itself which memory a kernel only reads.
template <class T> __HEDDLE_DEVICE T __ldg(const T *p) { return *p; }
template <class T> __HEDDLE_DEVICE T __ldca(const T *p) { return *p; }
template <class T> __HEDDLE_DEVICE T __ldcs(const T *p) { return *p; }
template <class T> __HEDDLE_DEVICE T __ldlu(const T *p) { return *p; }
template <class T> __HEDDLE_DEVICE T __ldcg(const T *p) { return __heddle::load_afresh(p); }
template <class T> __HEDDLE_DEVICE T __ldcv(const T *p) { return __heddle::load_afresh(p); }
template <class T> __HEDDLE_DEVICE void __stwb(T *p, __heddle::same<T> value) { *p = value; }
template <class T> __HEDDLE_DEVICE void __stcs(T *p, __heddle::same<T> value) { *p = value; }
template <class T> __HEDDLE_DEVICE void __stcg(T *p, __heddle::same<T> value) { *p = value; }
template <class T> __HEDDLE_DEVICE void __stwt(T *p, __heddle::same<T> value) { __heddle::store_through(p, value); }

__HEDDLE_PURE unsigned __isShared(const void *) __HEDDLE_BUILTIN("__hip_is_shared");
__HEDDLE_PURE unsigned __isLocal(const void *) __HEDDLE_BUILTIN("__hip_is_private");
__HEDDLE_DEVICE unsigned __isGlobal(const void *p) { return !__isShared(p) && !__isLocal(p); }

// Loads and stores of values that memory holds in half precision.
#include "type.h"

// The aligned forms give a vector of three the room of four.
#define ROOM(n) (n == 3 ? 4 : n)

#define STORE(name, n, room, mode)                                     \
    void OVERLOAD name##n##mode(VECTOR(n) data, size_t offset, half *p) { \
        UNROLLED_FOR(i, n)                                             \
            (p + offset * room)[i] = convert_half##mode(data[i]);      \
    }
#define STORES_OF_WIDTH(n, mode) STORE(vstore_half, n, n, mode) STORE(vstorea_half, n, ROOM(n), mode)
#define STORES(mode)                                                                                    \
    void OVERLOAD vstore_half##mode(T data, size_t offset, half *p) { p[offset] = convert_half##mode(data); }  \
    void OVERLOAD vstorea_half##mode(T data, size_t offset, half *p) { p[offset] = convert_half##mode(data); } \
    STORES_OF_WIDTH(2, mode) STORES_OF_WIDTH(3, mode) STORES_OF_WIDTH(4, mode)                          \
    STORES_OF_WIDTH(8, mode) STORES_OF_WIDTH(16, mode)

STORES(_rte)
STORES(_rtz)
STORES(_rtp)
STORES(_rtn)

#if BITS == 32
float OVERLOAD vload_half(size_t offset, const half *p) { return p[offset]; }
float OVERLOAD vloada_half(size_t offset, const half *p) { return p[offset]; }

#define LOAD(name, n, room)                                     \
    float##n OVERLOAD name##n(size_t offset, const half *p) {   \
        float##n data;                                          \
        UNROLLED_FOR(i, n)                                      \
            data[i] = (p + offset * room)[i];                   \
        return data;                                            \
    }
#define LOADS(n) LOAD(vload_half, n, n) LOAD(vloada_half, n, ROOM(n))
EACH_WIDTH(LOADS)
#endif

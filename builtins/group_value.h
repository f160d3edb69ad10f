// Moves a value of type T between the lanes of a sub-group.
#pragma once

#include "group.h"
#include "type.h"

HELPER T from_lane(T x, uint lane) {
    U bits = AS(U, x);
    U moved = __heddle_sub_group_shuffle(bits, lane);
#if BITS == 64
    moved |= (U)__heddle_sub_group_shuffle(bits >> 32, lane) << 32;
#endif
    return AS(T, moved);
}

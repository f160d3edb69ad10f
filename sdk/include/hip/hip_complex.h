#pragma once

#include <hip/hip_common.h>
#include <heddle/complex.h>

__HEDDLE_COMPLEX(hip)

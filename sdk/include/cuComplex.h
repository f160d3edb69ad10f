#pragma once

#include <heddle/complex.h>

__HEDDLE_COMPLEX(cu)

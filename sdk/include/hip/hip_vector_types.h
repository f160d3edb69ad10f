#pragma once

#include <hip/hip_common.h>
#include <heddle/vector_types.h>

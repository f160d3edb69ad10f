#pragma once

#include <hip/hip_common.h>
#include <heddle/half.h>

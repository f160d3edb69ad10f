// Run-time compilation of HIP.
#pragma once

#include <stdlib.h>

#include <hip/hip_common.h>
#include <heddle/api/hiprtc_functions.h>

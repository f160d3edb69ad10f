// Run-time compilation of CUDA.
#pragma once

#include <stdlib.h>

#include <heddle/api/nvrtc_functions.h>

// The types of CUDA's runtime.
#pragma once

// Libraries look for this.
#define __DRIVER_TYPES_H__

#ifndef __HEDDLE_RTC__
#include <limits.h>
#endif

#include <heddle/api/cuda_types.h>

#define CUDARTAPI
#define CUDART_CB

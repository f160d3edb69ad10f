#pragma once

#include <cuda_runtime.h>
#include <heddle/groups.h>

#pragma once

#include <hip/hip_runtime.h>
#include <heddle/groups.h>

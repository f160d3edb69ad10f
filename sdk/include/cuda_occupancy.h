// Thrust includes this and uses nothing from it. The runtime's occupancy calls are here; the calculator that needs no device is not.
#pragma once

#include <cuda_runtime_api.h>

// Keeps the driver working while the process exits.
#pragma once

#include <stdbool.h>

// The library under whose name NVIDIA's driver installs its API, and the one that it loads to assemble PTX.
#define HEDDLE_CU_DRIVER "libcuda.so.1"
#define HEDDLE_CU_ASSEMBLER "libnvidia-ptxjitcompiler.so.1"

// Postpones the exit handlers that the driver's loaded libraries register from now on, until the
// application's own have run.
void heddle_cu_postpone_exit_handlers(void);

// These bracket calls that the application knows nothing of, so that exit does not take the driver
// apart under them. The first returns false once exit has begun.
bool heddle_cu_begin_background(void);
void heddle_cu_end_background(void);

// Exit handlers run latest first. If background calls are under way, this has exit wait for them
// before it runs any handler that has been registered so far.
void heddle_cu_renew_exit_guard(void);

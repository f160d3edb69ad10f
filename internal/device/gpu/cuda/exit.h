// Keeps the driver working while the process exits.
#pragma once

#include <stdbool.h>

// Postpones the exit handlers that a library, given by its handle from dlopen, registers from now on,
// until the application's own have run.
void heddle_cu_postpone_exit_handlers(void *library);

// These bracket calls that the application knows nothing of, so that exit does not take the driver
// apart under them. The first returns false once exit has begun.
bool heddle_cu_begin_background(void);
void heddle_cu_end_background(void);

// Exit handlers run latest first. If background calls are under way, this has exit wait for them
// before it runs any handler that has been registered so far.
void heddle_cu_renew_exit_guard(void);

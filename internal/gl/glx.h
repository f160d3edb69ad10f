#include <stdint.h>

// An error handler for Xlib, whose own would end the application.
uintptr_t heddle_x_error_handler(void);

// Returns an XExtData for a display, and a flag that is 1 until that display closes. Returns 0 without memory.
uintptr_t heddle_x_watcher(int number, int **open);

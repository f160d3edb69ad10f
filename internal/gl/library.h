#include <stdint.h>

// Calls a function with eleven words. Once the process is exiting, it gives 0 instead.
uintptr_t heddle_gl_call(uintptr_t function, uintptr_t *arguments);

// Arranges that our calls have ended before the exit handlers of the libraries loaded so far run.
void heddle_gl_stop_at_exit(void);

// The addresses of dlopen for a library that is loaded already, and of dlsym.
uintptr_t heddle_gl_open_function(void);
uintptr_t heddle_gl_find_function(void);

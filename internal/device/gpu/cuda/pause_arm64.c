#include "calls.h"

// Most cores ignore `yield`.
void heddle_cu_pause(void) { __asm__ volatile("isb"); }

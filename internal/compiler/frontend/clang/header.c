#include "shim.h"

// The header travels inside the compiler, so that users need no clang.
__asm__(".pushsection .rodata\n"
        "base_header:\n"
        ".incbin \"/usr/lib/llvm-22/lib/clang/22/include/opencl-c-base.h\"\n"
        ".byte 0\n"
        ".popsection\n");

extern const char base_header[] __attribute__((visibility("hidden")));

const char *heddle_base_header(void) { return base_header; }

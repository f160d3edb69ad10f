// What the C APIs of clang and LLVM cannot do. Contexts and modules are LLVM's C handles.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HEDDLE_MISSING, HEDDLE_REGULAR, HEDDLE_FOLDER, HEDDLE_UNUSABLE };

struct heddle_file {
    int kind;
    uint64_t id;
    const char *content;
    size_t size;
};

// Runs clang -cc1 with the given arguments, each ended by a NUL. Every file comes from
// heddleLookUp(files, ...). Returns a module or NULL, and a log for the caller to free.
void *heddle_compile(void *context, const char *arguments, size_t size, bool whole, uintptr_t files, char **log);

// Replaces target extension types: samplers by i64, all others by global pointers.
void heddle_lower_opaque_types(void *module);

// Turns a variable into a declaration of one that another object defines.
void heddle_import_variable(void *variable);

// Returns a symbol as the source spells it, for the caller to free.
char *heddle_demangle(const char *symbol);

// The text of clang's opencl-c-base.h.
const char *heddle_base_header(void);

#ifdef __cplusplus
}
#endif

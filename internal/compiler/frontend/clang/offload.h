// The passes over a HIP or CUDA source. Contexts and modules are LLVM's C handles.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_pass heddle_pass;

heddle_pass *heddle_new_pass(void);
void heddle_free_pass(heddle_pass *);

// Adds a file that hides any on disk.
void heddle_add_file(heddle_pass *, const char *path, const char *content, size_t size);

// Runs clang with a driver's arguments, each ended by a NUL. The module stays NULL if they ask for no code.
bool heddle_parse(heddle_pass *, void *context, const char *arguments, size_t size, void **module);

// Optimises a module from heddle_parse, and generates what the arguments ask for. The result lasts as long as the pass.
bool heddle_emit(heddle_pass *, void *module, const char **output, size_t *size);

const char *heddle_log(heddle_pass *);

// Returns the name in a mangled function symbol, for the caller to free; or NULL.
char *heddle_function_name(const char *symbol);

// Turns the constant expressions that use a variable into instructions.
void heddle_expand_constant_users(void *variable);

#ifdef __cplusplus
}
#endif

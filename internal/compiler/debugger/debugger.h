// The edits to debug information that LLVM's C API cannot make. Arguments are LLVM's C handles.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void heddle_flatten_locations(void *module);
void heddle_describe_locals(void *module);
void heddle_forget_absent_variables(void *module);
void heddle_hide_function(void *function);
void heddle_describe_ids(void *array, const char *name);
void heddle_describe_caller(void *caller, void *kernel);
int heddle_is_described(void *function);

#ifdef __cplusplus
}
#endif

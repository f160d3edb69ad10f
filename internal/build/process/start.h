#pragma once

// The most compiler processes that an application has at once.
#define HEDDLE_MAX_COMPILERS 8

// Starts path with the far end of a new socket as descriptor served_on, and output as its stdout
// and stderr. Returns the near end, which forked children close, or a negated errno.
int heddle_spawn(const char *path, int served_on, int output);

// Closes a socket from heddle_spawn.
void heddle_hang_up(int socket);

// Returns the path of the shared library that holds this code, or "" in a program.
const char *heddle_own_library(void);

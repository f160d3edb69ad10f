// What the feature programs share. Each ends with a status other than 0 at its first mistake.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(...)                                                            \
    do {                                                                      \
        if (!(__VA_ARGS__)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
            exit(1);                                                          \
        }                                                                     \
    } while (0)

// CALL takes a call of the runtime that must succeed.
#define CALL(...)                                                                                   \
    do {                                                                                            \
        if (int code_ = (int)(__VA_ARGS__)) {                                                       \
            fprintf(stderr, "%s:%d: error %d from %s\n", __FILE__, __LINE__, code_, #__VA_ARGS__); \
            exit(1);                                                                                \
        }                                                                                           \
    } while (0)

#pragma once

#include <heddle/vector_types.h>

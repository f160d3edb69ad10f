#pragma once

#include <heddle/qualifiers.h>

#pragma once

#include <heddle/half.h>

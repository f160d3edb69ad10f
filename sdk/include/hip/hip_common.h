// Every HIP header starts from this, so that a host compiler needs no macro to choose the platform.
#pragma once

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#include <heddle/qualifiers.h>

// A GPU multiplies and adds to a 64-bit address in one instruction.
#define WIDE_ADDRESSES
#include "image_memory.cl"

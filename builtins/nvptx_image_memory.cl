// A GPU multiplies and adds to a 64-bit address in one instruction.
#define WIDE_ADDRESSES
// internal/device/gpu takes no image whose pixels are not, so one instruction moves any pixel.
#define PIXELS_ARE_ALIGNED
#include "image_memory.cl"

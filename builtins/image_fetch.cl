// Reads of one pixel as floats, which a GPU leaves to its texture units.
#include "image.h"

float4 __heddle_image_fetch(ulong image, int4 place, bool inside) {
    return __heddle_image_float_channels(image, __heddle_image_load(image, 0, place, inside));
}

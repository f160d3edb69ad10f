// What a kernel can ask about an image.
#include "image_types.h"

#define DIMENSIONS_1(Image)
#define DIMENSIONS_2(Image)                                                  \
    int OVERLOAD get_image_height(Image image) { return size_of(image, 0).y; } \
    int2 OVERLOAD get_image_dim(Image image) { return size_of(image, 0).xy; }
#define DIMENSIONS_3(Image)                                                  \
    int OVERLOAD get_image_height(Image image) { return size_of(image, 0).y; } \
    int OVERLOAD get_image_depth(Image image) { return size_of(image, 0).z; } \
    int4 OVERLOAD get_image_dim(Image image) { return (int4)(size_of(image, 0).xyz, 0); }

#define QUERIES(kind, dimensions, layered, n, g, access)                                              \
    int OVERLOAD get_image_width(IMAGE(kind, access) image) { return size_of(image, 0).x; }           \
    size_t OVERLOAD get_image_array_size(IMAGE(kind, access) image) { return size_of(image, 0).z; }   \
    int OVERLOAD get_image_channel_order(IMAGE(kind, access) image) { return order_of(image); }       \
    int OVERLOAD get_image_channel_data_type(IMAGE(kind, access) image) { return type_of(image); }    \
    int OVERLOAD get_image_num_mip_levels(IMAGE(kind, access) image) { return last_level(image) + 1; } \
    DIMENSIONS_##dimensions(IMAGE(kind, access))

EACH_KIND(QUERIES, ro)
EACH_KIND(QUERIES, wo)
EACH_KIND(QUERIES, rw)

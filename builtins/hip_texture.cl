// Texture and surface objects of HIP and CUDA, in software on every device.
//
// A texel travels as the bits of four floats or integers. Callers pass constants for the dimensions and
// for how many channels they want, and every branch here is on those or on the descriptor, which is uniform.
#include "common.h"

enum { SIGNED, UNSIGNED, FLOATING };
enum { WRAP, CLAMP, MIRROR, BORDER };
enum { OUTSIDE_ZERO, OUTSIDE_TRAP, OUTSIDE_CLAMP };

// In place of dimensions: a face of a cube, whose coordinates are from 0 to 1 whatever the descriptor says.
#define FACE 4

struct level {
    ulong start, row_pitch, slice_pitch;
    uint width, height, depth, unused;
};

// Mirrors descriptor in internal/api/hip/texture.go.
struct texture {
    uint kind, channels, channel_bytes;
    uint normalised_values, normalised_coordinates, srgb;
    uint linear, linear_levels;
    uint addressing[3];
    uint level_count;
    float level_bias, least_level, most_level, unused;
    float border[4];
    struct level levels[18];
};

typedef const global struct texture *Texture;
typedef const global struct level *Level;

HELPER Texture texture_at(const generic void *handle) { return (Texture)(ulong)handle; }

HELPER bool gives_floats(Texture t) { return t->kind == FLOATING || t->normalised_values; }

HELPER uint widen(Texture t, uint bits, uint width) {
    int extended = t->kind == SIGNED ? (int)(bits << (32 - width)) >> (32 - width) : (int)bits;
    if (!t->normalised_values) return extended;
    return AS(uint, fmax((float)extended / (t->kind == SIGNED ? (1 << (width - 1)) - 1 : (1 << width) - 1), -1.0f));
}

HELPER float from_srgb(float v) { return v <= 0.04045f ? v / 12.92f : native_powr((v + 0.055f) / 1.055f, 2.4f); }

HELPER uint4 load(Texture t, ulong address, uint wanted) {
    uint4 texel = 0;
    UNROLLED_FOR(i, 4) {
        if ((uint)i >= wanted || (i > 0 && (uint)i >= t->channels)) continue;
        if (t->channel_bytes == 4) {
            texel[i] = ((const global uint *)address)[i];
        } else if (t->channel_bytes == 1) {
            texel[i] = widen(t, ((const global uchar *)address)[i], 8);
            if (i < 3 && t->srgb) texel[i] = AS(uint, from_srgb(AS(float, texel[i])));
        } else {
            ushort bits = ((const global ushort *)address)[i];
            texel[i] = t->kind == FLOATING ? AS(uint, (float)AS(half, bits)) : widen(t, bits, 16);
        }
    }
    return texel;
}

// The two neighbours of a coordinate along one axis. Without filtering only the first counts.
struct axis {
    uint index[2];
    bool inside[2];
    float fraction;
};

HELPER struct axis locate(float x, uint size, uint mode, bool normalised, bool linear) {
    float n = size, centred = (normalised ? x * n : x) - (linear ? 0.5f : 0.0f), first = floor(centred);
    // The hardware's weights have eight bits, and programs compare their results with its.
    struct axis a = {.fraction = linear ? floor((centred - first) * 256 + 0.5f) / 256 : 0};
    UNROLLED_FOR(i, 2) {
        float at = first + i;
        if (mode == WRAP || mode == MIRROR) {
            float period = mode == WRAP ? n : 2 * n;
            at -= period * floor((at + 0.5f) / period);
            at = at < n ? at : period - 1 - at;
        }
        a.index[i] = min((uint)fmin(fmax(at, 0.0f), n), size - 1);
        a.inside[i] = mode != BORDER || (at >= 0 && at < n);
    }
    return a;
}

struct footprint {
    struct axis x, y, z;
};

HELPER struct footprint footprint_of(Texture t, Level l, uint dimensions, float x, float y, float z, int layer, bool linear) {
    bool face = dimensions == FACE, normalised = face || t->normalised_coordinates;
    struct axis flat = {.inside = {true, true}};
    struct footprint f = {locate(x, l->width, face ? CLAMP : t->addressing[0], normalised, linear), flat, flat};
    if (dimensions > 1) f.y = locate(y, l->height, face ? CLAMP : t->addressing[1], normalised, linear);
    if (dimensions == 3) f.z = locate(z, l->depth, t->addressing[2], normalised, linear);
    else f.z.index[0] = f.z.index[1] = min((uint)max(layer, 0), l->depth - 1);
    return f;
}

#define PICK(pair, second) ((second) ? (pair)[1] : (pair)[0])

// Each of the corner's three bits picks a neighbour.
HELPER uint4 corner_of(Texture t, Level l, struct footprint f, uint corner, uint wanted) {
    ulong address = l->start + (ulong)PICK(f.x.index, corner & 1) * (t->channels * t->channel_bytes) +
                    PICK(f.y.index, corner & 2) * l->row_pitch + PICK(f.z.index, corner & 4) * l->slice_pitch;
    uint4 texel = load(t, address, wanted);
    bool inside = PICK(f.x.inside, corner & 1) & PICK(f.y.inside, corner & 2) & PICK(f.z.inside, corner & 4);
    UNROLLED_FOR(i, 4) {
        uint border = gives_floats(t) ? AS(uint, t->border[i]) : (uint)(int)t->border[i];
        texel[i] = inside ? texel[i] : border;
    }
    return texel;
}

HELPER uint4 sample(Texture t, Level l, uint dimensions, uint wanted, float x, float y, float z, int layer) {
    if (!t->linear) return corner_of(t, l, footprint_of(t, l, dimensions, x, y, z, layer, false), 0, wanted);
    struct footprint f = footprint_of(t, l, dimensions, x, y, z, layer, true);
    float4 sum = 0;
    _Pragma("nounroll") for (uint corner = 0; corner < (dimensions == FACE ? 4 : 1u << dimensions); corner++) {
        float weight = (corner & 1 ? f.x.fraction : 1 - f.x.fraction) * (corner & 2 ? f.y.fraction : 1 - f.y.fraction) *
                       (corner & 4 ? f.z.fraction : 1 - f.z.fraction);
        float4 texel = AS(float4, corner_of(t, l, f, corner, wanted));
        sum += weight == 0 ? 0 : weight * texel; // An infinity next door must not spread.
    }
    return AS(uint4, sum);
}

#define ENTRY __attribute__((always_inline))

// Beyond either end there are zeros.
ENTRY uint4 __hip_texture_fetch(const generic void *handle, uint wanted, int x) {
    Texture t = texture_at(handle);
    bool inside = (uint)x < t->levels[0].width;
    uint4 texel = load(t, t->levels[0].start + (ulong)(inside ? x : 0) * (t->channels * t->channel_bytes), wanted);
    return inside ? texel : 0;
}

ENTRY uint4 __hip_texture_sample(const generic void *handle, uint dimensions, uint wanted, float x, float y, float z, int layer) {
    Texture t = texture_at(handle);
    return sample(t, t->levels, dimensions, wanted, x, y, z, layer);
}

ENTRY uint4 __hip_texture_sample_level(const generic void *handle, uint dimensions, uint wanted, float x, float y, float z, int layer, float level) {
    Texture t = texture_at(handle);
    level = fmin(fmax(fmin(fmax(level + t->level_bias, t->least_level), t->most_level), 0.0f), (float)(t->level_count - 1));
    uint first = t->linear_levels ? level : level + 0.5f;
    float fraction = level - first;
    float4 sum = 0;
    _Pragma("nounroll") for (uint i = 0;; i++) {
        uint4 texel = sample(t, &t->levels[min(first + i, t->level_count - 1)], dimensions, wanted, x, y, z, layer);
        if (!t->linear_levels) return texel;
        sum += (i ? fraction : 1 - fraction) * AS(float4, texel);
        if (i) return AS(uint4, sum);
    }
}

// The level at which the longer of two steps is one texel.
ENTRY float __hip_texture_level_of(const generic void *handle, float ax, float ay, float az, float bx, float by, float bz) {
    Texture t = texture_at(handle);
    float3 scale = t->normalised_coordinates ? (float3)(t->levels[0].width, t->levels[0].height, t->levels[0].depth) : 1;
    float3 a = (float3)(ax, ay, az) * scale, b = (float3)(bx, by, bz) * scale;
    return 0.5f * log2(fmax(dot(a, a), dot(b, b)));
}

// One channel of the four texels that filtering would mix, anticlockwise from the upper left.
ENTRY uint4 __hip_texture_gather(const generic void *handle, float x, float y, int channel) {
    Texture t = texture_at(handle);
    struct footprint f = footprint_of(t, t->levels, 2, x, y, 0, 0, true);
    uint4 gathered;
    UNROLLED_FOR(i, 4) {
        uint4 texel = corner_of(t, t->levels, f, 0x0132 >> 4 * i & 3, 4);
        gathered[i] = channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
    }
    return gathered;
}

// Returns 0 for a place outside the surface, unless that is to be clamped. x counts bytes.
ENTRY ulong __hip_surface_address(const generic void *handle, uint size, int x, int y, int z, int outside) {
    Level l = texture_at(handle)->levels;
    int last_x = (int)l->row_pitch - (int)size;
    bool inside = x >= 0 && x <= last_x && (uint)y < l->height && (uint)z < l->depth;
    if (outside == OUTSIDE_CLAMP && last_x >= 0) {
        x = clamp(x, 0, last_x), y = clamp(y, 0, (int)l->height - 1), z = clamp(z, 0, (int)l->depth - 1);
    } else if (!inside) {
        if (outside == OUTSIDE_TRAP) __builtin_trap();
        return 0;
    }
    return l->start + (uint)x + (uint)y * l->row_pitch + (uint)z * l->slice_pitch;
}

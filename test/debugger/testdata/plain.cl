typedef struct { int offset; float scale; } Settings;
constant int table[2] = {30, 40};
global int counter = 6;

int twice(int x) {
    int doubled = x * 2;
    return doubled;
}

kernel void subject(global int *out, Settings settings) {
    int i = get_global_id(0);
    float2 pair = (float2)(i, sqrt(4.0f)) * settings.scale;
    int sum = twice(i) + table[i & 1] + counter;
    out[i] = sum + settings.offset;
}

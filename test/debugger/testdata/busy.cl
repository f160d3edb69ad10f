typedef struct { int offset; float scale; } Settings;

kernel void subject(global int *out, Settings settings) {
    uint x = get_global_id(0);
    for (int i = 0; i < 20000000; i++)
        x = x * x + settings.offset + (x >> 7);
    out[get_global_id(0)] = x;
}

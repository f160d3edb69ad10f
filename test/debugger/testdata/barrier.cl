typedef struct { int offset; float scale; } Settings;

kernel void subject(global int *out, Settings settings) {
    local int tile[8];
    int i = get_local_id(0), spent = i * i;
    tile[i] = spent + get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    int mirrored = tile[7 - i];
    out[get_global_id(0)] = mirrored + settings.offset;
}

// Built with -cl-std=CL3.0. Its kernel stores 42.
constant int table[2] = {30, 0};
global int counter = 6;

float root(float x) { return sqrt(x); }

kernel void k(global int *out) {
    local int shared;
    shared = table[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = shared + atomic_inc(&counter) + convert_int(root(counter + 29));
}

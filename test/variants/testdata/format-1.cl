// The first release built format-1.bin from this, with -cl-std=CL3.0. It is never made anew.
typedef global int *pointer;

kernel void address_of(global ulong *table, global int *a) { table[0] = (ulong)a; }

kernel void aliased(global int *out, global int *a, global pointer *table) {
    uint i = get_global_id(0);
    pointer p = *table;
    a[i] = -1;
    p[i] = i;
    out[i] = a[i];
}

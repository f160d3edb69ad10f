// Each kernel reads and writes 8 integers for each of 64 work-items, in groups of 16.
#define KERNEL(name) kernel void name(global const int *in, global int *out)
#define I get_global_id(0)
#define X (in + 8 * I)
#define Y (out + 8 * I)

KERNEL(integers) {
    int a = X[0], b = X[1] | 1;
    Y[0] = a / b + a % b;
    Y[1] = (uint)a / (uint)b + (uint)a % (uint)b;
    Y[2] = (a >> b) ^ ((uint)a >> b) ^ (a << b);
    Y[3] = mul_hi(a, b) + mul_hi((uint)a, (uint)b);
    Y[4] = add_sat(a, b) ^ sub_sat((uint)a, (uint)b);
    Y[5] = clamp(a, -5, 5) + min((uint)a, 9u) + abs(b) + popcount(a) + clz(b) + rotate(a, b);
    Y[6] = (char)a + (ushort)b + upsample((short)a, (ushort)b);
    Y[7] = (long)a * b >> 20;
}

KERNEL(floats) {
    float a = X[0] % 1000 / 8.0f, b = (X[1] & 255) + 1, whole;
    Y[0] = as_int(sin(a)) ^ as_int(pow(b, 0.5f));
    Y[1] = as_int(fma(a, b, 1.0f)) ^ as_int(fmod(a, b));
    Y[2] = as_int(modf(a, &whole)) + (int)whole;
    Y[3] = convert_int_rtn(a) + convert_char_sat_rte(a * 4) + convert_uchar_sat(X[2]);
    Y[4] = (a < b) + 2 * isnan(a / (b - b)) + 4 * signbit(a);
    Y[5] = as_int((float)sqrt((double)b)) ^ as_int(convert_float_rtz(X[3]));
    Y[6] = as_int(dot((float4)(a, b, 1, 2), (float4)2));
    Y[7] = as_int(ldexp(a, X[4] & 7));
}

KERNEL(vectors) {
    int4 a = vload4(0, X), b = vload4(1, X);
    vstore4(select(a.wzyx, b, a > b) + (int4)(a.lo, b.odd), 0, Y);
    a[X[0] & 3] = b[X[1] & 3];
    vstore3(a.xyz + convert_int3(as_uchar4(b.x).xyw), 0, Y + 4);
    Y[7] = any(a < 0) + 2 * all(b < 0);
}

KERNEL(branches) {
    uint n = X[0] & 1023, steps = 0;
    for (; n > 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    Y[0] = steps;
    switch (X[1] & 7) {
    case 0:
    case 5: Y[1] = 10; break;
    case 2: Y[2] = 20;
    case 3: Y[3] = 30; break;
    default: Y[4] = 40;
    }
}

typedef struct { char tag; int values[3]; } item;
constant item table[2] = {{1, {2, 3, 4}}, {5, {6, 7, 8}}};

__attribute__((noinline)) void bump(item *it, int i) { it->values[i] += it->tag; }

KERNEL(structs) {
    item own = table[X[0] & 1];
    bump(&own, X[1] & 1);
    Y[0] = own.values[0], Y[1] = own.values[1], Y[2] = own.values[X[2] & 2];
}

KERNEL(groups) {
    local int shared[16], total;
    int id = get_local_id(0);
    if (id == 0)
        total = 0;
    shared[id] = X[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, X[1] & 255);
    barrier(CLK_LOCAL_MEM_FENCE);
    Y[0] = shared[15 - id];
    Y[1] = total;
    Y[2] = work_group_scan_exclusive_add(X[2] & 255);
    Y[3] = work_group_reduce_min(X[3]);
    Y[4] = sub_group_reduce_max((uint)X[4]);
    Y[5] = get_group_id(0) + 10 * get_num_groups(0) + 100 * get_work_dim() + 1000 * get_sub_group_local_id();
    Y[6] = atomic_cmpxchg(Y + 7, 0, X[5]);
}

// Kernels that check themselves: each work-item leaves 1 in its word of ok.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define ID get_global_linear_id()
#define LID get_local_linear_id()
#define SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))

global int counter = 5;
global int *global pointer = &counter;
global int *global nowhere = NULL;
constant int primes[] = {2, 3, 5, 7};
constant int *constant middle = &primes[2];

kernel void variables(global int *ok) { ok[ID] = !nowhere && *pointer == 5 && pointer == &counter && *middle == primes[2 + ok[ID]]; }

int space_of(int *p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }

kernel void generic_pointers(global int *ok) {
    local int shared[1024];
    int own = 0, which = ID % 3;
    int *p = which == 0 ? (int *)(ok + ID) : which == 1 ? (int *)(shared + LID) : &own;
    local int *none = ok[ID] == 7 ? shared : NULL;
    int *volatile cast = none;
    *p = 9;
    ok[ID] = space_of(p) == 1 << which && (which == 0 ? ok[ID] : which == 1 ? shared[LID] : own) == 9 && cast == NULL;
}

kernel void exchange(global int *restrict ok) {
    size_t other = ID - LID + (LID + 1) % SIZE;
    ok[ID] = 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    ok[other] += 3;
    barrier(CLK_GLOBAL_MEM_FENCE);
    ok[ID] = ok[ID] == 5;
}

kernel void large_local(global int *ok) {
    local int big[14000];
    local char small[3];
    for (int i = LID; i < 14000; i += SIZE)
        big[i] = i;
    small[LID % 3] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    ok[ID] = big[13999 - LID] == 13999 - LID && small[0] == 7;
}

kernel void large_private(global int *ok) {
    int own[4096];
    for (int i = 0; i < 4096; i++)
        own[i] = i * ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    ok[ID] = own[LID + ok[ID]] == LID * ID;
}

kernel void sub_groups(global int *ok) {
    uint lane = get_sub_group_local_id(), n = get_sub_group_size();
    bool right = sub_group_reduce_add(lane) == n * (n - 1) / 2;
    right &= sub_group_scan_inclusive_add((double)lane) == lane * (lane + 1) / 2;
    right &= sub_group_scan_exclusive_max((long)lane) == (lane == 0 ? LONG_MIN : lane - 1l);
    right &= sub_group_broadcast((float)lane, n - 1) == n - 1;
    if (lane % 3 == 1) {
        right &= sub_group_non_uniform_scan_inclusive_add(1) == lane / 3 + 1;
        right &= sub_group_non_uniform_reduce_add(1u) == (n + 1) / 3;
    }
    right &= sub_group_all(lane < n);
    ok[ID] = right;
}

// A loop that polls lets the lanes of a warp drift apart.
kernel void after_polling(global int *ok) {
    local atomic_int turn;
    if (LID == 0)
        atomic_init(&turn, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_local_id() == 0) {
        while (atomic_load(&turn) != get_sub_group_id()) {}
        atomic_fetch_add(&turn, 1);
    }
    ok[ID] = (sub_group_shuffle(LID, 0) == LID / 32 * 32) & (sub_group_reduce_add(1) == get_sub_group_size());
}

kernel void work_groups(global int *ok) {
    ok[ID] = (work_group_scan_inclusive_add(1) == LID + 1) & (work_group_reduce_max((ulong)LID) == SIZE - 1);
}

kernel void atomics(global int *ok) {
    local atomic_int lock;
    local atomic_ulong sum;
    local int guarded;
    if (LID == 0)
        atomic_init(&lock, 0), atomic_init(&sum, 0), guarded = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(&sum, 1ul << 32);
    for (bool done = false; !done;) {
        if (atomic_exchange_explicit(&lock, 1, memory_order_acquire) == 0) {
            guarded++, done = true;
            atomic_store_explicit(&lock, 0, memory_order_release);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ok[ID] = guarded == SIZE && atomic_load(&sum) == SIZE << 32;
}

// The GPU's own atomic addition would flush these sums to zero.
kernel void subnormal_sums(global int *ok) {
    global atomic_float *sum = (global atomic_float *)(ok + ID - LID);
    atomic_fetch_add(sum, as_float(3));
    atomic_fetch_add(sum, 0.0f);
    barrier(CLK_GLOBAL_MEM_FENCE);
    bool right = ok[ID - LID] == 3 * SIZE;
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_fetch_add(sum, 1.0f);
    barrier(CLK_GLOBAL_MEM_FENCE);
    right &= atomic_load(sum) == SIZE;
    barrier(CLK_GLOBAL_MEM_FENCE);
    ok[ID] = right;
}

kernel void huge_angles(global int *ok) {
    double x = 1e22 + ok[ID], nearly_right = 0x1.6ac5b262ca1ffp849 + ok[ID];
    ok[ID] = fabs(sin(-x) - 0.8522008497671888) < 1e-15 && fabs(cos(x) - 0.523214785395139) < 1e-15 &&
             fabs(cos(nearly_right) / -4.687165924254628e-19 - 1) < 1e-15 && isnan(sin(x * x * nearly_right * x));
}

kernel void halves(global int *ok) {
    half4 h = (half4)(1.5h, 2, -3, 0.25h) + (half)ok[ID];
    ok[ID] = all(fma(h, h, sqrt((half4)4 + (half)ok[ID])) == (half4)(4.25h, 6, 11, 2.0625h));
}

#define NEAR(value, wanted) (fabs((value) - (wanted)) <= tolerance * fabs(wanted))
#define RARE_MATH(T, limit)                                                                     \
    kernel void rare_##T(global int *ok) {                                                      \
        T one = 1 + ok[ID], tolerance = limit;                                                  \
        ok[ID] = NEAR(sin(one * 0x1p100f), -0.8721836054182673) & NEAR(cos(one * 0x1p100f), 0.48917865697472146) & \
                 NEAR(cbrt(one * 27), 3.0) & NEAR(tgamma(one * 6), 120.0) &                     \
                 NEAR(tgamma(one * -0.5f), -3.5449077018110318) & NEAR(tgamma(one * -10.5f), -2.640121820547716e-07) & \
                 NEAR(lgamma(one * 6), 4.787491742782046) & NEAR(erf(one), 0.8427007929497149) & \
                 NEAR(erfc(one), 0.15729920705028513) & NEAR(pow(one * 9, one * 1.5f), 27.0) &  \
                 NEAR(exp(one), M_E) & NEAR(tanh(one), 0.7615941559557649);                     \
    }
RARE_MATH(float, 2e-6f)
RARE_MATH(double, 4e-15)

// Each store keeps the low bits of a floating-point result.
kernel void parts_of_floats(global int *ok) {
    struct __attribute__((packed)) odd { char first; float number; };
    local volatile struct odd packed[1024];
    volatile global int *word = ok + ID;
    float f = ID * 0.37f + 1000;
    double d = ID * 0.37 + 1000;
    half h = (half)(ID % 100) * 0.37h;
    *(volatile global ushort *)word = as_uint(f);
    ((volatile global uchar *)word)[2] = as_ulong(d);
    ((volatile global uchar *)word)[3] = as_ushort(h);
    bool right = *word == ((as_uint(f) & 0xffff) | (uint)(as_ulong(d) & 0xff) << 16 | (uint)as_ushort(h) << 24);
    *word = as_ulong(d);
    packed[LID].number = f;
    *word = right && *word == as_int2(d).x && packed[LID].number == f;
}

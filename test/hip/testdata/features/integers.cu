// The integer intrinsics, and their instructions in inline PTX.
#include "expect.h"

__global__ void intrinsics() {
    unsigned a = hide(0x80ff7f01u), b = hide(0x7f01ff02u);
    EXPECT(__popc(a) == 17 && __clz(b) == 1 && __clz(hide(0)) == 32 && __ffs(b) == 2 && __ffsll(hide(0ll)) == 0 && __brev(a) == 0x80feff01);
    EXPECT(__mul24(hide(0x1ffffff), 5) == -5 && __umul24(a, 1) == 0xff7f01 && __mulhi(a, 2) == -1 && __umul64hi(hide(~0ull), 3) == 2);
    EXPECT(__hadd(hide(INT_MAX), INT_MAX) == INT_MAX && __urhadd(hide(1u), 2u) == 2 && __sad(hide(-3), 4, 1) == 8);
    EXPECT(__byte_perm(a, b, 0x7340) == 0x7f800201 && __funnelshift_l(a, b, 40) == 0x01ff0280 && __funnelshift_rc(a, b, 40) == b);
    EXPECT(__fns(b, 0, 2) == 8 && __fns(b, 20, -1) == 16 && __fns(b, 31, 1) == ~0u);
    EXPECT(__dp4a(int(a), int(b), 5) == 5 + 2 - 127 - 1 - 128 * 127 && __dp4a(a, 0x01010101u, 0u) == 511 && __dp2a_hi(hide(-1), 0x02030000, 0) == -5);
    EXPECT(__vadd4(a, b) == 0xff007e03 && __vaddus4(a, b) == 0xffffff03 && __vsubss4(a, b) == 0x80fe7fff && __vabsss4(a) == 0x7f017f01);
    EXPECT(__vcmpgts4(a, b) == 0x0000ff00 && __vsetltu2(a, b) == 1 && __vmaxs2(a, b) == 0x7f017f01 && __vsadu4(a, b) == 384);
    EXPECT(__vavgs4(a, b) == 0xff003f02 && __vhaddu4(a, b) == 0x7f80bf01 && min(a, 1) == 1 && max(int(a), 1) == 1);
}

#define PTX(text, ...) ({ unsigned result; asm(text : "=r"(result) : __VA_ARGS__); result; })

// The carry passes from one function to another.
__device__ unsigned add_out(unsigned a, unsigned b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ unsigned add_in(unsigned a, unsigned b) { asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
__device__ void leave() { asm volatile("exit;"); }

__global__ void assembly(uint4 *memory) {
    unsigned a = hide(0x80ff7f01u), b = hide(0x7f01ff02u), lane = threadIdx.x % 32, low, high;
    EXPECT(PTX("lop3.b32 %0, %1, %2, %3, %4;", "r"(a), "r"(b), "r"(lane), "n"((0xf0 & 0xcc) | (~0xaa & 0xff))) == ((a & b) | ~lane));
    EXPECT(PTX("bfe.u32 %0, %1, 4, 12;", "r"(a)) == 0x7f0 && PTX("bfe.s32 %0, %1, 28, 8;", "r"(a)) == 0xfffffff8 && PTX("bfe.s32 %0, %1, 8, 0;", "r"(a)) == 0);
    EXPECT(PTX("bfi.b32 %0, %1, %2, 8, 8;", "r"(a), "r"(b)) == 0x7f010102 && PTX("bfind.u32 %0, %1;", "r"(b)) == 30);
    EXPECT(PTX("prmt.b32 %0, %1, %2, 0x4b10;", "r"(a), "r"(b)) == 0x02ff7f01 && PTX("shf.r.wrap.b32 %0, %1, %2, 8;", "r"(a), "r"(b)) == 0x0280ff7f);
    EXPECT(PTX("shl.b32 %0, %1, 33;", "r"(a)) == 0 && PTX("shr.s32 %0, %1, 33;", "r"(a)) == ~0u && PTX("mad.hi.u32 %0, %1, 4, 1;", "r"(a)) == 3);
    EXPECT(PTX("vshr.u32.u32.u32.clamp.add %0, %1, 24, %2;", "r"(a), "r"(lane)) == 128 + lane);
    EXPECT(PTX("mov.u32 %0, %%lanemask_le;", "r"(0)) == (2u << lane) - 1 && PTX("mov.u32 %0, %%tid.x;", "r"(0)) == threadIdx.x);
    EXPECT(PTX("cvt.rni.s32.f32 %0, %1;", "f"(lane + 0.5f)) == (lane + 1) / 2 * 2 && PTX("cvt.sat.u8.s32 %0, %1;", "r"(b)) == 255);
    EXPECT(PTX("{ .reg .f16 h; .reg .f32 f<2>; cvt.rz.f16.f32 h, %1; cvt.f32.f16 f1, h; mov.b32 %0, f1; }", "f"(hide(1e9f))) == __float_as_uint(65504));
    EXPECT(PTX("{ .reg .pred p; .reg .u32 i; mov.u32 i, 0; mov.u32 %0, 0;\n"
               "again: add.u32 %0, %0, i; add.u32 i, i, 1; setp.le.u32 p, i, 4; @p bra again; }", "r"(0)) == 10);
    EXPECT(PTX("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 3, 0, -1; @!p mov.u32 %0, 99; }", "r"(lane)) == (lane < 3 ? 99 : lane - 3));
    EXPECT(PTX("{ .reg .pred p; setp.lt.u32 p, %1, 4; vote.sync.ballot.b32 %0, !p, 0xffffffff; }", "r"(lane)) == ~15u);

    low = add_out(~0u, lane), high = add_in(a, 0);
    EXPECT(low == lane - 1 && high == a + (lane != 0));
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "d"(hide(1.0)));
    EXPECT(low == 0 && high == 0x3ff00000);
    float x;
    asm("ex2.approx.ftz.f32 %0, %1; fma.rz.f32 %0, %0, 0f3F000000, 1.0;" : "=f"(x) : "f"(hide(3.f)));
    EXPECT(fabsf(x - 5) < 1e-4f);

    uint4 *own = memory + threadIdx.x;
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %1, 7}; membar.gl;" ::"l"(own), "r"(a), "r"(lane) : "memory");
    asm volatile("ld.cg.v2.u32 {%0, %1}, [%2+8];" : "=r"(low), "=r"(high) : "l"(own) : "memory");
    EXPECT(low == a && high == 7 && __ldcg(own).y == lane && __ldg(&own->w) == 7 && __isGlobal(own) && !__isShared(own));
    if (lane % 2) leave();
    asm volatile("red.global.add.u32 [%0], 1;" ::"l"(&memory[64].x) : "memory");
}

// A flag and its value that go in one access must arrive together.
__global__ void pairs(ulonglong2 *cell) {
    for (unsigned long long i = 0, a, b; i < 20000; i++) {
        asm volatile("st.cg.v2.u64 [%0], {%1, %1};" ::"l"(cell), "l"(2 * i + blockIdx.x));
        asm volatile("ld.cg.v2.u64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(cell));
        EXPECT(a == b);
    }
}

int main() {
    uint4 *memory = managed<uint4>(65);
    intrinsics<<<1, 1>>>();
    assembly<<<1, 64>>>(memory);
    pairs<<<8, 2>>>(managed<ulonglong2>(1));
    finish();
    CHECK(memory[64].x == 32);
}

// The GPU's own instructions, as LLVM names them.
#pragma once

#include "common.h"

#define NVVM(name) __asm("llvm.nvvm." name)

void nv_barrier(uint id) NVVM("barrier.cta.sync.aligned.all");
void nv_warp_barrier(uint lanes) NVVM("bar.warp.sync");
// This never reaches PTX. The back end puts the lanes that the program means in its place
// (internal/compiler/gpu/converge), so the result is a valid mask for the operations below.
uint nv_active_lanes(void) NVVM("activemask");
uint nv_lane(void) NVVM("read.ptx.sreg.laneid");
uint nv_ballot(uint lanes, bool predicate) NVVM("vote.ballot.sync");
uint nv_shuffle(uint lanes, uint value, uint lane, uint last) NVVM("shfl.sync.idx.i32");
bool nv_is_shared(const private void *) NVVM("isspacep.shared");
bool nv_is_local(const private void *) NVVM("isspacep.local");
ulong nv_nanoseconds(void) NVVM("read.ptx.sreg.globaltimer");

// The absolute difference of two numbers, plus a third.
uint nv_distance(int, int, int) NVVM("sad.i");
uint nv_unsigned_distance(uint, uint, uint) NVVM("sad.ui");

// These are within about 2 ulp, or 2^-21 for the logarithm and the trigonometric
// ones. Those named quick take subnormal numbers for zero.
float nv_exp2(float) NVVM("ex2.approx.f32");
float nv_rsqrt(float) NVVM("rsqrt.approx.f");
float nv_quick_exp2(float) NVVM("ex2.approx.ftz.f32");
float nv_quick_log2(float) NVVM("lg2.approx.ftz.f");
float nv_quick_reciprocal(float) NVVM("rcp.approx.ftz.f");
float nv_quick_rsqrt(float) NVVM("rsqrt.approx.ftz.f");
float nv_quick_sqrt(float) NVVM("sqrt.approx.ftz.f");
float nv_quick_sin(float) NVVM("sin.approx.ftz.f");
float nv_quick_cos(float) NVVM("cos.approx.ftz.f");

package workload

import (
	"fmt"
	"math/bits"
	"strings"
)

// These kernels are short or regular, and grow large in a compiler that inlines, unrolls or copies
// without a budget. Each is timed from new source to its first result.

const growthItems = 1024

// rebuilt launches a kernel grown(table, out, m), whose body starts with the global id i.
func rebuilt(c *Case, helpers, body string, local dims, table, out any) {
	c.Job.Rebuild = true
	c.Job.Source = helpers + "__kernel void grown(__global const uint *table, __global uint *out, int m) {\n" +
		"  uint i = get_global_id(0);\n  if (m == SALT) return;\n" + body + "}\n"
	c.launch(dims{growthItems}, local, table, out, int32(growthLimit)).Kernel = "grown"
}

// growthLimit is the argument m.
const growthLimit = 5

// barrierRow has so many exchanges through local memory, each behind a uniform branch if conditional.
func barrierRow(steps int, conditional bool) func(*Case) {
	return func(c *Case) {
		const group = 64
		table := noise[uint32](c, growthItems)
		out, want := output[uint32](c, growthItems, exact)
		copy(want, table)
		var body strings.Builder
		body.WriteString("  __local uint tile[64];\n  uint l = get_local_id(0), s = table[i];\n")
		for j := range steps {
			if conditional {
				fmt.Fprintf(&body, "  if (m > %d)", j%7)
			}
			fmt.Fprintf(&body, "  { tile[l] = s; barrier(CLK_LOCAL_MEM_FENCE); s += tile[(l + %d) & 63] * i; barrier(CLK_LOCAL_MEM_FENCE); }\n", j)
			for first := 0; first < growthItems && (!conditional || growthLimit > j%7); first += group {
				for l, tile := 0, [group]uint32(want[first:]); l < group; l++ {
					want[first+l] += tile[(l+j)%group] * uint32(first+l)
				}
			}
		}
		rebuilt(c, "", body.String()+"  out[i] = s;\n", dims{group}, table, out)
	}
}

// manyLoads adds up neighbouring vectors, with no loop.
func manyLoads(c *Case) {
	const loads = 256
	table := noise[uint32](c, 4*(64+loads))
	out, want := output[uint32](c, 4*growthItems, exact)
	var body strings.Builder
	body.WriteString("  uint at = i % 64;\n  uint4 sum = 0;\n")
	for j := range loads {
		fmt.Fprintf(&body, "  sum += ((__global const uint4 *)table)[at + %d];\n", j)
		for word := range want {
			want[word] += table[word%256+4*j]
		}
	}
	rebuilt(c, "", body.String()+"  ((__global uint4 *)out)[i] = sum;\n", dims{64}, table, out)
}

// countedLoop has a long body and a constant number of trips.
func countedLoop(c *Case) {
	const trips, steps = 500, 32
	table := noise[uint32](c, growthItems+128)
	out, want := output[uint32](c, growthItems, exact)
	var body strings.Builder
	fmt.Fprintf(&body, "  uint blocks[8][16], x = 0;\n  for (int r = 0; r < 128; r++) blocks[r / 16][r %% 16] = table[i + r];\n"+
		"  for (int r = 0; r < %d; r++) {\n    uint *p = blocks[r * 3 & 7];\n", trips)
	for j := range steps {
		fmt.Fprintf(&body, "    x = rotate(x + p[%d], 7u) ^ x >> 3;\n", j*5%16)
	}
	rebuilt(c, "", body.String()+"    blocks[r & 7][x & 15] = x;\n  }\n  out[i] = x;\n", nil, table, out)
	each(growthItems, func(i int) {
		blocks, x := [128]uint32(table[i:]), uint32(0)
		for r := range trips {
			for j := range steps {
				x = bits.RotateLeft32(x+blocks[r*3%8*16+j*5%16], 7) ^ x>>3
			}
			blocks[r%8*16+int(x%16)] = x
		}
		want[i] = x
	})
}

const compressSource = `#define R(x, n) rotate(x, 32u - n)
#define W(j) w[(j) & 15]
#define ROUND(a, b, c, d, e, f, g, h, j, k) { \
  if (j >= 16) W(j) += (R(W(j + 14), 17) ^ R(W(j + 14), 19) ^ W(j + 14) >> 10) + W(j + 9) + (R(W(j + 1), 7) ^ R(W(j + 1), 18) ^ W(j + 1) >> 3); \
  uint t = h + (R(e, 6) ^ R(e, 11) ^ R(e, 25)) + bitselect(g, f, e) + k + W(j); \
  d += t; h = t + (R(a, 2) ^ R(a, 13) ^ R(a, 22)) + bitselect(a, b, a ^ c); }
void compress(uint *state, const uint *block) {
  uint w[16], s[8];
  for (int j = 0; j < 16; j++) w[j] = block[j];
  for (int j = 0; j < 8; j++) s[j] = state[j];
%s  for (int j = 0; j < 8; j++) state[j] += s[j];
}
void absorb(uint *state, uint *block, uint tag) {
  compress(state, block);
  block[tag & 15] ^= state[0];
  if (state[1] & 1) compress(state, block);
  compress(state, block);
}
`

// hashCalls reaches SHA-256's rounds, with constants of its own, through 48 calls.
func hashCalls(c *Case) {
	const absorptions = 16
	table := noise[uint32](c, growthItems+16)
	out, want := output[uint32](c, growthItems, exact)
	var constants [64]uint32
	var rounds, body strings.Builder
	for j := range constants {
		constants[j] = uint32(c.random.Uint64())
		rounds.WriteString("  ROUND(")
		for v := range 8 {
			fmt.Fprintf(&rounds, "s[%d], ", (v-j)&7)
		}
		fmt.Fprintf(&rounds, "%d, %du)\n", j, constants[j])
	}
	body.WriteString("  uint state[8] = {i}, block[16];\n  for (int j = 0; j < 16; j++) block[j] = table[i + j];\n")
	for j := range absorptions {
		fmt.Fprintf(&body, "  absorb(state, block, m + %d);\n", j)
	}
	rebuilt(c, fmt.Sprintf(compressSource, &rounds), body.String()+"  out[i] = state[0] ^ state[7];\n", nil, table, out)
	each(growthItems, func(i int) {
		state, block := [8]uint32{uint32(i)}, [16]uint32(table[i:])
		for j := range absorptions {
			compress(&state, block, &constants)
			block[(growthLimit+j)%16] ^= state[0]
			if state[1]&1 != 0 {
				compress(&state, block, &constants)
			}
			compress(&state, block, &constants)
		}
		want[i] = state[0] ^ state[7]
	})
}

func compress(state *[8]uint32, w [16]uint32, constants *[64]uint32) {
	r, s := func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }, *state
	for j, k := range constants {
		if x, y := w[(j+14)%16], w[(j+1)%16]; j >= 16 {
			w[j%16] += (r(x, 17) ^ r(x, 19) ^ x>>10) + w[(j+9)%16] + (r(y, 7) ^ r(y, 18) ^ y>>3)
		}
		a, e := s[0], s[4]
		t := s[7] + (r(e, 6) ^ r(e, 11) ^ r(e, 25)) + (e&s[5] | ^e&s[6]) + k + w[j%16]
		s = [8]uint32{t + (r(a, 2) ^ r(a, 13) ^ r(a, 22)) + (a&s[1] | a&s[2] | s[1]&s[2]), a, s[1], s[2], s[3] + t, e, s[5], s[6]}
	}
	for j := range state {
		state[j] += s[j]
	}
}

package vectoriser_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	// slots is how many words of the output belong to each work-item.
	slots      = 12
	inputWords = 1 << 17
	counters   = 16
	// Narrow types wrap without promotion to signed int, which must not overflow.
	prelude = `#pragma OPENCL FP_CONTRACT OFF
typedef struct { uint a; ushort b; uchar c[2]; } record;
constant uint steps[] = {3, 5, 7, 11, 13, 17, 19, 23};
#define FIVE(x) x * x, x * x + 1, 3 * x, 77 - x, x << 20
#define FIFTEEN(x) FIVE(x), FIVE((x + 7)), FIVE((x + 90))
constant int squares[] = {FIFTEEN(1), FIFTEEN(2), FIFTEEN(3), FIFTEEN(4), FIFTEEN(5)};
kernel void k(global const uint *in, global uint *out, global uint *alias, global uint *counters, uint n, uint p) {
const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
const int width = get_global_size(0), total = width * get_global_size(1) * get_global_size(2);
const int id = (z * get_global_size(1) + y) * width + x;
`
	variables = `uint a = in[id], b = x, c = y + p, d = p, u = p; ulong l = a * 0x100000001ul; ushort s = x; uchar t = a;
float f = a & 255; double g = x; uint4 v = (uint4)(a, b, c, d); uchar4 w = as_uchar4(a);
uint table[8] = {1, 2, 3, 4, a, b, c, d}; uchar bytes[16] = {5, 6}; record records[3] = {{1}};
`
	groupIDs = `local uint shared[512];
const int size = get_local_size(0) * get_local_size(1) * get_local_size(2), own = get_local_linear_id();
`
	summary = `for (int i = 0; i < 8; i++) a = a * 31 + table[i] + bytes[2 * i] + 7 * bytes[2 * i + 1];
for (int i = 0; i < 3; i++) a = a * 31 + records[i].a + records[i].b + records[i].c[1];
a += 3 * b + 5 * c + 7 * d + u + (uint)(l >> 7) + s + t + convert_int_sat(f) + convert_int_sat(g) + (v.x ^ v.y ^ v.z ^ v.w) + as_uint(w);
`
)

// A generator writes a kernel that is free of races and of undefined behaviour.
type generator struct {
	*rand.Rand
	strings.Builder
	// barriers says that the kernel may have them, and planar that the output has a plane for each slot.
	barriers, planar bool
	budget, names    int
}

// place is what is allowed where a statement stands.
type place struct {
	depth int
	// together says that the whole group is here, and mayLeave that a break keeps it so where that matters.
	together, mayLeave bool
	counter            string
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces each mark in a pattern: E by an expression, I by an index, K by a small number, U by a uniform value,
// B by arithmetic on bytes.
func (g *generator) fill(pattern string, depth int, at place) string {
	var text strings.Builder
	for i, piece := range strings.Split(pattern, "$") {
		if i == 0 {
			text.WriteString(piece)
			continue
		}
		text.WriteString(map[byte]func() string{
			'E': func() string { return g.expression(depth-1, at) },
			'I': func() string { return g.index(depth-1, at) },
			'C': func() string { return g.condition(depth-1, at) },
			'K': func() string { return fmt.Sprint(1 + g.IntN(7)) },
			'U': func() string { return g.oneOf("u", "p", "(u >> 2)", "in[u & 63]", "(p + "+at.counter+")") },
			'N': func() string { return at.counter },
			'V': func() string { return g.oneOf("a", "b", "c", "d") },
			'B': func() string { return g.small(depth-1, at) },
			'O': func() string { return g.slot(depth-1, at) },
		}[piece[0]]() + piece[1:])
	}
	return text.String()
}

// index stays below a quarter of the input, so that it also serves for vectors.
func (g *generator) index(depth int, at place) string {
	return "(" + g.fill(g.oneOf(
		"id", "id + $K", "x + $N", "y", "y * 5 + $N", "2 * id + 1", "3 * id + $N", "x * 17 + $K", "total - id", "(p & 7) * x",
		"clamp(x - $K, 0, width - 1) + y", "min(id + $K, total - 1)", "(id + $K) % 37", "id ^ (p & 63)", "id / 16", "id >> 1",
		"(uchar)(id + 250)", "$U & 1023", "$E & 1023", "(uint)id + $Ku", "get_global_id(0) + $K", "(id & -32) + $K", "abs(x - 9)",
		"id ^ 63", "id + (x < width - 1)", "id + (x > 20 ? 0 : p & 3)", "min(x, 2 * width - 9 - x) & 1023", "(int)((get_global_id(1) << 4) + get_global_id(0))", "~id & 1023", "(uint)x * 12u",
	), depth, at) + ")"
}

func (g *generator) slot(depth int, at place) string {
	number := g.fill(g.oneOf("0", "1", "2", "$K", "$U % 8", "$E % 8"), depth, at)
	if g.planar {
		return "[(" + number + ") * total + id]"
	}
	return fmt.Sprintf("[id * %d + %s]", slots, number)
}

func (g *generator) expression(depth int, at place) string {
	if depth <= 0 {
		return g.fill(g.oneOf("$V", "$V", "$V", "(uint)x", "(uint)y", "(uint)id", "$U", "$Ku", "(uint)$N", "(uint)s", "(uint)t", "v.z"), 0, at)
	}
	return "((uint)(" + g.fill(g.oneOf(
		"$E + $E", "$E - $E", "$E * $E", "$E ^ $E", "$E & $E", "$E | $E", "$E << $E", "$E >> $K", "(int)$E >> $E", "$E * $K + $K",
		"$E / ($E | 1)", "$E % ($U | 1)", "(int)$E / (int)($E % 77 + 1)", "(int)$E % (int)($U % 77 + 1)", "$E / $K",
		"l / ((ulong)$E << ($E & 31) | 1)", "(long)l % (long)($U + 3l)", "(long)l / -$K00001",
		"min($E, $E)", "max((int)$E, (int)$E)", "rotate($E, $E)", "mul_hi($E, $E)", "mul_hi(l, l * $E) >> $K", "popcount($E)", "clz($E)", "add_sat($E, $E)",
		"$C ? $E : $E", "$C", "l >> ($E & 31)", "convert_int_sat(f)", "(char)$E", "(short)$E", "w.y", "((uint *)&v)[$E & 3]",
		"in[$I]", "in[$I]", "in[$I]", "((global const uchar *)in)[$I]", "((global const short *)in)[$I]", "((global const ulong *)in)[$I] >> 9",
		"((global const uchar *)in)[$E & 4095]", "as_ushort(vload2(0, (global const uchar *)in + ($E & 4095)))", "((global const record *)in)[$I].b", "table[$E & 7]", "table[$U & 7]", "bytes[$E & 15]", "records[$E % 3].b",
		"steps[$E & 7]", "((constant uchar *)steps)[$E % 31 + 1]", "((constant short *)steps)[3 + ($E >> 29)]", "squares[$E % 75]",
		"((volatile global const uint *)in)[$I]", "out$O", "alias$O",
	), depth, at) + "))"
}

func (g *generator) condition(depth int, at place) string {
	patterns := []string{"$V & $K", "x < width - $K", "x > $K", "y & 1", "id < n", "$U & 2", "x == $K", "f < 100.0f"}
	if depth > 0 {
		patterns = append(patterns, "$E < $E", "(int)$E > (int)$E", "$E % 3 == 0", "$C && $C", "$C || $C", "!$C")
	}
	return "((" + g.fill(g.oneOf(patterns...), depth, at) + ") != 0)"
}

func (g *generator) line(pattern string, at place) { g.WriteString(g.fill(pattern, 3, at) + "\n") }

func (g *generator) assignment(at place) {
	g.line(g.oneOf(
		"$V = $E;", "$V += $E;", "$V ^= $E;", "$V = x * $K + $U;", "l = l * $E + $E;", "s += $E;", "t ^= $E;",
		"f = f * 0.5f + (float)($E & 255);", "f = sqrt(fabs(f)) + sin(f);", "g = g / 3 + fmin(f, 9.0f) + $E;",
		"v = v.yzwx + $E;", "v ^= ((global const uint4 *)in)[$I];", "v.xyz += vload3($I, in);", "v.xy -= vload2($I, in);",
		"w += ((global const uchar4 *)in)[$I];", "w.xyz ^= vload3($I, (global const uchar *)in);", "w = convert_uchar4_sat(v >> 20);",
		"table[$E & 7] = $E;", "table[$U & 7] += $E;", "bytes[$E & 15] = $E;", "((ushort *)records)[$E % 12] = $E;", "records[$E % 3] = records[$U % 3];",
		"out$O = $E;", "out$O += $E;", "alias$O ^= $E;", "((global uchar *)&out$O)[1] = $E;", "*(global uchar4 *)&out$O = w;",
		"atomic_add(&counters[$E & 7], $E);", "atomic_max(&counters[8], $E);", "atomic_sub(&counters[11], $E);", "atomic_xor(&counters[9 + (y & 1)], $E);",
		"atomic_max(&counters[14 + ($E & 1)], $E);", "*(volatile global uint *)&out$O = $E;",
		"{ global uint *at = &counters[12 + ($E & 1)]; uint old, by = $E; do old = *(volatile global uint *)at; while (atomic_cmpxchg(at, old, old + by) != old); }",
	), at)
	if g.IntN(6) == 0 {
		g.line(g.oneOf(
			"for (int j = 0; j < $U % 40; j++) a = a * 3 + in[x * (p & 7) + j];",
			"for (uint j = $K; j <= p % 50; j += 2) { b ^= c; c += ((global const uchar *)in)[id * 33 + j]; }",
			"for (size_t j = 0; j != p % 20; j++) v += ((global const uint4 *)in)[x * 3 + j];",
			"for (int j = a & 7, end = b & 15; j < end; j++) { c += in[in[j + id] & 1023]; if (c % 5 == 0) break; out$O = j; }",
			"for (int j = id; j < n + 900; j += get_global_size(0) + 99) d += in[j];",
			"for (int j = x; j < p % 300; j += 40 + $K) { if ($C) b += $E; else out$O = j; d ^= in[j + y]; }",
			"for (size_t j = get_global_id(0); j <= n; j += 200) c = c * 5 + j;",
			"if ((in[id] & 63) < $K) { uint at = x * 2, row = y; for (int j = 0; j < p % 9; j++, at += in[j] & 3, row += in[j + y]) b += in[in[j + id] & 1023] / (j + c | 1); d += in[at] + row; }",
			"if ($E % 37 == 0) for (int j = 0; j < p % 5; j++) for (int i = x & 3; i < 4; i++) { out$O += in[(a + i) & 1023]; a += in[(a >> 9) & 1023]; }",
		), at)
	}
	if !g.planar && g.IntN(12) == 0 {
		g.line(g.oneOf("vstore4(v, 3 * id + 1, out);", "vstore3(v.xyz, 4 * id, out);", "vstore2(v.zw, 6 * id + 2, out);"), at)
	}
}

func (g *generator) block(at place) {
	at.depth++
	for range 1 + g.IntN(4) {
		g.statement(at)
	}
}

func (g *generator) statement(at place) {
	g.budget--
	apart := at
	apart.together = false
	switch choice := g.IntN(16); {
	case g.budget <= 0 || at.depth > 4 || choice < 6:
		g.assignment(at)
	case choice < 8:
		g.branch("$C", apart)
	case choice == 8:
		g.branch("$U & $K", at)
	case choice == 9:
		g.loop(g.oneOf("($E & 3)", "(x & 3)", "(y & 3)"), apart)
	case choice == 10:
		g.loop(g.oneOf("(p & 3)", "2"), at)
	case choice == 11:
		g.cases(apart)
	case choice < 14 && at.together && g.barriers:
		g.exchange(at)
	case at.mayLeave:
		g.line("if ($C) { $V += $E; "+g.oneOf("break", "continue")+"; }", at)
	case !g.barriers:
		g.line("if ($C && $C) "+g.oneOf("return;", "goto done;"), at)
	case at.together:
		g.line("u = u * 5 + $U;", at)
	}
}

func (g *generator) branch(condition string, at place) {
	g.line("if ("+condition+") {", at)
	if g.block(at); g.IntN(2) == 0 {
		g.line("} else {", at)
		g.block(at)
	}
	g.line("}", at)
}

func (g *generator) cases(at place) {
	g.line("switch ($E & 3) {", at)
	for i := range 3 {
		g.line(fmt.Sprintf("case %d: {", i), at)
		g.block(at)
		g.line(g.oneOf("}", "} break;"), at)
	}
	g.line("}", at)
}

func (g *generator) loop(count string, at place) {
	g.names++
	counter := fmt.Sprint("i", g.names)
	g.line(fmt.Sprintf("for (int %[1]s = 0, %[1]send = %[2]s; %[1]s < %[1]send; %[1]s++) {", counter, count), at)
	at.together = at.together && g.barriers && g.IntN(4) > 0
	at.counter, at.mayLeave = counter, !at.together
	if g.block(at); at.together && g.IntN(3) == 0 {
		g.line("if ($U & 4) "+g.oneOf("break;", "continue;"), at)
		g.block(at)
	}
	g.line("}", at)
}

func (g *generator) exchange(at place) {
	g.line("shared[own] = $E; barrier(CLK_LOCAL_MEM_FENCE);", at)
	g.line(g.oneOf(
		"$V += shared[(own + $K) % size];", "$V ^= shared[size - 1 - own];", "u += shared[0];", "$V -= in[(own ^ 63) + (own & ~15)] + in[own >> 4];",
		"$V += shared[$E % size];", "$V ^= size < 256 ? 0 : shared[$E & 255] + ((local uchar *)shared)[9 + ($E >> 25)];",
		"if (own > 0) $V += shared[own - 1];", "if (2 * own + 1 < size) $V += shared[2 * own] - shared[2 * own + 1];",
		"if (size % 64 == 0 && $C) shared[own ^ "+g.oneOf("$K", "($U & 63)", "24")+"] += $E; barrier(CLK_LOCAL_MEM_FENCE); $V += shared[own];",
		"atomic_add(&shared[$E % size], $E); barrier(CLK_LOCAL_MEM_FENCE); $V += shared[own];",
	), at)
	g.line("barrier(CLK_LOCAL_MEM_FENCE);", at)
}

// A sample is a kernel and a launch of it.
type sample struct {
	source        string
	global, local []uint64
	n, p          uint32
	overlaps      bool
}

func generate(seed uint64) sample {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.barriers, g.planar, g.budget = g.IntN(3) == 0, g.IntN(2) == 0, 2+g.IntN(24)
	shapes := [][2][]uint64{
		{{1024}, {256}}, {{1000}, {64}}, {{333}, {37}}, {{5}, {5}}, {{64, 16}, {16, 8}}, {{70, 13}, {32, 4}}, {{128, 8}, {64, 2}},
		{{2, 200}, {1, 50}}, {{24, 24}, {8, 8}}, {{20, 6, 7}, {20, 3, 2}}, {{1, 3, 96}, {1, 1, 32}}, {{2}, {1}},
	}
	shape := shapes[g.IntN(len(shapes))]
	s := sample{global: shape[0], local: shape[1], n: g.Uint32N(1100), p: g.Uint32N(1000), overlaps: g.IntN(2) == 0}
	top := place{together: true, counter: "0"}
	g.WriteString(prelude)
	if g.barriers {
		g.WriteString(groupIDs)
	} else {
		g.line(g.oneOf("", "if (id >= n) return;", "if (x < 1 || x >= width - 1 || y > 11) return;"), top)
	}
	if seed%6 < 4 && !g.barriers {
		[]func(place){g.filter, g.vectors, g.rows, g.butterflies}[seed%6](top)
		s.source = g.String()
		return s
	}
	g.WriteString(variables)
	for g.budget > 0 {
		g.statement(top)
	}
	g.WriteString("done:;\n" + summary)
	g.line("out$O ^= a;\n}", top)
	s.source = g.String()
	return s
}

package generate

import (
	"fmt"

	"github.com/heddle-cl/heddle/test/random/oracle"
)

// statements nests divergent control flow over private arrays, mixed widths and overlapping buffers.
func (g *generator) statements() {
	g.begin(false, 20)
	g.statementsAndEnd()
}

// barriers also exchanges values through local memory.
func (g *generator) barriers() {
	g.begin(true, 16)
	g.themes = append(g.themes, g.exchange)
	g.statementsAndEnd()
}

// mixed lets the kinds of statement that other generators are about meet each other.
func (g *generator) mixed() {
	g.begin(!g.oneIn(3), 8)
	g.extremes()
	g.themes = append(g.themes, g.jumps, g.guarded, g.unused, g.atomic, g.cursor, g.exchange, g.owned, g.wait, g.subGroupStatement)
	g.statementsAndEnd()
}

// repeats launches a kernel until its specialised variant arrives, and then breaks that variant's assumptions.
func (g *generator) repeats() {
	g.Repeats = true
	pick(g, g.statements, g.barriers, g.unspecified, g.unspecified, g.guards, g.atomics, g.images, g.pointers, g.structs, g.rows)()
}

func (g *generator) assignment(at place) {
	g.line(at,
		"$V = $E;", "$V += $E;", "$V ^= $E;", "$V = x * $K + $U;", "l = l * $E + $E;", "s += $E;", "t ^= $E;",
		"f = f * 0.5f + (float)($E & 255);", "f = $(-f @ fmax(-f, (float)($E & 7) - 99) @ floor(f * 0.7f));",
		"f = sqrt(fabs(f)) + rint(16 * $($(sin @ cos @ log2)((float)($E & 63) + 1) @ exp2((float)($E & 31) * 0.125f)));", "g = g / 3 + fmin(f, 9.0f) + $E;",
		"v = v.yzwx + $E;", "v ^= ((global const uint4 *)in)[$I & 8191];", "v.xyz += vload3($I, in);", "v.xy -= vload2($I, in);",
		"w += ((global const uchar4 *)in)[$I];", "w.xyz ^= vload3($I, (global const uchar *)in);", "w = convert_uchar4_sat(v >> 20);",
		"w = $(w + w.wzyx * (uchar)$E @ add_sat(w, as_uchar4($E)) @ w > (uchar)$E ? w >> 1 : ~w @ w / (w.yzwx | (uchar)1));",
		"v = $(select(v, v.wzyx, v < (uint4)($E)) @ as_uint4(convert_short8(as_ushort8(v)) >> 3) @ as_uint4(as_ulong2(v) * l) @ rotate(v, v.zwxy) @ v % ($E | 1));",
		"table[$E & 7] = $E;", "table[$U & 7] += $E;", "bytes[$E & 15] = $E;", "((ushort *)records)[$E % 12] = $E;", "records[$E % 3] = records[$U % 3];",
		"out$O = $E;", "out$O += $E;", "alias$O ^= $E;", "((global uchar *)&out$O)[1] = $E;", "*(global uchar4 *)&out$O = w;",
		"atomic_add(&counters[$E & 7], $E);", "atomic_max(&counters[8], $E);", "atomic_sub(&counters[11], $E);", "atomic_xor(&counters[9 + (y & 1)], $E);",
		"atomic_max(&counters[14 + ($E & 1)], $E);", "*(volatile global uint *)&out$O = $E;", retry,
	)
	if g.oneIn(5) {
		leave := g.name("leave")
		g.line(at,
			"for (int j = 0; j < $U % 40; j++) a = a * 3 + in[x * (p & 7) + j];",
			"for (uint j = $K; j <= p % 50; j += 2) { b ^= c; c += ((global const uchar *)in)[id * 33 + j]; }",
			"for (size_t j = 0; j != p % 20; j++) v += ((global const uint4 *)in)[x * 3 + j];",
			"for (int j = a & 7, end = b & 15; j < end; j++) { c += in[in[j + id] & 1023]; if (c % 5 == 0) break; out$O = j; }",
			"for (int j = id; j < n + 900; j += get_global_size(0) + 99) d += in[j];",
			"for (int j = x; j < p % 300; j += 40 + $K) { if ($C) b += $E; else out$O = j; d ^= in[j + y]; }",
			"{ int j = x, more = j < n; while (more) { d += in[j]; int next = j + 60 + $K; more = next < n; j = more ? next : y; } $(c += j; @) }",
			"for (size_t j = "+g.position()+"; j <= n; j += 200) c = c * 5 + j;",
			"if ((in[id] & 63) < $K) { uint at = x * 2, row = y; for (int j = 0; j < p % 9; j++, at += in[j] & 3, row += in[j + y]) "+
				"b += in[in[j + id] & 1023] / (j + c | 1); d += in[at] + row; }",
			"if ($E % 37 == 0) for (int j = 0; j < p % 5; j++) for (int i = x & 3; i < 4; i++) { out$O += in[(a + i) & 1023]; a += in[(a >> 9) & 1023]; }",
			// What is uniform inside a loop is not after it, if work-items leave at different times.
			"{ $(int @ uint @ size_t @ uchar) j = $(0 @ p & 3); for (; j < $($K + 3 @ (n & 15)); j++) if ($((in[id + j] & 3) == 0 @ j == x % 5 @ $C)) break; $V += in[j] + j; }",
			"{ global const uint *at = in + $(0 @ x @ $U % 9); uint last = p; do { last = last * 3 + in[p & 63]; at += $(1 @ 2 @ width); } while (at < in + 40 && (in[id] + *at) & 3); "+
				"$V += *at + last; }",
			"for (int j = $(p % 9 @ x % 9 @ 6); j $(>= 0 @ > -2); j -= $(1 @ 2)) { for (int i = j + 2; i < 6; i++) if (in[id + i] % 7 == 0) goto "+leave+"; $V += in[x + j + 2]; } "+leave+":;",
			"{ uint8 wide = vload8($I & 4095, in), other = (uint8)(v, v.wzyx); for (int j = 0; j < $(1 @ 3); j++) { wide = rotate(wide + other, (uint8)($K)) ^ other * 5; "+
				"other = (other ^ wide) * 9 + (wide >> 3); wide += min(wide, other) * other; } v += wide.s0123 ^ other.s4567 + wide.s4567 * other.s0123; }",
			"{ uint many[$(40 @ 300)] = {0}; many[$E % 40] = $E; many[$U % 40] += x; $V += many[$E % 40] + many[p % 40]; }",
			"for (int j = 0; j < 9 && atomic_load((global atomic_uint *)in + id + j) % 5 != 0; j++) $V += j;",
			"for (int j = 0; j < 8; j++) table[j] += table[(j + $K) & 7] * in[id + j];",
			"{\n#pragma unroll $(@ 1 @ 2 @ 3)\nfor (int j = 0; j < $(5 @ 9); j++) { $V += in[x + j] >> j; if ($C) $(b++ @ break @ continue); d ^= j; } }",
		)
	}
	if !g.planar && g.oneIn(12) {
		g.line(at, "vstore4(v, 3 * id + 1, out);", "vstore3(v.xyz, 4 * id, out);", "vstore2(v.zw, 6 * id + 2, out);")
	}
}

// retry adds to a counter in a compare-and-swap loop, which work-items leave at different times.
const retry = "{ global uint *at = &counters[12 + $(0 @ ($E & 1))]; uint old, expected, by = $E; $(" +
	"do old = *(volatile global uint *)at; while (atomic_cmpxchg(at, old, old + by) != old); @" +
	"old = 0; while (!atomic_compare_exchange_$(weak @ strong)((global atomic_uint *)at, &old, old + by)) {} @" +
	"old = *(volatile global uint *)at; for (int added = 0; !added;) { uint seen = atomic_cmpxchg(at, old, old + by); if (seen == old) added = 1; else old = seen; } @" +
	"at += 4; do old = *(volatile global uint *)at; while (as_float(atomic_cmpxchg(at, old, as_uint(as_float(old) + (by & 3)))) != as_float(old)); @" +
	"at += 4; old = 0; do expected = old; while ((old = atomic_cmpxchg(at, expected, as_uint(as_float(expected) + (by & 3)))) != expected); @" +
	"old = *(volatile global uint *)at; if (atomic_cmpxchg(at, old, by + old) != old) atomic_add(at, by); @" +
	"old = 0; for (;;) { uint seen = atomic_cmpxchg(at, old, old + by); if (seen == old) break; old = seen; }) }"

func (g *generator) block(at place) {
	at.depth++
	for range 1 + g.IntN(min(4, max(g.budget, 0)+1)) {
		g.statement(at)
	}
}

func (g *generator) statement(at place) {
	g.budget--
	switch choice := g.IntN(16); {
	case g.budget < 0 || at.depth > 4:
		g.assignment(at)
	case len(g.themes) > 0 && g.oneIn(3):
		pick(g, g.themes...)(at)
	case choice < 7:
		g.assignment(at)
	case choice < 9:
		g.branch("$C", at.apart())
	case choice == 9:
		g.branch("$U & $K", at)
	case choice == 10:
		g.loop("$($E @ x @ y) & 3", at.apart())
	case choice < 13:
		g.loop("$(p & 3 @ 2)", at)
	case choice == 13:
		g.cases(at.apart())
	case at.mayLeave:
		g.line(at, "if ($C) { $V += $E; $(break @ continue); }")
	case !g.cooperative:
		g.line(at, "if ($C && $C) $(return @ goto done);")
	case at.together:
		g.line(at, "u = u * 5 + $U;")
	}
}

func (g *generator) branch(condition string, at place) {
	g.line(at, "if ("+condition+") {")
	g.block(at)
	if g.oneIn(2) {
		g.line(at, "} else {")
		g.block(at)
	}
	g.line(at, "}")
}

func (g *generator) cases(at place) {
	g.line(at, "switch ($E & 3) {")
	for i := range 3 {
		g.line(at, fmt.Sprintf("case %d: {", i))
		g.block(at)
		g.line(at, "}", "} break;")
	}
	g.line(at, "}")
}

func (g *generator) loop(count string, at place) {
	counter := g.name("i")
	g.line(at, fmt.Sprintf("for (int %[1]s = 0, %[1]send = %[2]s; %[1]s < %[1]send; %[1]s++) {", counter, count))
	if !g.cooperative || g.oneIn(4) {
		at = at.apart()
	}
	at.counter, at.mayLeave = counter, !at.converged
	g.block(at)
	if at.converged && g.oneIn(3) {
		g.line(at, "if ($U & 4) $(break @ continue);")
		g.block(at)
	}
	g.line(at, "}")
}

// mayMeet reports whether a barrier may stand here. If not, it writes some other statement.
func (g *generator) mayMeet(at place) bool {
	if !g.cooperative || !at.together {
		g.assignment(at)
	}
	return g.cooperative && at.together
}

func (g *generator) exchange(at place) {
	if !g.mayMeet(at) {
		return
	}
	if g.oneIn(3) {
		g.exchangeThroughArray(at)
		return
	}
	g.line(at, "shared[own] = $E; barrier(CLK_LOCAL_MEM_FENCE);")
	g.line(at,
		"$V += shared[(own + $K) % size];", "$V ^= shared[size - 1 - own];", "u += shared[0];", "$V -= in[(own ^ 63) + (own & ~15)] + in[own >> 4];",
		"$V += shared[$E % size];", "$V ^= size < 256 ? 0 : shared[$E & 255] + ((local uchar *)shared)[9 + ($E >> 25)];",
		"if (own > 0) $V += shared[own - 1];", "if (2 * own + 1 < size) $V += shared[2 * own] - shared[2 * own + 1];",
		"if (size % 64 == 0 && $C) shared[own ^ $($K @ ($U & 63) @ 24)] += $E; barrier(CLK_LOCAL_MEM_FENCE); $V += shared[own];",
		"atomic_add(&shared[$E % size], $E); barrier(CLK_LOCAL_MEM_FENCE); $V += shared[own];",
		"for (int j = $(128 @ 4); j > 0; j /= 2) { if (own < j && own + j < size) shared[own] += shared[own + j]; barrier(CLK_LOCAL_MEM_FENCE); } $(u @ $V) += shared[0];",
		"$V += work_group_$(reduce @ scan_inclusive @ scan_exclusive)_$(add @ min @ max)($E);", "u += work_group_$(any @ all)($C) != 0;",
	)
	g.line(at, "barrier(CLK_LOCAL_MEM_FENCE);")
}

// exchangeThroughArray passes values of any width through local or global memory.
func (g *generator) exchangeThroughArray(at place) {
	element, array := pick(g, integers[:4]...), g.name("ring")
	switch g.IntN(3) {
	case 0:
		g.parameter(g.text("global "+element.name+" *$(@ restrict) "+array), g.zeros(array, element.size*g.items()*8))
		array = "(" + array + " + group * get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2))"
	case 1:
		g.parameter("local "+element.name+" *"+array, oracle.Arg{Local: 256 * element.size})
	default:
		g.own = append(g.own, variable{name: array, declaration: "local " + element.name + " " + array + "[256];"})
	}
	g.line(at, with(g.oneOf(
		"RING[own] = $E; BARRIER $V += RING[$((own + $K) % size @ $E % size @ own / 2 @ 0)]; BARRIER",
		"RING[get_local_id(0) * (size / get_local_size(0)) + own / get_local_size(0)] = $E; BARRIER $V += RING[own]; BARRIER",
		"for (int j = 0; j < (p & 3) + own % 3; j++) if (j < (p & 3)) { RING[own] = b; BARRIER b += RING[(own + 1) % size]; BARRIER } else b += $E;",
		"RING[own] = $E; for (int j = 1; j < size; j *= 2) { BARRIER uint before = own >= j ? RING[own - j] : 0; BARRIER RING[own] += before; } $V += RING[own]; BARRIER",
	), "RING", array, "BARRIER", groupBarrier))
}

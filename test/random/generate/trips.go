package generate

import (
	"fmt"

	"github.com/heddle-cl/heddle/test/random/oracle"
)

// trips writes loops in work-items that run one at a time, so that the lanes can hold their trips. Some
// have a dependence between trips, or use an array in a way that forbids separating its fields.
func (g *generator) trips() {
	g.begin(false, 1)
	g.launch.Global, g.launch.Local, g.launch.Offset, g.Requires = []uint64{uint64(min(pick(g, 2, 3, 40), g.items()))}, []uint64{1}, nil, false
	g.definitions = append(g.definitions, "typedef struct { uint key; float sum; uint rest["+g.oneOf("1", "2", "7")+"]; } cell;")
	g.line(top, "$(local @) cell cells[48]; uint words[64]; float e = -0.0f, h = 1, fx = 0, fy = -0.0f, fz = p, fw = 0; uint bits = in[id + get_group_id(0)], last = 0;")
	g.line(top, "for (int i = 0; i < 48; i++) { cells[i].key = in[i + id]; cells[i].sum = in[i] & 1023; cells[i].rest[0] = i * p; }")
	g.line(top, "for (int i = 0; i < 64; i++) words[i] = in[99 + i * 3] >> 3;")
	for range 1 + g.IntN(3) {
		g.line(top, "", "for (int r = 0; r < 1 + p % 3; r++)")
		g.tripLoop()
	}
	g.line(top, "", "$(local @) uint unset[40]; if (unset[id & 31] == p) atomic_add(counters, 1); else atomic_sub(counters, -1);")
	g.line(top, "for (int i = 0; i < 48; i++) a = a * 31 + cells[i].key + as_uint(cells[i].sum) + cells[i].rest[0] + words[i];")
	g.line(top, "out$O = a + b; out$O ^= as_uint(e); out$O += as_uint(h) + bits + last;")
	g.line(top, "out$O ^= as_uint(fx) + 3 * as_uint(fy) + 5 * as_uint(fz) + 7 * as_uint(fw);")
	g.end()
}

func (g *generator) tripLoop() {
	g.dividesFloats = true
	g.line(top, "for ("+g.text(
		"int j = 0; j < 32; j++", "uint j = 0; j < 32; j++", "int j = 1; j <= 40; j++", "size_t j = 2; j < 43; j += 2", "int j = 0; j != 24; j++",
		"int j = p % 5; j < n % 45; j++", "uint j = 0; j < 33 && last < 7; j++", "int j = 0; j < 16; j++",
	)+") {")
	// The arithmetic is long enough to make vectors worth their while.
	g.line(top, "const uint q = $(cells[j].key @ words[j] @ in[j + id] @ in[words[j] & 1023] @ words[j + 7] ^ j) * 2654435761u + $(p @ j @ bits);")
	g.line(top, "float m = (q >> 12) * 0.37f + $K;")
	for range 6 {
		g.line(top, "m = m * 0.$Kf + (q >> $K & 255) / (m + $K);")
	}
	if g.oneIn(4) {
		found := g.text("as_uint(m) % $(5 @ 61 @ 1009) == 0")
		g.line(top, "if ("+found+") { last = j; break; }", "last = "+found+" ? 9 : 0;", "e += m; if ("+found+") break;")
	} else {
		for range 1 + g.IntN(4) {
			g.line(top, fmt.Sprintf("%s { %s %s }", g.text("", "if (q & 4)", "if (m > 300 $(@ && bits & 1))"), g.tripStatement(), g.tripStatement()))
		}
	}
	g.line(top, "$(@ bits >>= $(1 @ 1 @ 2 @ 5);) }")
}

func (g *generator) tripStatement() string {
	if g.oneIn(12) {
		return g.text("cells[j + $(1 @ 3)].key ^= q;", "words[j + $(1 @ 7 @ 8 @ 16)] += q;", "words[j + 1] = words[j] + q;")
	}
	if g.oneIn(12) {
		return g.text(
			"words[j / 2] = q;", "words[q & 63] += 1;", "words[3] = q;",
			"e = m - e;", "e = e * 0.5f + m;", "b += as_uint(e);", "((uchar *)words)[j + 1] = q;", "if (e > 900) h += 1;", "alias"+g.slot("j % 8")+" += q;",
			"cells[j].rest[0] = ((ushort *)&words[j])[1];", "words[(uchar)(j * 64) / 4] ^= q;",
		)
	}
	return g.text(
		"", "e += m;", "e -= m * 0.001f;", "e = q & 8 ? e + m : e;", "h *= 1 + (q & 3) * 0.001f;", "b $(+ @ - @ ^ @ | @ &)= q;", "b = $(min @ max)(b, q);", "b = $(min @ max)((int)b, (int)q);",
		"a += as_uint(m) & bits;",
		"cells[j].sum += m;", "cells[j].rest[0] = q + cells[j].key;", "words[j] = as_uint(m);", "e += 0.0f * -m;",
		"fx -= m; fy += m * 3;", "fx += m; fy -= 0.0f * m; fz = m * 7 + fz;", "fw -= 1 / m; fz += q; fy -= m; fx += m * m; e -= m;",
	)
}

// nests writes a kernel for a CPU: a work-item for each core, which takes its share of rows and loops over
// each. The lanes can then hold the rows, unless one of them touches what another writes.
func (g *generator) nests() {
	g.Repeats, g.nesting = g.oneIn(2), 1
	g.launch.Global, g.launch.Local = []uint64{pick[uint64](g, 1, 2, 2)}, []uint64{1}
	g.parameter("global const uint *in", g.memory(oracle.Memory{Name: "in", Data: g.noise(4 * 8192), ReadOnly: true}))
	g.parameter("global uint *out", g.memory(oracle.Memory{Name: "out", Data: g.noise(4 * 8192)}))
	rows := g.parameter("int rows", value(pick[int32](g, 3, 16, 33, 64, 128, 150)))
	g.parameter("int columns", value(pick[int32](g, 0, 1, 5, 19, 32)))
	g.variations = append(g.variations, func(l *oracle.Launch) {
		if g.oneIn(2) {
			l.Global = []uint64{3 - min(l.Global[0], 2)}
		} else {
			l.Args[rows] = value(g.Int32N(150))
		}
	})
	g.line(top, "const int id = get_global_id(0), step = $(get_global_size(0) @ get_num_groups(0)); global uint *own = out + 200 + 3000 * id;")
	g.line(top, "uint total = id, last = 0; $(uchar @ ushort @ ulong) narrow = 1; float e = 0, top = $(0 @ -0.0f @ 3000000000.0f);")
	for range 1 + g.IntN(2) {
		g.line(top, "for ($(int @ uint) r = id; r < rows; r += step) {", "for (uint r = get_global_id(0); r < (uint)rows; r += get_global_size(0)) {",
			"for (ulong wide = id * 200; (wide & 127) < $(100 @ 120); wide = (wide & 127) + $(1 @ 2 @ 7)) { const uint r = wide & 127;",
			"for (int r = id * 75; r < min(rows, id * 75 + 75); r++) {", "for (int r = 0; r < rows; r++) {")
		g.line(top, "uint sum = $(0 @ r @ in[r]), j = 0; float dot = 0;")
		for range g.IntN(3) {
			g.line(top, "for (j = 0; j < columns; j++) {", "for (j = 0; j < columns; j++) {", "if (r & 2) for (j = 1; j < columns; j++) {",
				"for (j = 0; j < $(in[r] % 9 @ r % 7); j++) {", "for (int i = 0; i < columns % 3; i++) for (j = i; j < columns; j += 2) {")
			g.line(top, "const uint v = $(in[j * 160 + r] @ in[r * 33 + j] @ in[in[j + r] & 4095] @ in[j] * r @ own[r] + j);")
			g.line(top, "sum += v * in[j + 5000];", "dot += (v >> 20) * 0.37f;", "sum = max(sum, v); if (v % 5 == 0) dot -= 1;", "sum ^= v; if (v % 11 == 0) break;")
			if g.oneIn(3) {
				g.line(top, "total += v;", "last = v;", "own[r + j] = own[r + j] * 3 + v;", "own[r + j] = v; if (v % 13 == 0) break;", "own[r + 2 * j] = v; if (v % 13 == 0) break;", "own[r] ^= v;", "own[j * 16 + r % 16] += v;", "e += dot;", "sum += own[r + j];")
			}
			g.line(top, "}")
		}
		// A loop that is always entered hands its value straight out of both.
		if g.oneIn(3) {
			g.line(top, "for (j = 0; j <= (columns & 31); j++) last = sum = sum * 3 + in[j * 160 + r];")
		}
		if g.oneIn(3) {
			g.runningBest()
			continue
		}
		for range 1 + g.IntN(2) {
			g.line(top, "own[r] = sum + as_uint(dot);", "own[r] += sum ^ j;", "own[r] = in[r] / (sum | 1);", "total $(+ @ - @ ^)= sum + as_uint(dot);", "e += dot;",
				"total += sum > in[r];", "narrow $(+ @ | @ -)= sum;", "total = min(total - 1, sum);", "last = sum + j;", "own[r + 1] = own[r] + sum;", "if (sum & 1) total -= j;")
		}
		g.line(top, "}")
	}
	g.line(top, "out[id] = total + 3 * last + 5 * (uint)narrow + as_uint(e) + as_uint(top);")
}

// runningBest ends a loop of nests with variables that few of its trips change.
func (g *generator) runningBest() {
	g.line(top, "const uint key = $(in[r] @ in[r] >> 26 @ r @ in[r + last % 7] @ in[r] + sum);")
	for range 1 + g.IntN(2) {
		g.line(top, "if (key $(> @ >=) total) { total = key; last = r; }", "if ((float)key > top) { top = key; own[0] = r; }", "top = key % 9 ? top : -top;",
			"if (key % 37 == 0) { last = r; total += in[last + 9]; }", "if (key > last) last = key; else if (key % 50 == 0) own[1] += r;",
			"narrow += key ^ last;", "if (key % 29 == 0) last = in[last & 4095];", "e += key > top;")
	}
	g.line(top, "}")
}

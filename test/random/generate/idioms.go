package generate

import "strings"

// Kernels of the forms that the vectoriser treats specially, which random statements would seldom hit.

// small writes the arithmetic of image filters, on either side of what fits 16 bits.
func (g *generator) small(depth int, at place) string {
	if depth <= 0 {
		return g.fill("(int)((global const $(uchar @ uchar @ uchar @ char @ short @ ushort) *)in)[$(id + $K @ id + $K @ id + 4090 @ 3 * id + $K @ id + $N)]", 0, at)
	}
	return "((int)(" + g.fill(g.oneOf(
		"$B + $B", "$B + $B", "$B - $B", "$B - $B", "$B * $K", "(uchar)$B * (uchar)$B", "(uchar)$B * (char)$B", "(uint)$B << $K", "$B >> $K", "(uint)$B >> $K",
		"abs($B)", "min($B, $B)", "max((uint)$B, (uint)$B)", "clamp($B, 0, 255)", "$B & $B", "$B ^ $B", "$B | 0x8000", "$B / $K", "(uint)$B / $K",
		"$B < $B ? $B : $K", "(uint)$B < (uint)$B", "$B == $B", "(short)$B", "32767 - $B",
	), depth, at) + "))"
}

func (g *generator) filter() {
	g.begin(false, 1)
	store := g.text("((global $(uchar @ uchar @ short @ int) *)out)[id]")
	g.nesting = 4
	g.line(top, "$(@ if ($B > 99)) "+store+" = $B;")
	g.nesting = 5
	g.line(place{counter: "i"}, "for (int i = 0; i < p % 3; i++) "+store+" ^= $B;")
	g.end()
}

// vectors writes code on vector types that mostly treats their components alike.
func (g *generator) vectors() {
	g.begin(false, 1)
	defer g.end()
	if g.oneIn(5) {
		g.definitions = append(g.definitions, g.text("typedef struct { uint word[$(3 @ 5 @ 6 @ 7 @ 12)]; } row;"))
		g.line(top, "global row *to = (global row *)out, *from = (global row *)in;")
		g.line(top, "to[id] = from[in[id] & 1023];", "to[total - 1 - id] = from[id];", "to[(id * 7919) % total] = from[id];")
		return
	}
	text := "const uint# kept = vload#(id + 1, in);\n" + g.oneOf(
		"vstore#("+g.vectorTerm(3)+", id, out);",
		"vstore#("+g.vectorTerm(3)+", id, out); if (kept.s0 & 1) out[id * #] = $K;",
		"ulong4 q = vload4(id, (global const ulong *)in); vstore4(q.yzwx * q.x + vload8(id, (global const ulong *)in).s7052, id, (global ulong *)out);",
		"for (int i = 0; i < p % 3; i++) vstore#("+g.vectorTerm(2)+", id, out);",
		"for (int j = 0; j < #; j++) out[id * # + j] += in[id * # + j] * (j + 2);",
		"for (int j = 0; j < #; j++) { alias[id * # + j] = in[id * # + j]; out[id * # + (j + 1) % #] += j + alias[id * # + j / 2]; }",
	)
	g.line(top, with(text, "#", g.oneOf("2", "3", "4", "8")))
}

func (g *generator) vectorTerm(depth int) string {
	if depth == 0 {
		return g.oneOf(
			"vload#(id, in)", "vload#(id, in)", "vload#(id + $K, in)", "vload#(x, in)", "vload#(y, in)", "vload#(in[id] & 1023, in)", "kept",
			"(uint#)(p + $K)", "(uint#)(in[id])", "convert_uint#(vload#(id, (global const uchar *)in))", "vload#(p & 7, in)", "vload#(0, primes)", "vload#(id, out)",
		)
	}
	pattern := g.oneOf(
		"T + T", "T + T", "T * T", "T ^ T", "min(T, T)", "T >> (T & 7)", "T / (T | 1)", "T < T ? T : T", "p & 4 ? T : T",
		"convert_uint#(convert_float#(T >> 12) * 0.3f)", "T + T.s1",
	)
	for strings.Contains(pattern, "T") {
		pattern = strings.Replace(pattern, "T", "("+g.vectorTerm(g.IntN(depth))+")", 1)
	}
	return pattern
}

// butterfly returns an index below 4096, made of the bits of an id. If it is to be written, no two ids give the same.
func (g *generator) butterfly(id string, written bool) string {
	patterns := []string{
		"# ^ H", "# ^ $K", "# ^ (p & 63)", "(# ^ (p & 31)) + $K", "(# ^ (H + 17)) ^ (p & 7)", "2 * # - (# & (H - 1))", "# / H * 2 * H + # % H + H",
		"(# & ~15) + ((# + $K) & 15)", "(# & ~7) | (7 - (# & 7))", "total + 7 - (# ^ $K)", "3 * (# ^ H)", "(# + $K) ^ H", "# + (# >> $K)", "(p & 255) + (# ^ $K)",
		"(# & ~15) | (# & 3) << 2 | (# >> 2 & 3)", "2 * (# ^ (p & 15))",
	}
	if !written {
		patterns = append(patterns, "# >> $K", "(# & $K) * 3", "# | H", "(# ^ (p & 15)) >> 1", "(# ^ p) & 31", "(uchar)(# * 32) + (# & 1)",
			"(# ^ (p & 15)) + (# & 2)", "(# - 3) >> 2 & 63")
	}
	return with(g.text(patterns...), "#", id, "H", g.oneOf("1", "2", "4", "8", "16", "32"))
}

// butterflies writes the accesses of sorting networks and transforms.
func (g *generator) butterflies() {
	g.begin(false, 1)
	id := g.oneOf("id", "id", "get_global_linear_id()", "(uint)get_local_id(0)")
	g.line(top, with("global T *to = (global void *)out; global const T *from = (global void *)in; T sum = 0;",
		"T", g.oneOf("uint", "uint", "uint", "ushort", "uchar", "ulong", "uint2")))
	for range 1 + g.IntN(3) {
		g.line(top, "$(@ @ if (in[id] & 1) @ if (x & 2)) sum = sum + sum + from["+g.butterfly(id, false)+"];")
	}
	// Small ranges have too little output.
	g.line(top, "if (total >= 256 $(@ && in[id] & 6 @ && (x ^ 4) > x)) {")
	g.line(top,
		"to["+g.butterfly("id", true)+"] += sum;",
		"to["+g.butterfly("get_global_linear_id()", true)+"] = sum;",
		"const int at = 2 * id - (id & 3); sum += to[at + 4]; to[at + 4] = to[at]; to[at] = sum;",
	)
	g.line(top, "}")
	g.end()
}

// rows writes a loop in which a quarter of the work-items each walk a row of the output.
func (g *generator) rows() {
	g.begin(false, 1)
	g.line(top, "uint sum = 0; const int row = id * 48; if (id < total / 4)")
	g.line(top,
		"for (int j = row + 3; j < row + 48; j++) {", "for (int j = row + 3, end = min(row + 48, 3 * (int)n); j < end; j++) {",
		"for (int j = row + 3; j < row + p % 49; j++) {", "for (size_t j = row + 3; j < row + x % 47; j += 2) {",
	)
	for range 1 + g.IntN(2) {
		g.line(top,
			"out[j] = in[j] * 3 + p;", "out[j] = out[j] / 2 + in[j - row];", "out[j] += out[j - 1 - $K % 3];", "out[j - 2] ^= out[j];",
			"out[j] = sum += in[j];", "alias[j] = out[j - 1] + j;", "((global ushort *)out)[row + j] += out[j];", "sum += alias[j - 3];",
			"sum += ((global const ulong *)in)[j] >> 20;", "out[2 * row + 50 - j] -= out[2 * row + 49 - j] * in[60000 - j];",
		)
	}
	g.line(top, "} atomic_add(counters, sum);")
	g.end()
}

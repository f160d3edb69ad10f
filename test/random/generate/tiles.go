package generate

// trees writes the rounds of reductions, in which the work-items past a limit are idle or nearly so.
func (g *generator) trees() {
	g.begin(true, 1)
	g.line(top, "shared[own] = a; const int across = get_local_id(0), down = get_local_id(1); uint carried = a >> 3;"+groupBarrier)
	for range 1 + g.IntN(3) {
		g.line(top, "for (int span = $(size / 2 @ 128 @ p % 70 @ 9); span > $(0 @ 0 @ -1 @ 2); span = $(span / 2 - (span == 0) @ span - 5 - span / 3)) {")
		g.line(top, "", "", "", "", "carried += span;", "if (in[id] & 1) out$O += span;", "if (span > 20) carried ^= 1;")
		limit := g.text("across < span", "across < span", "span > across", "across <= span", "(uint)across < span - 3", "across == span", "across == 0",
			"down < span / 8", "down == 1", "across < span && a & 1", "a & 2 && down < 2 && across < span", "across < span || a & 64", "(uchar)across < span",
			"(short)across < span", "across < (a & 31)", "across > span", "across != span", "across < shared[0] % 50", "own < span")
		work := g.text("out$O += shared[(own + span) % size];", "carried += shared[(own + span) % size];", "atomic_add(counters, shared[own] + span);")
		g.line(top, with(g.oneOf("if (#) W", "if (#) W", "if (!(#)) {} else W", "if (#) W else out$O ^= 5;", "if (p & span) { if (#) W }", "if (a & 4) { if (#) W } else out$O++;"), "#", limit, "W", work))
		g.line(top, "", "", "", "", "out$O += span;", "if (across == 3 * span) carried++;")
		g.line(top, groupBarrier+"if (across < span) shared[own] += $(span @ a @ carried);"+groupBarrier+"}")
	}
	g.line(top, "out$O ^= carried + shared[own];")
	g.end()
}

// tiles fills local memory and reads it back, in the ways that image filters and matrix products do.
func (g *generator) tiles() {
	g.begin(true, 1)
	text := "local line tile[H]; local uint other[600]; global const uchar *raw = (global const uchar *)in;" +
		"for (int i = own; i < H * W; i += size) tile[i / W].at[i % W] = " + g.text("raw[i + group]", "in[i / W * 100 + i % W]", "i") + ";" +
		"for (int i = own; i < 600; i += size) other[i] = i;" + groupBarrier
	for range 1 + g.IntN(3) {
		text += g.oneOf("", "if (in[id] & 3)", "if (own < p % 40)", "if (own > 2 && x < width - 3)") + g.oneOf(
			"a += tile[own % (H * W) / W].at[own % (H * W) % W];", "a += tile[own / W % H].at[own % W];", "a += tile[(own & 31) / W].at[(own & 31) % 3];",
			"a += tile[(a & 31) >> 2].at[a & 3];", "other[own + 1] ^= a;", "other[2 * own] += a;", "other[599 - own] = a;", "other[own ^ $K] += a;",
			"((local uchar *)other)[3 * own + 1] = a;", "((local ushort *)other)[own + $K] += a;", "vstore3((uchar3)(a, a >> 8, own), own, (local uchar *)other);",
			"{ const uchar3 pixel = vload3($(id @ a & 1023 @ 5 * id), raw + $K); a += pixel.x + 3 * pixel.y + 7 * pixel.z; }",
			"{ const uint3 point = vload3($(id @ in[id] & 1023 @ 16 * id), in); a += point.x + 3 * point.y + 7 * point.z; }",
			"{ global const uint *at = in + (a & 1023); a += at[0] + 3 * at[$(2 @ 3)] + 5 * at[$(3 @ 6 @ 7)]; }",
			"a += *(global const uint *)(raw + ((4 * id + (p & 15)) & $(-4 @ -4 @ -8 @ -16)));", "a += in[(id * $(2 @ 3 @ 4) + p & -2) + 8];",
			"{ out[id * 12] = other[own]; out[id * 12 + 1] = tile[0].at[a & 1]; out[id * 12 + 2] = primes[a & 7]; }",
			"for (int j = 0; j < 20; j++) a = a * 3 + in[id * 40 + 30 - j];",
		) + groupBarrier
	}
	text += "atomic_add(counters, a + other[own] * own + other[own + 256] + other[599 - own % 99]);"
	width := g.oneOf("4", "18", "20", "16")
	g.definitions = append(g.definitions, g.text("typedef struct { $(uint @ uint @ uchar @ ushort @ ulong) at["+width+"]; } line;"))
	g.line(top, with(text, groupBarrier, groupBarrier, "H", g.oneOf("9", "20"), "W", width))
	g.end()
}

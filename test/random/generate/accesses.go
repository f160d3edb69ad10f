package generate

// merges writes loops whose two sides store at one place, or nearly so.
func (g *generator) merges() {
	g.begin(false, 1)
	g.line(top, "$(int @ uint) i = id * 3, j = id * 5 + 9000, k = id * 12; const uint end = k + $(12 @ 12 @ in[id] % 13); uint kept = 0;")
	g.line(top, "while (k < end $(@ && i < id * 3 + 9)) {")
	side := func(cursor string) string {
		return with(g.oneOf("out[k] = in[C]; C++;", "out[k] = in[C]; C++;", "out[k] = in[C]; C++;", "out[k] = C; kept += in[C++];", "out[k] = kept; C += 2; kept ^= C;",
			"out[k] = 1000 / (C & 7 | 1); C++;", "out[k ^ 1] = C++;", "((global ushort *)out)[2 * k] = C++;", "alias[k] = C++;", "out[k] = C; C = C * 3 & 4095;"), "C", cursor)
	}
	first, second := side("i"), side("j")
	if g.oneIn(2) {
		both := g.oneOf("out[k] = in[C]; alias[k] += in[C + 70]; C++;", "out[k] = C; kept += out[k - C % (k % 12 + 1)]; alias[k] = kept; C++;", "out[k] = in[in[C++] & 255];")
		first, second = with(both, "C", "i"), with(both, "C", "j")
	}
	g.line(top, "if ($(in[i] < in[j] @ (int)in[i] >= (int)in[j] @ in[i] & p & 1 @ n & k)) { "+first+" } else { "+second+" }")
	g.line(top, "k++; } atomic_add(counters, i + 3 * j + kept);")
	g.end()
}

// gathers reads at indices that lie close together in some vectors and not in others, or that come from a table.
func (g *generator) gathers() {
	g.begin(true, 1)
	g.line(top, "global const uchar *raw = (global const uchar *)in; shared[own] = a;"+groupBarrier)
	for range 1 + g.IntN(4) {
		g.line(top, "{ int at = x; $(@ while (at >= p % 50 + 9) at = abs(at - 2 * (int)(p % 50) - 16) / 2; @ if (at > 30) at = in[at] & 63;)")
		index := g.text("(int)(x * $(0.3f @ 0.75f @ 1.5f @ 1.9f @ 2.3f) + y * 40)", "x * (p % 4) / 2", "x * x / (p + 30) & 4095", "at + y * 64", "(at * 7 & 7) + 20",
			"2000 - x * 2 / 3", "x % 5 + x / 32 * 100", "in[id] & 4095", "in[id + 1] % 29 + id", "raw[id] * 3 + y", "(ushort)in[id] / 16", "clamp(x * 3 / 2 - 9, 0, 40)")
		guard := g.text("", "", "", "if (in[id] & 3)", "if (x % 16 > 2)", "if (x % 16 == 9)")
		if guard != "" && g.oneIn(3) { // An idle lane's index may be anything.
			guard, index = "if (x & 15)", "((x & 15) ? "+index+" : "+g.oneOf("0x7fffffff", "(int)0x80000000", "-3")+")"
		}
		g.line(top, with(guard+g.oneOf("a += in[#];", "a += in[#] * in[# + $K];", "a += raw[#];", "a += ((global const ushort *)in)[#];", "l ^= ((global const ulong *)in)[#];",
			"a += raw[3 * #] + 3 * raw[3 * # + 1] + 7 * raw[3 * # + 2];", "a += *(global const uint *)(raw + (4 * # + (p & 12)));", "a += in[4 * #];",
			"a += shared[# % size];", "a += shared[clamp(own + $K - 4, 0, size - 1)];", "for (int i = 0; i < p % 4; i++) a = a * 3 + in[# + i * 50];"), "#", "("+index+")")+" }")
	}
	g.line(top, "out$O = a + (uint)l + (uint)(l >> 32);")
	g.end()
}

// transposes reaches memory by columns, so that neighbouring rows of work-items are side by side there.
func (g *generator) transposes() {
	g.begin(true, 1)
	geometry := pick(g, [2][]uint64{{32, 32}, {16, 16}}, [2][]uint64{{64, 16}, {32, 8}}, [2][]uint64{{24, 24}, {8, 8}}, [2][]uint64{{32, 18}, {16, 6}}, [2][]uint64{{40, 20}, {16, 16}})
	g.launch.Global, g.launch.Local, g.launch.Offset, g.Requires = geometry[0], geometry[1], nil, false
	g.Memories[outMemory].Data, g.Memories[outMemory+1].Data = g.noise(4*slots*g.items()), g.noise(4*slots*g.items())
	g.line(top, "const int across = get_local_id(0), down = get_local_id(1), height = get_global_size(1); local $(uint @ uint @ ulong) tile[1056];")
	g.line(top, "const int cell = across * $(16 @ 17 @ 33) + down;")
	g.line(top, "int column = $(y @ y @ y + (p & 3) @ (uchar)(y + 250) @ y ^ 1 @ y * (p % 3) @ y + (in[x] & 7) @ y + (in[y] & 1) @ y + (x > 5));")
	g.line(top, "tile[cell] = $(a @ in[x * 300 + column] @ ((global const ulong *)in)[x * 40 + column]);"+groupBarrier)
	for range 1 + g.IntN(3) {
		g.line(top, g.text("", "", "", "if (y < height - 1)", "if (a & 1)", "if (x < n % 40)")+g.oneOf(
			"a += tile[cell];", "a += tile[down] + in[x * 100 + column];", "a += in[x * p % 999 + column] * in[x * p % 999 + column + $(1 @ 2 @ 64)];",
			"a += in[(in[x] & 4095) + column];", "for (int i = 0; i < $(p % 5 @ x % 3 @ y % 3); i++) a = a * 3 + in[x * 64 + i * 4 + column++];",
			"tile[cell] += a;", "alias[x * height + y] = a;", "{ out[x * height + y] ^= a; out[x * height + y + total] = b; }",
			"((global ulong *)out)[total + x * height + y] = l;",
		)+groupBarrier)
	}
	g.line(top, "atomic_add(counters, a * id + tile[cell]);")
	g.end()
}

// walks has each work-item run along a row of its own, of any length and alignment, as in a sparse matrix.
func (g *generator) walks() {
	g.begin(false, 1)
	for range 1 + g.IntN(3) {
		counter := g.oneOf("int", "int", "uint", "long", "ulong")
		g.line(top, "$(@ @ for (int round = 0; round < p % 3 + 1; round++)) { "+counter+" j = $(in[id] & 4095 @ id * 7 @ p @ a & 1023 @ 0), before = 0;")
		g.line(top, "const "+counter+" end = $(j + in[id + 1] % 9 @ j + in[id + 1] % 70 @ j + n % 150 @ in[id + 1] % 200 @ j + 24 + x % 5);")
		g.line(top, "for (; j $(< @ < @ < @ <=) end; j += $(1 @ 1 @ 1 @ 1 @ 2 @ p % 3 + 1)) {")
		for range 1 + g.IntN(3) {
			g.line(top, "a = a * 3 + in[j];", "a += in[j] * in[in[j] & 4095];", "f = f * 0.5f + (in[j] & 255);", "l += ((global const ulong *)in)[j];",
				"b += ((global const $(uchar @ short) *)in)[j] * j;", "c ^= in[j + $K] + before; before = j;", "if (in[j] > d) { d = in[j]; before = j; }",
				"{ uint next = in[j]; a += next ^ c; c = b; b = next; }", "v += ((global const uint4 *)in)[j];", "a += 1000 / (in[j] & 15 | 1);",
				"$(a += in[j]; @ a += in[j]; @ out$O += in[j]; @ atomic_add(counters, in[j]); @ table[j & 7] += in[j];)")
		}
		g.line(top, "} $(@ a += j; @ a += before; @ a ^= j * before;) }")
	}
	g.budget = 0
	g.statementsAndEnd()
}

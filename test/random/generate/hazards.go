package generate

// Arithmetic that is valid only in the work-items that use its result.

// guards writes arithmetic that would overflow, or change its sign, in the work-items that a guard keeps out.
// An optimiser may move it out of the guard along with what it has concluded from the guard.
func (g *generator) guards() {
	g.begin(g.oneIn(8), 3)
	g.extremes()
	g.themes, g.density = append(g.themes, g.guarded), 6
	g.statementsAndEnd()
}

// guardedTerm is valid where the distance D is not negative and, if it is narrow, below 16. index makes
// a small number of its value T again.
type guardedTerm struct {
	term, index string
	narrow      bool
}

var guardedTerms = []guardedTerm{
	{"D", "T", false}, {"D", "T", false}, {"(uint)D", "T", false}, {"D * $K", "T", false}, {"D + $K", "T", false},
	{"D / $K", "T", false}, {"D % 8", "T", false}, {"D << 2", "T", false}, {"(size_t)D * 3", "T", false},
	{"$(least @ INT_MIN) + D", "(long)T - least", false}, {"$(most @ INT_MAX) - D", "most - (long)T", false},
	{"LONG_MIN + D", "T - LONG_MIN", false}, {"UINT_MAX - D", "UINT_MAX - (ulong)T", false},
	{"$(most @ INT_MAX) - 15 + D", "(long)T - most + 15", true}, {"least + 15 - D", "(long)T - least", true},
	{"D * 0x8000000", "(long)T >> 27", true}, {"D * (most / 15)", "(long)T / 100000000", true},
	{"(char)(D + 112)", "T", true}, {"(uchar)(D + 240)", "T", true}, {"(ushort)D", "T", true}, {"D | 16", "T", true}, {"D + 32 ^ 32", "T", true},
}

func (g *generator) guarded(at place) {
	pair := pick(g, [2]string{"x", "edge"}, [2]string{"x", "edge"}, [2]string{"id", "edge"}, [2]string{"x", g.text("$K")}, [2]string{"edge", "x"},
		[2]string{"3 * x", "edge"}, [2]string{"x + y", "edge"}, [2]string{"y", "2"})
	chosen := pick(g, guardedTerms...)
	guard := g.oneOf("D >= 0", "D >= 0", "D > 0", "A >= B")
	if chosen.narrow {
		guard = g.oneOf("D >= 0 && D < 16", "(uint)D < 16", "A >= B && A < B + 9")
	}
	term := "(" + g.text(chosen.term) + ")"
	value := g.oneOf(
		"(long)T * (ulong)$E", "(long)T * ((global const ulong *)in)[r]", "(long)T ^ in[r]", "((global const ulong *)in)[r] + T", "(ulong)T + r", "(long)T >> 31", "as_uint((float)T) + r",
		"in[INDEX]", "in[(INDEX) + r]", "((global const uchar *)in)[INDEX]", "table[(INDEX) & 7]",
		"T < (int)$($U @ $E)", "(T < edge) + in[r]", "((long)T > 5) * in[r]", "T > edge - r", "(long)T < n + r", "(uint)T < p", "min((long)T, (long)r + 5)",
	)
	statement := g.oneOf(
		"for (int r = 0; r < ROUNDS; r++) if (GUARD) l += VALUE;", "for (int r = 0; r < ROUNDS; r++) if (GUARD) l += VALUE;",
		"for (int r = 0; r < ROUNDS; r++) if (in[r] & 3 && GUARD) { l += VALUE; out$O += r; }",
		"for (int r = 0; r < ROUNDS; r++) { if (!(GUARD)) continue; if (VALUE) out$O ^= l; l++; }",
		"{ const int r = 1; l ^= GUARD ? VALUE : $K; }", "{ const int r = 2; if (GUARD) l += VALUE; }",
	)
	statement = with(statement, "ROUNDS", g.oneOf("2 + (p & 3)", "(int)(n % 5) + 1", "edge", "edge", "1 + (x & 3)"), "GUARD", guard, "VALUE", "("+value+")")
	statement = replaceWord(with(statement, "INDEX", chosen.index), "T", term)
	statement = replaceWord(replaceWord(replaceWord(statement, "D", "(A - B)"), "A", pair[0]), "B", pair[1])
	g.line(at, statement)
}

// replaceWord replaces a whole word of a pattern.
func replaceWord(pattern, word, by string) string {
	return wordPattern.ReplaceAllStringFunc(pattern, func(found string) string {
		if found == word {
			return by
		}
		return found
	})
}

// unspecified computes values that OpenCL leaves open, such as x / 0. They may harm nothing else.
func (g *generator) unspecified() {
	g.begin(g.oneIn(8), 3)
	g.extremes()
	g.themes, g.density = append(g.themes, g.unused), 3
	g.statementsAndEnd()
}

// unused computes a value that is unspecified where bad is set, and uses it in ways that are still safe.
func (g *generator) unused(at place) {
	g.line(at, "{ const int bad = $($C @ $C @ id & 1 @ zero == 0 @ edge > 0 @ 1);")
	g.line(at,
		"uint q = $($E @ (int)$E @ 1000 @ id @ l @ (long)l @ (short)$E) $(/ @ %) (bad ? $(0 @ zero) : $(edge @ $K @ (int)($E % 99) + 1));",
		"uint q = $($E @ (int)$E @ id @ (long)l) $(/ @ %) $(zero @ (zero * x) @ (edge * !bad));",
		"uint q = $(least @ INT_MIN @ LONG_MIN @ (least + (x & 1))) $(/ @ %) (bad ? $(-1 @ zero - 1) : edge);",
		"uint q = (v $(/ @ %) (uint4)(edge, bad ? 0 : $K, zero, 3)).$(x @ y @ w);",
		"uint q = $((int) @ (uint) @ (char) @ (ushort) @ (long) @ convert_int @ convert_uchar)(bad ? $(1000000000000000000000.0f @ -4.0f * most @ as_float(most) @ as_float(0x7f800000 + zero)) : x & 63);",
		"uint q = $((int) @ (uint) @ (short) @ (long) @ convert_int)($(1000000000000000000000.0f @ -1000000000000000000000.0 @ as_float(0x7fc00000) @ edge * 1000000000000000000000.0f));",
		"uint q; if (!bad) q = $E;",
		"uint q = convert_int4((float4)(x, bad ? 3.0f * most : 7, 5.0f * least, $K)).$(x @ y @ w);",
		"uint q = (int)((double)most * (bad ? 2 + x : 1));",
		"uint q = v[bad ? $(4 @ 4 + x @ edge + 3 @ zero - 1) : $E & 3];",
		"uint q = clamp((int)$E, bad ? 99 : 0, edge);",
		"uint q = 0, unset[4]; if (!bad) unset[x & 3] = $E; q = unset[x & 3];",
	)
	// The output's last slots take what is unspecified. Which values are is the oracle's business.
	for range 1 + g.IntN(2) {
		g.line(at,
			"out$J = bad ? -1 : q;", "out$J = q;", "if (!bad) alias$J = q + $E;", "out$J = q & 0xff0 | $K;", "$V += q & 0;",
			"if (q > $K) out$J = 1; else out$J = 2;", "if (q & 1) alias$J = $V;", "out$J = in[q & 1023];", "out$J = q < 9 ? $V : in[id];",
			"out$J = table[q & 7];", "out$J = $E / (q | 1);", "out$J = q < 100 && in[id] & 1;",
		)
	}
	g.line(at, "out$O += $K; }")
}

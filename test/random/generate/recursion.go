package generate

import "fmt"

// recursion has functions call each other to a depth that differs between work-items, with values,
// arrays and pointers that live across the calls.
func (g *generator) recursion() {
	g.begin(g.oneIn(5), 3)
	count := 1 + g.IntN(3)
	const signature = "uint walk%d(int depth, uint seed, private uint *above, global const uint *in)"
	for i := range count {
		g.definitions = append(g.definitions, fmt.Sprintf(signature+";", i))
	}
	for i := range count {
		body := g.text("if (depth <= 0) return $(seed @ *above @ in[seed & 1023]); uint own[3] = {seed, $K, *above}; ulong wide = seed * 0x100000003ul;")
		for range 1 + g.IntN(2) {
			body += g.recursiveCall(count,
				"seed += CALL;", "if (seed & $K) { uint got = CALL; own[seed % 3] ^= got; }", "for (uint j = seed % 3; j > 0; j--) wide = wide * $K + CALL;",
				"if (seed % $K == 1) return CALL;", "{ uint got = CALL; *above += got; }")
		}
		body += g.recursiveCall(count, "return seed + own[0] + own[1] * own[2] + (uint)(wide >> $K);", "return own[seed % 3] ^ (uint)wide;", "return CALL;")
		g.definitions = append(g.definitions, fmt.Sprintf(signature+" { %s }", i, body))
	}
	g.themes = append(g.themes, func(at place) {
		g.line(at, with("{ uint start = $E; uint got = WALK($(2 @ p % 4 @ x % 4 @ $E % 4), $E, &start, in); $V += got ^ start; }",
			"WALK", fmt.Sprint("walk", g.IntN(count))))
	})
	g.statementsAndEnd()
}

// recursiveCall fills one of the patterns, whose CALL goes to one of so many functions.
func (g *generator) recursiveCall(count int, patterns ...string) string {
	call := fmt.Sprint("walk", g.IntN(count), "(depth - $(1 @ 1 @ 2), seed * $K + $K, $(above @ own + 1 @ own + seed % 3), in)")
	return g.text(with(g.oneOf(patterns...), "CALL", call))
}

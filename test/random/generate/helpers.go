package generate

import (
	"fmt"
	"strings"
)

// helpers reaches one long function through dozens of calls, as a hash kernel does. Its arithmetic is
// broken by loads, stores and branches, and its two pointers may be the same.
func (g *generator) helpers() {
	g.begin(g.oneIn(5), 2)
	var body strings.Builder
	word := func() string { return g.oneOf("u", "v", "w", "t") }
	for i := range 260 {
		pattern := g.oneOf("A += rotate(B, $Ku) ^ C;", "A = A * 0x9e3779b1u + (B >> $K);", "A ^= bitselect(B, C, A) + key;", "A -= B < C ? B : A ^ $K;",
			"A += (uint)((ulong)B * C >> 2$K);", "A ^= min(B, C) + (uchar)A;", "A += (uint)((float)(B & 1023) * $K.0f);",
			"{ uint2 both = (uint2)(A, B) * $Ku + C; A = both.y; B ^= both.x; }")
		if i%130 == 129 {
			pattern = g.oneOf("s[1] = A;", "A += from[$(0 @ 1 @ B & 3)];", "if (B & 4) s[C & 3] ^= A;", "A += B / (C | 1);", "A ^= from[2];")
		}
		body.WriteString(g.text(with(pattern, "A", word(), "B", word(), "C", word())))
	}
	g.definitions = append(g.definitions,
		"void stir(private uint *s, private const uint *from, uint key) { uint u = s[0], v = s[1] + key, w = from[0], t = from[3]; "+
			body.String()+" s[0] += u; s[1] ^= v; s[2] += w; s[3] ^= t; }")
	var calls strings.Builder
	for i := range 6 {
		calls.WriteString(g.text(fmt.Sprint("if (which == ", i, ") ") + "$(stir(s, from, key + $K); @ stir(s, s, $K); @ if (s[0] & $K) stir(s, from, s[2]);)"))
	}
	g.definitions = append(g.definitions, fmt.Sprintf("void absorb(private uint *s, private const uint *from, uint key, uint which) { %s }", &calls))
	for range 4 {
		g.line(top, "{ uint state[4] = {$($E @ p), p, $K, n}; uint block[4] = {n, $($E @ p), $K, $(y @ p)}; "+
			"$(if ($C) @ @ )absorb(state, block, $($E @ p), ($(p @ n @ x) + $K) % 6); $V += state[0] ^ state[3]; $V ^= state[1] + state[2]; }")
	}
	g.statementsAndEnd()
}

// phases has a long row of barriers that only some groups reach.
func (g *generator) phases() {
	g.begin(true, 1)
	g.line(top, "local uint passed[1024]; uint seat = get_local_linear_id(); uint seats = get_local_size(0) * get_local_size(1) * get_local_size(2);")
	loops := g.oneIn(2)
	if loops {
		g.line(top, "for (uint phase = 0; phase < p % 3 + 1; phase++) {")
	}
	for range 9 + g.IntN(6) {
		g.line(top, "if ($U % $K < 2) { passed[seat] = $E; barrier(CLK_LOCAL_MEM_FENCE); $V += passed[(seat + $K) % seats]; barrier(CLK_LOCAL_MEM_FENCE); }"+
			"$( @ $V ^= $E; @ if ($C) $V += $K;)")
	}
	if loops {
		g.line(top, "}")
	}
	g.statementsAndEnd()
}

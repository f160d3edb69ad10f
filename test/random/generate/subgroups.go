package generate

// subGroups calls sub-group functions, above all where work-items have just taken different paths.
func (g *generator) subGroups() {
	g.begin(true, 6)
	g.perhapsRequireSubGroupSize(2)
	g.themes = append(g.themes, g.subGroupStatement)
	g.statementsAndEnd()
}

func (g *generator) subGroupStatement(at place) {
	if !g.cooperative || !at.converged {
		g.assignment(at)
		return
	}
	inside := at
	inside.together, inside.mayLeave = false, false
	switch g.IntN(6) {
	case 0:
		g.line(at, "if ($(get_sub_group_id() & 1 @ sub_group_any($C) @ sub_group_broadcast($E, 0) & 1)) {")
	case 1, 2:
		inside.counter = g.name("i")
		g.line(at, with("for (int # = 0; # < $(3 + (p & 7) @ 2 + (n & 3) @ 1 + (get_sub_group_id() & 3)); #++) {", "#", inside.counter))
	default:
		g.line(at, "{")
	}
	for range 1 + g.IntN(2) {
		g.diverge(inside)
		g.line(inside, g.oneOf(wholeSubGroup, wholeSubGroup, partOfSubGroup))
	}
	g.line(at, "}")
}

// diverge sends the work-items of a sub-group along paths that take different times.
func (g *generator) diverge(at place) {
	switch g.IntN(5) {
	case 0, 1:
		g.line(at, "if ($((lane + $N) % 3 == 0 @ $C @ lane & 1 @ 1)) "+retry)
	case 2:
		g.line(at, "for (uint j = in[id] & 7; j > 0; j--) $V += in[($V + j) & 1023];")
	case 3:
		g.statement(at)
	}
}

const (
	// A shuffle from beyond a short sub-group's end is unspecified, so its result is then dropped.
	wholeSubGroup = "$(" +
		"$V += sub_group_$(reduce @ scan_inclusive @ scan_exclusive)_$(add @ min @ max)($($E @ (uint)(int)$E >> 3 @ l + $E @ lane)); @" +
		"$V += sub_group_reduce_$(min @ max)($((int) @ (short) @ (uchar))$E); @" +
		"$V ^= sub_group_broadcast($($E @ l), $(0 @ lanes - 1 @ p % lanes)); @" +
		"$V += sub_group_$(any @ all)($C) != 0; @" +
		"$V += sub_group_shuffle($($E @ l @ (uchar)$E @ (ushort)$E), $($E @ (lane + $K) @ (lanes - 1 - lane) @ p) % lanes); @" +
		"f += sub_group_$(reduce @ scan_inclusive)_add((float)($E & 255)); @" +
		"$V += sub_group_non_uniform_reduce_mul($E | 1); @" +
		"f += sub_group_shuffle(f, $E % lanes); @" +
		"{ uint by = $(1 @ 2 @ 3 @ get_max_sub_group_size() / 2 @ p % get_max_sub_group_size()), got = $(" +
		"sub_group_shuffle_xor($E + lane, by); if ((lane ^ by) < lanes) @" +
		"sub_group_shuffle_up($E + lane, by); if (lane >= by) @" +
		"sub_group_shuffle_down($E + lane, by); if (lane + by < lanes)) $V += got; } @" +
		"if (lanes == get_max_sub_group_size()) $V += sub_group_rotate($E + lane, $($K @ (int)(p & 63))); @" +
		"if (lanes == get_max_sub_group_size()) for (uint by = lanes / 2; by > 0; by /= 2) b += sub_group_shuffle_xor(b, by); @" +
		"$V += sub_group_clustered_reduce_$(add @ max @ xor)($E, $(1 @ 2 @ 4)); @" +
		"{ uint4 votes = sub_group_ballot($C); $V += votes.x + 3 * votes.y; } @" +
		"shared[own] = $E; sub_group_barrier(CLK_LOCAL_MEM_FENCE); $V += shared[own - lane + (lane + $K) % lanes]; sub_group_barrier(CLK_LOCAL_MEM_FENCE);)"

	// Only those that take the branch, or that are still in the loop, take part.
	partOfSubGroup = "$(if ($C) @ if (lane % 3 != 1) @ if (in[id] & 3) @ for (uint j = in[id] & 3; j > 0; j--)) { $(@ @ " + retry + ") $(" +
		"$V += sub_group_non_uniform_$(reduce @ scan_inclusive @ scan_exclusive)_$(add @ mul @ min @ max @ and @ or @ xor)($E); @" +
		"{ uint4 votes = sub_group_ballot($(1 @ $C)); $V += votes.x + 3 * votes.y; } @" +
		"$V += sub_group_broadcast_first($E + lane); @" +
		"$V += sub_group_elect() != 0; @" +
		"$V += sub_group_non_uniform_$(any @ all)($C) != 0;) }"
)

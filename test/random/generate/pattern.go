package generate

import (
	"fmt"
	"strings"
)

// place is what is allowed where a statement stands.
type place struct {
	depth int
	// together says that the whole work-group is here, and converged that the whole sub-group is.
	together, converged bool
	// mayLeave says that a break or a continue is possible, and makes no work-item miss a barrier.
	mayLeave bool
	// counter is that of the innermost loop, or 0.
	counter string
}

// apart is the same place behind a branch that work-items take differently.
func (at place) apart() place {
	at.together, at.converged = false, false
	return at
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneOf(choices ...string) string { return pick(g, choices...) }

func (g *generator) oneIn(times int) bool { return g.IntN(times) == 0 }

// name returns one that the kernel has not used yet.
func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

// with replaces words of a pattern: the first of each pair by the second.
func with(pattern string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(pattern)
}

// fill replaces the marks in a pattern. depth bounds how deeply expressions nest.
//
//	$(a @ b)  one of the choices    $K  a number from 1 to 7          $V  a variable of type uint
//	$E        a uint                $U  a uint that the group shares  $N  the innermost loop's counter
//	$C        a condition           $I  an index into the input       $B  an int made of bytes and shorts
//	$O        [the index of an output word of the work-item's own]    $J  [that of one that is never read]
func (g *generator) fill(pattern string, depth int, at place) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(pattern, "$")
		text.WriteString(before)
		if !found {
			return text.String()
		}
		if rest[0] == '(' {
			choices, after := splitChoices(rest)
			pattern = strings.TrimSpace(g.oneOf(choices...)) + after
			continue
		}
		text.WriteString(g.mark(rest[0], depth-1, at))
		pattern = rest[1:]
	}
}

// splitChoices reads "(a @ b)" at the start of a pattern.
func splitChoices(pattern string) (choices []string, after string) {
	open, start := 0, 1
	for i, c := range pattern {
		switch {
		case c == '(':
			open++
		case c == ')' && open > 1:
			open--
		case c == ')':
			return append(choices, pattern[start:i]), pattern[i+1:]
		case c == '@' && open == 1:
			choices, start = append(choices, pattern[start:i]), i+1
		}
	}
	panic("a choice does not end: " + pattern)
}

func (g *generator) mark(letter byte, depth int, at place) string {
	switch letter {
	case 'K':
		return fmt.Sprint(1 + g.IntN(7))
	case 'V':
		return g.oneOf("a", "b", "c", "d")
	case 'E':
		return g.expression(depth, at)
	case 'U':
		if g.cooperative && g.oneIn(8) { // the compiler cannot prove that the group shares this one
			return "(p + (in[own] & n >> 11))"
		}
		return g.oneOf("u", "p", "(u >> 2)", "in[u & 63]", "(p + "+at.counter+")")
	case 'N':
		return at.counter
	case 'C':
		return g.condition(depth, at)
	case 'I':
		return g.index(depth, at)
	case 'B':
		return g.small(depth, at)
	case 'O':
		return g.slot(g.fill("$(0 @ 1 @ 2 @ $K @ $U % 8 @ $E % 8)", depth, at))
	case 'J':
		return g.slot(fmt.Sprint(8 + g.IntN(slots-8)))
	}
	panic("no mark is named " + string(letter))
}

// line adds one of the patterns to the kernel.
func (g *generator) line(at place, patterns ...string) {
	g.body.WriteString(g.fill(g.oneOf(patterns...), g.nesting, at) + "\n")
}

// text fills one of the patterns, for use in several places of another.
func (g *generator) text(patterns ...string) string { return g.fill(g.oneOf(patterns...), 1, top) }

func (g *generator) slot(number string) string {
	if g.planar {
		return "[(" + number + ") * total + id]"
	}
	return fmt.Sprintf("[id * %d + %s]", slots, number)
}

// index stays below a quarter of the input, so that it also serves for vectors.
func (g *generator) index(depth int, at place) string {
	return "(" + g.fill(g.oneOf(
		"id", "id + $K", "x + $N", "y", "y * 5 + $N", "2 * id + 1", "3 * id + $N", "x * 17 + $K", "total - id", "(p & 7) * x",
		"clamp(x - $K, 0, width - 1) + y", "min(id + $K, total - 1)", "(id + $K) % 37", "id ^ (p & 63)", "id / 16", "id >> 1",
		"(uchar)(id + 250)", "$U & 1023", "$E & 1023", "(uint)id + $Ku", g.position()+" + $K", "(id & -32) + $K", "abs(x - 9)",
		"id ^ 63", "id + (x < width - 1)", "id + (x > 20 ? 0 : p & 3)", "min(x, 2 * width - 9 - x) & 1023",
		"(int)((get_global_id(1) << 4) + "+g.position()+")", "~id & 1023", "(uint)x * 12u",
	), depth, at) + ")"
}

func (g *generator) expression(depth int, at place) string {
	if depth <= 0 {
		return g.fill(g.oneOf("$V", "$V", "$V", "(uint)x", "(uint)y", "(uint)id", "$U", "$Ku", "(uint)$N", "(uint)s", "(uint)t", "v.z",
			"extreme[$(id @ a >> 9 @ p) & 7]"), 0, at)
	}
	if len(g.values) > 0 && g.oneIn(6) {
		return "((uint)(" + g.fill(g.oneOf(g.values...), depth, at) + "))"
	}
	return "((uint)(" + g.fill(g.oneOf(
		"$E + $E", "$E - $E", "$E * $E", "$E ^ $E", "$E & $E", "$E | $E", "$E << $E", "$E >> $K", "(int)$E >> $E", "$E * $K + $K",
		"$E / ($E | 1)", "$E % ($U | 1)", "(int)$E / (int)($E % 77 + 1)", "(int)$E % (int)($U % 77 + 1)", "$E / $K",
		"l / ((ulong)$E << ($E & 31) | 1)", "(long)l % (long)($U + 3l)", "(long)l / -$K00001",
		"min($E, $E)", "max((int)$E, (int)$E)", "rotate($E, $E)", "mul_hi($E, $E)", "mul_hi(l, l * $E) >> $K", "$(popcount @ clz @ ctz)($E)",
		"$(add_sat @ sub_sat @ hadd @ abs_diff)($E, $E)", "$(add_sat @ sub_sat @ hadd @ abs_diff @ mul_hi)((short)$E, (short)$E)", "$(bitselect @ select)($E, $E, $E)",
		"(int)$E $(/ @ %) (int)($E & ~1 | 2)", "(long)(l * $E) $(/ @ %) ((long)(int)$E * 2 + 4 | 2)", "$((short) @ (uchar) @ (char))$E $(/ @ %) $((short) @ (char))($E | 1)",
		"as_uint((float)$(l @ (long)l @ (int)$E @ $E))", "convert_$(uint @ int @ short @ uchar @ long @ ulong)_sat($((float) @ (double))(int)$E * $(0.01f @ 3.0f))",
		"$((int) @ (long) @ (long)(int))get_global_id(0) >> $(1 @ 31)", "get_global_id(0) $(< @ % @ /) ($U | 1)",
		"$C ? $E : $E", "$C", "l >> ($E & 31)", "convert_int_sat(f)", "(char)$E", "(short)$E", "w.y", "((uint *)&v)[$E & 3]", "search(in + $I, $E)",
		"in[$I]", "in[$I]", "in[$I]", "((global const uchar *)in)[$I]", "((global const short *)in)[$I]", "((global const ulong *)in)[$I] >> 9",
		"((global const uchar *)in)[$E & 4095]", "as_ushort(vload2(0, (global const uchar *)in + ($E & 4095)))", "((global const record *)in)[$I].b",
		"table[$E & 7]", "table[$U & 7]", "bytes[$E & 15]", "records[$E % 3].b",
		"primes[$E & 7]", "((constant uchar *)primes)[$E % 31 + 1]", "((constant short *)primes)[3 + ($E >> 29)]", "squares[$E % 75]",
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

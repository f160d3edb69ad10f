package generate

import (
	"fmt"

	"github.com/heddle-cl/heddle/test/random/oracle"
)

// pointers follows pointers that the kernel finds in memory. One leads 2^31 elements or more into its
// allocation, and another to the output, so nothing that holds for the arguments holds for them.
func (g *generator) pointers() {
	g.begin(g.oneIn(6), 4)
	element := pick(g, integers[:4]...)
	first, origin := pick[int64](g, 1<<31-100, 1<<31+5, 1<<32-30000), oracle.Host
	if g.oneIn(4) || !g.device.HostPointers {
		element, first, origin = integers[0], hugeBytes-100, oracle.Shared
		if !g.device.HugeBuffers {
			first = 100
		}
	}
	before := first * int64(element.size)
	far := g.memory(oracle.Memory{Name: "far", Origin: origin, Data: g.noise(element.size << 15), Before: before, ReadOnly: true})
	sink := g.memory(oracle.Memory{Name: "sink", Origin: origin, Data: g.noise(element.size * g.items()), Before: before})
	g.Memories[outMemory].Origin = pick(g, origin, oracle.Addressed, oracle.Addressed, oracle.Addressed)
	links := []oracle.Pointer{{At: 0, Memory: far.Memory}, {At: 8, Memory: sink.Memory}, {At: 16, Memory: outMemory}}
	addresses := oracle.Memory{Name: "links", Data: make([]byte, 24), Pointers: links, ReadOnly: true}

	g.definitions = append(g.definitions, fmt.Sprintf("typedef struct { global %[1]s *far, *sink; global uint *near; } linked;", element.name))
	var sources [3]string
	switch g.IntN(4) {
	case 0:
		g.parameter("linked links", oracle.Arg{Bytes: addresses.Data, Pointers: links})
		sources = [3]string{"links.far", "links.sink", "links.near"}
	case 1:
		g.parameter("global const ulong *links", g.memory(addresses))
		sources = [3]string{"(global T *)links[0]", "(global T *)links[1]", "(global uint *)links[2]"}
	case 2:
		for i, link := range links {
			g.parameter(fmt.Sprint("ulong link", i), oracle.Arg{Bytes: make([]byte, 8), Pointers: []oracle.Pointer{{Memory: link.Memory}}})
		}
		sources = [3]string{"(global T *)link0", "(global T *)link1", "(global uint *)link2"}
	default:
		g.parameter("global const linked *links", g.memory(addresses))
		sources = [3]string{"links->far", "links->sink", "links->near"}
	}
	g.own = append(g.own,
		variable{name: "far", declaration: with(with("global T *far = #;", "#", sources[0]), "T", element.name)},
		variable{name: "sink", declaration: with(with("global T *sink = #;", "#", sources[1]), "T", element.name)},
		variable{name: "near", declaration: "global uint *near = " + sources[2] + ";"},
	)
	if g.oneIn(3) {
		g.parameter("ulong first", value(uint64(first)))
	} else {
		g.parameter("uint first", value(uint32(first)))
	}
	g.density = 3
	g.values = append(g.values, "far[first + $I]", "far[first + ($E & 1023)]", "near$O")
	g.themes = append(g.themes, func(at place) {
		g.line(at,
			"$V += far[first + $($I @ id @ ($E & 1023) @ (in[id] & 4095))];", "$V ^= far[first + (in[id] & 255)] + far[first + $I];",
			"sink[first + $(id @ (uint)id)] $(= @ +=) $E;", "for (uint j = 0; j < (p & 7); j++) $V += far[first + id + j];",
			"out$O = $E; near$O += $E; $V += out$O;", "for (int j = 0; j < (p & 7); j++) { out$O += j; $V ^= near$O; }",
			"{ uint spare = $E, *anywhere[4] = {&spare, table + (x & 7), &out$O, &near$O}; *anywhere[$E & 3] += $E; $V += *anywhere[$E & 3] + spare; }",
		)
	})
	g.statementsAndEnd()
}

type scalar struct {
	name string
	size int
}

var integers = []scalar{{"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"ulong", 8}, {"char", 1}, {"short", 2}}

// cursors walks private arrays with pointers, up to one past the end and down to one before the start.
// C does not allow the latter, but real code relies on it.
func (g *generator) cursors() {
	g.begin(g.oneIn(6), 3)
	g.themes = append(g.themes, g.cursor)
	g.statementsAndEnd()
}

func (g *generator) cursor(at place) {
	element, length := pick(g, integers...).name, pick(g, 1, 3, 8, 16, 33)
	line := func(patterns ...string) {
		g.line(at, with(g.oneOf(patterns...), "TYPE", element, "POINTER", g.oneOf("private ", "")+element+" *", "LENGTH", fmt.Sprint(length)))
	}
	line("{ TYPE list[LENGTH]; const int used = $(LENGTH @ 1 + p % LENGTH @ $E % (LENGTH + 1) @ 1 + x % LENGTH);")
	line("for (int j = 0; j < used; j++) list[j] = in[id + j];", "for (POINTER q = list; q $(< @ !=) list + used; q++) *q = in[x + (q - list)];")
	for range 1 + g.IntN(2) {
		line(
			"for (POINTER q = list + used - 1; $(q >= list @ list <= q @ q > list - 1 @ q != list - 1 @ q - list >= 0); q--) a = a * 3 + *q;",
			"for (POINTER q = list + used - 1; q >= list; q -= $(2 @ 1 + (x & 1))) *q ^= $E;",
			"{ POINTER q = list + used; while (--q >= list) if (*q & 1) break; $V += q - list; $V += q < list; }",
			"for (int j = 1; j < used; j++) { TYPE key = list[j]; POINTER q = list + j - 1; while (q >= list && *q > key) { q[1] = *q; q--; } q[1] = key; }",
			"{ POINTER low = list; POINTER high = list + used - 1; while (low < high) { TYPE swap = *low; *low++ = *high; *high-- = swap; } }",
			"{ POINTER last = list - 1; for (int j = 0; j < used; j++) if (list[j] & 2) *++last = list[j]; while (last >= list) b = b * 5 + *last--; }",
		)
	}
	line("for (int j = 0; j < used; j++) c = c * 7 + list[j]; }")
}

// structs changes a struct that the kernel got by value. Each work-item has a copy of its own.
func (g *generator) structs() {
	g.begin(g.oneIn(4), 5)
	var fields, summary string
	var members []string
	size, align := 0, 1
	for i := range 1 + g.IntN(5) {
		element, name := pick(g, integers...), fmt.Sprint("m", i)
		fieldAlign, fieldSize := element.size, element.size
		switch length := 2 + g.IntN(3); g.IntN(3) {
		case 0:
			fields += fmt.Sprintf("%s %s; ", element.name, name)
			members = append(members, name)
			summary += fmt.Sprintf("a = a * 31 + given.%s;", name)
		case 1:
			fields += fmt.Sprintf("%s%d %s; ", element.name, length, name)
			members = append(members, name+".x", name+".y")
			summary += fmt.Sprintf("a = (a * 31 + given.%[1]s.x) * 31 + given.%[1]s.y;", name)
			fieldSize *= length + length%2
			fieldAlign = fieldSize
		default:
			length = pick(g, length, 5, 19)
			fields += fmt.Sprintf("%s %s[%d]; ", element.name, name, length)
			members = append(members, fmt.Sprintf("%s[$(id @ $E @ $E @ $U @ $K) %% %d]", name, length))
			summary += fmt.Sprintf("for (int i = 0; i < %d; i++) a = a * 31 + given.%s[i];", length, name)
			fieldSize *= length
		}
		size, align = roundUp(size, fieldAlign)+fieldSize, max(align, fieldAlign)
	}
	simple := func() string { return with(g.oneOf(members...), "$(id @ $E @ $E @ $U @ $K)", "by") }
	g.definitions = append(g.definitions, "typedef struct { "+fields+"} bundle;",
		g.text("void change($(private @) bundle *it, uint by) { it->"+simple()+" += by; }"),
		"uint changed(bundle it, uint by) { it."+simple()+" ^= by; return it."+simple()+"; }")
	g.parameter("char tag", oracle.Arg{Bytes: g.noise(1)}) // so that the struct needs padding before it
	given := g.parameter("bundle given", oracle.Arg{Bytes: g.noise(roundUp(size, align))})
	if g.Repeats {
		g.variations = append(g.variations, func(l *oracle.Launch) { l.Args[given].Bytes = g.noise(roundUp(size, align)) })
	}
	g.own = append(g.own, variable{name: "given", summary: summary + "a += tag;"})
	for _, member := range members {
		g.values = append(g.values, "given."+member)
	}
	g.themes = append(g.themes, func(at place) {
		member := g.oneOf(members...)
		g.line(at,
			"given."+member+" $(= @ += @ ^=) $E;", "given."+member+" += (uint)id;", "if ($C) given."+member+" = $E;", "change(&given, $E);", "$V += changed(given, $E);",
			"{ bundle copy = given; copy."+member+" += $E; if ($C) given = copy; else $V += copy."+g.oneOf(members...)+"; }",
		)
	})
	g.statementsAndEnd()
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

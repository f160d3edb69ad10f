package generate

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/test/random/oracle"
)

// Most generators share one frame: its parameters, ids and variables.

const (
	// slots is how many words of the output belong to each work-item.
	slots      = 12
	inputWords = 1 << 16
	// The first sharedCounters counters each serve one kind of update. A statement may claim any of the rest.
	sharedCounters, counters = 18, 512
	hugeBytes                = 1 << 31
)

// outMemory is the number of the frame's output among the memories.
const outMemory = 1

var top = place{together: true, converged: true, counter: "0"}

type frame struct {
	// cooperative says that no work-item returns before the rest of its group, so that there may be barriers.
	cooperative bool
	// planar says that the output has a plane for each slot.
	planar bool
	// budget is how many more statements to write, and nesting the depth of their expressions.
	budget, nesting int
	// themes write the statements that a generator is about, and values are its patterns of expressions.
	themes []func(place)
	values []string
	// density is how many more than one of them may stand at the kernel's top level, where most is hoisted to.
	density int
	// claimed counts the counters that statements have claimed.
	claimed int
	// own holds a generator's own variables.
	own []variable
}

// variable is declared only if the kernel mentions it. Its summary is added to the output at the end.
type variable struct{ name, declaration, summary string }

// Each may mention those before it.
var variables = []variable{
	{"x", "const int x = X;", ""}, {"y", "const int y = get_global_id(1);", ""}, {"z", "const int z = get_global_id(2);", ""},
	{"width", "const int width = get_global_size(0);", ""},
	{"total", "const int total = width * get_global_size(1) * get_global_size(2);", ""},
	{"id", "const int id = ID;", ""},
	{"size", "const int size = get_local_size(0) * get_local_size(1) * get_local_size(2);", ""},
	{"own", "const int own = get_local_linear_id();", ""},
	{"group", "const int group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);", ""},
	{"lane", "const uint lane = get_sub_group_local_id();", ""}, {"lanes", "const uint lanes = get_sub_group_size();", ""},
	{"shared", "local uint shared[512];", ""},
	{"u", "uint u = p;", "a += u;"},
	{"a", "uint a = in[id];", ""}, {"b", "uint b = x;", "a += 3 * b;"}, {"c", "uint c = y + p;", "a += 5 * c;"}, {"d", "uint d = p;", "a += 7 * d;"},
	{"l", "ulong l = a * 0x100000001ul;", "a += (uint)(l >> 32) * 9 + (uint)l;"},
	{"s", "ushort s = x;", "a += s;"}, {"t", "uchar t = a;", "a += t;"},
	{"f", "float f = a & 255;", "a += as_uint(f);"}, {"g", "double g = x;", "a += as_ulong(g) >> 20;"},
	{"v", "uint4 v = (uint4)(a, b, c, d);", "a += v.x ^ v.y ^ v.z ^ v.w;"}, {"w", "uchar4 w = as_uchar4(a);", "a += as_uint(w);"},
	{"table", "uint table[8] = {1, 2, 3, 4, a, b, c, d};", "for (int i = 0; i < 8; i++) a = a * 31 + table[i];"},
	{"bytes", "uchar bytes[16] = {5, 6};", "for (int i = 0; i < 8; i++) a = a * 31 + bytes[2 * i] + 7 * bytes[2 * i + 1];"},
	{"records", "record records[3] = {{1}};", "for (int i = 0; i < 3; i++) a = a * 31 + records[i].a + records[i].b + records[i].c[1];"},
}

var definitions = []variable{
	{name: "record", declaration: "typedef struct { uint a; ushort b; uchar c[2]; } record;"},
	{name: "primes", declaration: "constant uint primes[8] = {3, 5, 7, 11, 13, 17, 19, 23};"},
	{name: "extreme", declaration: "constant uint extreme[8] = {0, 1, 0x7fffffff, 0x80000000, 0xffffffff, 0xffff, 0x1000001, 0xfffffffe};"},
	{name: "squares", declaration: "constant int squares[75] = {" + squares(75) + "};"},
	{name: "search", declaration: "uint search(global const uint *row, uint key) { for (int i = 0; i < 3; i++) if ((row[i] ^ key) % 3 == 0) return row[i] + i; return key; }"},
}

func squares(count int) string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprint(int32(i * i * i * i * i * (i - 9)))
	}
	return strings.Join(texts, ", ")
}

var wordPattern = regexp.MustCompile(`\.?\w+`)

// mentioned returns those of a list that the text needs, directly or through each other.
func mentioned(list []variable, text string) (needed []variable) {
	words := wordPattern.FindAllString(text, -1)
	for _, v := range slices.Backward(list) {
		if slices.Contains(words, v.name) {
			needed = slices.Insert(needed, 0, v)
			words = append(words, wordPattern.FindAllString(v.declaration, -1)...)
		}
	}
	return needed
}

var geometries = [][2][]uint64{
	{{1024}, {256}}, {{1280}, {128}}, {{64, 16}, {16, 8}}, {{128, 8}, {64, 2}}, // large enough to be specialised
	{{1000}, {64}}, {{333}, {37}}, {{5}, {5}}, {{70, 13}, {32, 4}}, {{2, 200}, {1, 50}}, {{24, 24}, {8, 8}},
	{{20, 6, 7}, {20, 3, 2}}, {{1, 3, 96}, {1, 1, 32}}, {{2}, {1}}, {{256}, {128}},
}

// begin sets up the frame's launch and parameters, for a kernel of up to so many statements.
func (g *generator) begin(cooperative bool, statements int) {
	g.cooperative, g.planar, g.budget, g.nesting = cooperative, g.oneIn(2), 1+g.IntN(statements), 2+g.IntN(2)
	geometry := pick(g, geometries...)
	if g.Repeats {
		geometry = pick(g, geometries[:4]...)
	}
	g.launch.Global, g.launch.Local = geometry[0], geometry[1]
	if g.oneIn(8) {
		g.launch.Offset = make([]uint64, len(geometry[0]))
		g.launch.Offset[0] = pick[uint64](g, 3, 64, 1<<31-50, 1<<32-50, 1<<40)
	}
	g.perhapsRequireSubGroupSize(10)
	if g.oneIn(40) {
		g.Options += " -g"
	}

	in := oracle.Memory{Name: "in", Data: g.noise(4 * inputWords), ReadOnly: true}
	if g.oneIn(8) && g.device.HugeBuffers { // no variant may then count on 32-bit indices
		in.After = hugeBytes
	}
	g.parameter("global const uint *in", g.memory(in))
	out := g.memory(oracle.Memory{Name: "out", Data: g.noise(4 * slots * g.items())})
	aliases := []oracle.Arg{out, g.memory(oracle.Memory{Name: "alias", Data: g.noise(4 * slots * g.items())})}
	g.parameter("global uint *out", out)
	overlaps := g.IntN(2)
	alias := g.parameter("global uint *alias", aliases[overlaps])
	g.parameter("global uint *counters", g.memory(oracle.Memory{Name: "counters", Data: make([]byte, 4*counters)}))
	n := g.parameter("uint n", value(g.Uint32N(1100)))
	p := g.parameter("uint p", value(g.Uint32N(1000)))
	if g.Repeats {
		for range 2 {
			change := pick(g,
				func(l *oracle.Launch) { l.Args[n] = value(g.Uint32N(1100)) },
				func(l *oracle.Launch) { l.Args[p] = value(g.Uint32N(1000)) },
				func(l *oracle.Launch) { l.Args[alias] = aliases[1-overlaps] },
				func(l *oracle.Launch) { l.Local = append([]uint64{l.Local[0]/2 - g.Uint64N(2)}, l.Local[1:]...) },
			)
			g.variations = append(g.variations, change)
		}
	}
	if !cooperative {
		g.line(top, "", "", "", "", "if (id >= n) return;", "if (x < 1 || x >= width - 1 || y > 11) return;")
	} else if g.oneIn(8) {
		g.line(top, "if (group % 3 == 1) return;")
	}
}

// position is the first global id as a small size_t.
func (g *generator) position() string {
	if g.launch.Offset != nil && g.launch.Offset[0] > 64 {
		return "(get_global_id(0) - get_global_offset(0))"
	}
	return "get_global_id(0)"
}

// extremes adds parameters whose values the compiler sees only when it specialises the kernel.
func (g *generator) extremes() {
	if !slices.Contains(g.parameters, "int zero") {
		g.parameter("int zero", value[int32](0))
		g.parameter("int edge", value(1+g.Int32N(40)))
		g.parameter("int least", value[int32](math.MinInt32))
		g.parameter("int most", value[int32](math.MaxInt32))
	}
}

// claim returns the first of some counters that no other statement uses. It is aligned for 64 bits.
func (g *generator) claim(count int) string {
	first := sharedCounters + g.claimed
	g.claimed += count + count%2
	return fmt.Sprint(first)
}

// statementsAndEnd spends the budget, and adds up the variables in the output.
func (g *generator) statementsAndEnd() {
	if len(g.themes) > 0 {
		for g.oneIn(3) {
			g.statement(top)
		}
		for range 1 + g.IntN(1+g.density) {
			pick(g, g.themes...)(top)
		}
		g.budget--
	}
	for g.budget > 0 {
		g.statement(top)
	}
	g.line(top, "done:;")
	for _, v := range mentioned(slices.Concat(variables, g.own), g.body.String()) {
		g.line(top, v.summary)
	}
	g.line(top, "out$O ^= a;")
	g.end()
}

// end puts the declarations that the kernel needs before it.
func (g *generator) end() {
	x, id := "get_global_id(0)", "(z * get_global_size(1) + y) * width + x"
	if g.launch.Offset != nil {
		x += " - get_global_offset(0)"
	}
	if len(g.launch.Global) == 1 && g.oneIn(2) {
		id = "x"
	}
	all := slices.Concat(variables, g.own)
	for i := range all {
		all[i].declaration = with(all[i].declaration, "= X;", "= "+x+";", "= ID;", "= "+id+";")
	}
	body := g.body.String()
	g.body.Reset()
	for _, v := range mentioned(all, body) {
		g.body.WriteString(v.declaration + "\n")
	}
	g.body.WriteString(body)
	for _, v := range mentioned(definitions, g.body.String()) {
		g.definitions = append(g.definitions, v.declaration)
	}
}

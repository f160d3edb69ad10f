package generate

import (
	"strings"

	"github.com/heddle-cl/heddle/test/random/oracle"
)

// Work-items that share memory: around barriers, through atomics, and by waiting for each other.

const groupBarrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"

// cell returns a pointer to a few words that a work-group shares, and their address space.
func (g *generator) cell() (pointer, space string) {
	if g.oneIn(3) {
		name := g.name("cells")
		g.parameter("global uint *"+name, g.zeros(name, 4*4*g.items()))
		return "(" + name + " + 4 * group)", "global"
	}
	name := g.name("cell")
	if g.oneIn(4) {
		g.parameter("local uint *"+name, oracle.Arg{Local: 16})
	} else {
		g.own = append(g.own, variable{name: name, declaration: "local uint " + name + "[4];"})
	}
	return name, "local"
}

// owners has one work-item update a word between barriers, while values read from it earlier stay in use.
func (g *generator) owners() {
	g.begin(true, 3)
	g.themes = append(g.themes, g.owned)
	g.statementsAndEnd()
}

func (g *generator) owned(at place) {
	if !g.mayMeet(at) {
		return
	}
	cell, space := g.cell()
	load := g.oneOf("CELL[0]", "CELL[0]", "*(volatile SPACE uint *)CELL", "atomic_load((SPACE atomic_uint *)CELL)",
		"atomic_load_explicit((SPACE atomic_uint *)CELL, memory_order_relaxed, memory_scope_work_group)", "atomic_or(CELL, 0)")
	line := func(patterns ...string) {
		g.line(at, with(with(g.oneOf(patterns...), "LOAD", load), "CELL", cell, "SPACE", space))
	}
	var kept []string
	keep := func() string {
		kept = append(kept, g.name("kept"))
		return kept[len(kept)-1]
	}
	line("{ const int owner = $(0 @ 0 @ size - 1 @ $U % size); if (own == owner) { CELL[0] = $E; CELL[1] = $U; }" + groupBarrier)
	for range 1 + g.IntN(3) {
		switch name := keep(); g.IntN(4) {
		case 0: // all read
			line("uint " + name + " = LOAD;")
		case 1: // all read and update, and each must remember what it saw
			line("uint " + name + " = $(*(volatile SPACE uint *)CELL @ atomic_load((SPACE atomic_uint *)CELL)); atomic_add(CELL, $K); shared[own] = " + name + ";" +
				groupBarrier + name + " -= shared[own];")
		default: // only the owner reads and updates
			line("uint "+name+" = own == owner ? LOAD : $(0 @ $E);", "uint "+name+" = $K; if (own == owner) "+name+" = LOAD;")
			line("if (own == owner) CELL[0] = "+name+" + $(100 @ $E);", "if (own == owner) CELL[0] += $E;", "if (own == owner) atomic_inc(CELL);")
		}
		line(groupBarrier)
	}
	for _, name := range kept {
		line("$V += "+name+";", "out$O ^= "+name+";")
	}
	line("$V += CELL[0] + CELL[1];" + groupBarrier + "}")
}

// atomics uses the results of atomic functions, in ways that do not depend on their order.
func (g *generator) atomics() {
	g.begin(g.oneIn(3), 5)
	g.themes = append(g.themes, g.atomic)
	g.statementsAndEnd()
}

func (g *generator) atomic(at place) {
	const order = "$(memory_order_relaxed @ memory_order_acq_rel @ memory_order_seq_cst), memory_scope_device"
	patterns := []string{
		// Whoever draws which ticket, the same ones are drawn.
		"{ uint ticket = $(atomic_inc(AT) @ atomic_dec(AT) @ atomic_add(AT, $K) @ atomic_sub(AT, p | 1)); atomic_add(AT + 1, ticket * ticket); }",
		"{ uint ticket = atomic_inc(AT + $(1 @ (x & 1) @ (y & 1) @ ($E & 1))); atomic_xor(AT + 2, in[ticket & 1023]); }",
		"{ uint by = $E & 255, first = atomic_add(AT, by); atomic_add(AT + 1, by * (2 * first + by)); }",
		"for (uint job = atomic_inc(AT); job < n; job = atomic_inc(AT)) atomic_add(AT + 1, in[job]);",
		"{ uint bit = 1u << $E; if (!(atomic_or(AT, bit) & bit)) atomic_add(AT + 1, bit); }",
		"{ uint mine = $E, old = atomic_max(AT, mine); if (mine > old) atomic_add(AT + 1, mine - old); }",
		"{ int mine = $E, old = atomic_min((global int *)AT, mine); if (mine < old) atomic_add(AT + 1, (uint)mine - old); }",
		"if (atomic_cmpxchg(AT, 0, $K) == 0) atomic_inc(AT + 1);", "atomic_add(AT + 1, atomic_xchg(AT, 9));",
		"atomic_fetch_add_explicit((global atomic_float *)AT + $(0 @ (x & 1)), (float)($E & 7), memory_order_relaxed, memory_scope_device);",
		"atom_$(add @ max @ xor)((global ulong *)AT, l * $E);",
		"atomic_fetch_$(add @ sub @ or @ xor @ max)_explicit((global atomic_uint *)AT + $(0 @ (x & 3) @ ($E & 3)), $E, " + order + ");",
		// A work-item alone on its word.
		"$V += atomic_$(add @ sub @ xchg @ min @ max @ and @ or @ xor)(&$(out @ alias)$O, $E);", "$V ^= atomic_cmpxchg(&out$O, $(out$O @ $E), $E);",
		"atomic_store((global atomic_uint *)&out$O, $E);", "$V += atomic_load((global atomic_uint *)&$(in[$I] @ out$O));",
		retry,
	}
	if g.cooperative && at.together {
		patterns = append(patterns,
			"if (own == 0) shared[0] = shared[1] = 0; BARRIER if ($C) atomic_add(shared + 1, in[atomic_inc(shared)]); BARRIER $V += shared[0] + shared[1]; BARRIER",
			"shared[own] = 0; BARRIER atomic_$(add @ max @ or @ xor)(shared + ($E & $K) % size, $E); BARRIER atomic_add(AT + (own & 3), shared[own]); BARRIER",
		)
	}
	g.line(at, with(g.oneOf(patterns...), "BARRIER", groupBarrier, "AT", "(counters + "+g.claim(4)+")"))
}

// waits makes sub-groups wait for each other, which works because they make progress independently.
func (g *generator) waits() {
	g.begin(true, 2)
	g.perhapsRequireSubGroupSize(3)
	g.themes = append(g.themes, g.wait)
	g.statementsAndEnd()
}

// spin returns a loop that ends once a condition holds. It evaluates the condition once in each trip.
func (g *generator) spin(condition string) string {
	return with(g.oneOf(
		"while (!(READY)) {}", "do {} while (!(READY));", "for (;;) { if (READY) break; }",
		"{ int ready = 0; while (!ready) { if (READY) ready = 1; } }",
		"{ #: if (!(READY)) goto #; }",
		"for (uint pause = 1; !(READY); pause = min(2 * pause, 8u)) for (uint j = 0; j < pause; j++) $(@ mem_fence(CLK_LOCAL_MEM_FENCE));",
		"for (int ready = 0; !ready;) for (int j = 0; j < $(3 @ 1 + (p & 3)) && !ready; j++) ready = READY;",
		"for (uint trip = 0;; trip++) if (trip & 1 && READY) break;",
		"for (uint state = 0; state < 2;) switch (state) { case 0: state = READY; break; default: state = 2; }",
	), "READY", condition, "#", g.name("again"))
}

func (g *generator) wait(at place) {
	if !g.mayMeet(at) {
		return
	}
	const (
		fence = "atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);"
		flag  = "(SPACE atomic_uint *)CELL"
	)
	cell, space := g.cell()
	poll := g.oneOf("atomic_load("+flag+")", "atomic_load_explicit("+flag+", memory_order_acquire, memory_scope_work_group)",
		"*(volatile SPACE uint *)CELL", "atomic_add(CELL, 0)", "atomic_or(CELL, 0)", "atomic_max(CELL, 0)", "atomic_cmpxchg(CELL, 999, 999)",
		"atomic_add(CELL, p >> 20)")
	signal := fence + g.oneOf("atomic_inc(CELL);", "atomic_fetch_add("+flag+", 1);")
	var protocol string
	switch g.IntN(5) {
	case 0: // they take turns
		protocol = "if ($(lane == 0 @ 1)) { " + g.spin(poll+" >= rank") + fence + " if (lane == 0) { CELL[1] = CELL[1] * 31 + $E; $V += CELL[1];" + signal + " } }"
	case 1: // they build a barrier
		protocol = "if (lane == 0) { shared[rank] = $E;" + signal + g.spin(poll+" == count") + fence + " $V += shared[(rank + 1) % count]; }"
	case 2: // one takes from a semaphore what the others put in
		take := g.oneOf(
			"(seen = "+poll+") > 0 && atomic_compare_exchange_$(strong @ weak)("+flag+", &seen, seen - 1)",
			"(seen = "+poll+") > 0 && atomic_cmpxchg(CELL, seen, seen - 1) == seen",
			"(int)atomic_dec(CELL) > 0 || (atomic_inc(CELL), 0)",
		)
		protocol = "if (lane == 0 && rank != 0) {" + signal + "} else if (lane == 0) for (uint seen, got = 1; got < count; got++) {" + g.spin("("+take+")") + " CELL[1] += got; }"
	case 3: // a lock that is held from the start, until the last one opens it
		protocol = "if (own == 0) CELL[0] = 1;" + groupBarrier + "if (lane == 0) { if (rank != count - 1) " +
			g.spin(g.oneOf("atomic_cmpxchg(CELL, 0, 1) == 0", "atomic_xchg(CELL, 1) == 0", "(atomic_or(CELL, 1) & 1) == 0", "atomic_exchange("+flag+", 1) == 0")) +
			fence + " CELL[1] += $E;" + fence + " atomic_xchg(CELL, 0); }"
	default: // one looks at the others' flags in turn, or a whole sub-group votes on them
		protocol = "shared[own] = 0;" + groupBarrier + "if (lane == 0) atomic_xchg(shared + rank, $E | 1); if (rank == 0) $(" +
			"if (lane == 0) for (uint j = 0, run = 0; run < count; j = (j + 1) % count) run = atomic_or(shared + j, 0) ? run + 1 : 0; @" +
			"if (lane == 0) for (uint j = 0; j < count;) j += ((volatile local uint *)shared)[j] & 1; @" +
			g.spin("sub_group_all(atomic_load((local atomic_uint *)shared + count - 1 - lane % count) != 0) != 0") + ")"
	}
	ranks := "{ const uint count = get_num_sub_groups(), rank = $(get_sub_group_id() @ count - 1 - get_sub_group_id());"
	if g.oneIn(3) && !strings.Contains(protocol, "sub_group") {
		// Work-items that are 64 apart are in different sub-groups, though the kernel never speaks of those.
		ranks = "{ const uint count = (size + 63) / 64, rank = $(own / 64 @ count - 1 - own / 64);"
		protocol = replaceWord(protocol, "lane", "own % 64")
	}
	g.line(at, with(ranks+"if (own == 0) CELL[0] = CELL[1] = 0;"+groupBarrier+protocol+groupBarrier+"$V += CELL[0] + CELL[1];"+groupBarrier+"}", "CELL", cell, "SPACE", space))
}

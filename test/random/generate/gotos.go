package generate

import "fmt"

// gotos writes control flow with no structure, whose cycles may have several entries.
func (g *generator) gotos() {
	g.begin(g.oneIn(4), 4)
	g.themes, g.density = append(g.themes, g.jumps), 1
	g.statementsAndEnd()
}

func (g *generator) jumps(at place) { pick(g, g.stateMachine, g.stateMachine, g.jumpIntoLoop)(at) }

// stateMachine jumps between labels until its fuel is spent. If the whole group takes one path, states may have barriers.
func (g *generator) stateMachine(at place) {
	stem, states := g.name("state")+"_", 2+g.IntN(6)
	uniform := g.cooperative && at.together && g.oneIn(2)
	bits, test := "$(in[id] @ id * 2654435761u >> 13 @ $E * 40503 + in[x])", "$(bits >> fuel & 1 @ bits >> fuel & 1 @ bits >> fuel & 1 @ $C @ $U >> fuel & 1)"
	if uniform {
		bits, test = "in[$U & 63]", "bits >> fuel & 1"
	} else {
		at = at.apart()
	}
	at.mayLeave = at.mayLeave && !uniform
	jump := func() string { return fmt.Sprintf("goto %s%d;", stem, g.IntN(states)) }
	limit := g.text("8", "12", "5 + (p & 7)")
	g.line(at, "{ uint bits = "+bits+", path = 0, fuel = 0;")
	g.line(at, "", "if (bits & 0x10000) "+jump())
	for state := range states {
		g.line(at, fmt.Sprintf("%[1]s%[2]d: if (fuel == %[3]s) goto %[1]send; fuel++; path = path * 5 + %[2]d;", stem, state, limit))
		switch {
		case uniform && g.oneIn(3):
			g.exchange(at)
		case g.oneIn(4):
			g.block(at)
		}
		g.line(at,
			"if ("+test+") "+jump()+jump(), "if ("+test+") "+jump()+jump(), "if ("+test+") "+jump()+jump(), "if ("+test+") "+jump(),
			"switch (bits >> fuel & 3) { case 0: "+jump()+" case 1: path++; case 2: "+jump()+" }",
		)
	}
	g.line(at, stem+"end: $V += path; }")
}

// jumpIntoLoop enters a loop in its middle, by a goto or as Duff's device does.
func (g *generator) jumpIntoLoop(at place) {
	at = at.apart()
	at.counter, at.mayLeave = g.name("i"), true
	pieces := pick(g,
		[]string{"{ int # = 0; if ($C) goto #in; for (; # < $K; #++) {", "#in:", "} }"},
		[]string{"{ int # = 0; switch ($E & 3) { case 0: do {", "case 1:", "case 3:", "} while (++# < $K); } }"},
		[]string{"{ int # = 0, outer = 0; if ($C) goto #in; for (; outer < 2; outer++) {", "for (# = 0; # < (x & 3); #++) {", "#in:", "} if (outer == 0 && $C) { outer++; goto #in; } } }"},
	)
	for i, piece := range pieces {
		if i > 0 {
			g.statement(at)
		}
		g.line(place{counter: "0"}, with(piece, "#", at.counter))
	}
}

package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/test/random/syntax"
)

// mostSteps bounds the statements that one work-item may run.
const mostSteps = 1 << 18

// program is a kernel as Go closures. Every call of a function gets a copy of its own, so that each
// variable has one fixed place in a work-item.
type program struct {
	kernel                  *routine
	registers, privateBytes int
	// cooperates says that work-items wait for each other.
	cooperates bool
}

// routine is a list of steps. Each returns the number of the next.
type routine struct{ steps []func(*item) int }

func (p *program) newItem(m *machine) *item {
	return &item{machine: m, registers: make([]word, p.registers), private: Contents{make([]byte, p.privateBytes), make([]byte, p.privateBytes)}}
}

func (r *routine) run(it *item) { r.runPart(it, 0, len(r.steps)) }

func (r *routine) runPart(it *item, first, end int) {
	for at := first; at != end; it.steps++ {
		if at < first || at > end || it.steps > mostSteps {
			refuse("a work-item does not end, or jumps on an unspecified value")
		}
		next := r.steps[at](it)
		if next <= at && it.polled && it.suspend != nil {
			it.polled = false
			it.pause()
		}
		at = next
	}
}

type compiler struct {
	*program
	machine   *machine
	typedefs  map[string]*ctype
	functions map[string]*syntax.Node
	globals   map[string]expr
	loops     []int
	meetings  int
	// depth counts the calls around the function being compiled.
	depth int
	*function
}

// function is the state of the function being compiled. A target is the number of a step, or -1 until that is known.
type function struct {
	*routine
	scopes []map[string]expr
	// addressed holds the variables that must be in memory.
	addressed                  map[string]bool
	labels                     map[string]*int
	onBreak, onContinue, onEnd *int
	cases                      map[string]int
	result                     expr
}

func compile(m *machine, unit *syntax.Node, args []Arg) *program {
	c := &compiler{program: &program{}, machine: m, typedefs: map[string]*ctype{}, functions: map[string]*syntax.Node{}, globals: map[string]expr{}}
	c.function = &function{routine: &routine{}, scopes: []map[string]expr{c.globals}}
	var kernel *syntax.Node
	for _, n := range unit.Kids {
		switch n.Kind {
		case syntax.Typedef:
			c.typedefs[n.Text] = c.structOf(n)
		case syntax.Declaration:
			c.statement(n)
		case syntax.Function:
			c.functions[n.Text], kernel = n, n
		}
	}
	c.run(c.newItem(m))
	for _, o := range m.objects {
		o.history = nil
	}
	if kernel == nil || len(kernel.Kids)-1 != len(args) {
		refuse("no kernel takes %d arguments", len(args))
	}
	values := make([]expr, len(args))
	for i, arg := range args {
		t, _ := c.typeOf(kernel.Kids[i], kernel.Kids[i].Kids[0])
		values[i] = c.argument(arg, t)
	}
	c.kernel, _ = c.instantiate(kernel, values)
	return c.program
}

func (c *compiler) argument(arg Arg, t *ctype) expr {
	switch {
	case arg.Bytes != nil:
		o := &object{name: "an argument", space: globalSpace, size: len(arg.Bytes), readOnly: true}
		o.Data = withPointers(arg.Bytes, arg.Pointers)
		return inMemory(t, constant(pointerTo(t), c.machine.add(o)).scalar)
	case arg.Local > 0:
		return constant(t, c.allocate("a local argument", localSpace, arg.Local))
	}
	return constant(t, addressOf(arg.Memory))
}

// maxDepth ends recursion, since each call gets a copy of its function. The kernel counts.
const maxDepth = 5

// instantiate compiles a function for one call, and returns where it leaves its result.
func (c *compiler) instantiate(n *syntax.Node, args []expr) (*routine, expr) {
	last := len(n.Kids) - 1
	if len(args) != last {
		refuse("%s takes %d arguments", n.Text, last)
	}
	caller := c.function
	c.depth++
	defer func() { c.function, c.depth = caller, c.depth-1 }()
	c.function = &function{
		routine: &routine{}, scopes: []map[string]expr{c.globals, {}}, addressed: map[string]bool{}, labels: map[string]*int{}, onEnd: new(-1),
	}
	n.Walk(func(n *syntax.Node) {
		if n.Kind == syntax.Prefix && n.Text == "&" {
			c.addressed[n.Kids[0].Text] = true
		}
	})
	resultType, _ := resolve(n.Type, c.typedefs)
	c.result = c.declare("the result", resultType, privateSpace)
	for i, parameter := range n.Kids[:last] {
		t, _ := c.typeOf(parameter, parameter.Kids[0])
		c.emit(assign(c.declare(parameter.Kids[0].Text, t, privateSpace), args[i]).effect())
	}
	if c.depth <= maxDepth {
		c.statement(n.Kids[last])
	} else {
		c.emit(func(*item) { refuse("calls go more than %d deep", maxDepth) })
	}
	c.place(c.onEnd)
	for name, target := range c.labels {
		if *target < 0 {
			refuse("there is no label %s", name)
		}
	}
	return c.routine, c.result
}

func (c *compiler) typeOf(declaration, declarator *syntax.Node) (*ctype, space) {
	t, where := resolve(declaration.Type+" "+declarator.Type, c.typedefs)
	if declarator.Kids[0] != nil {
		length, _ := strconv.Atoi(declarator.Kids[0].Text)
		t = arrayOf(t, length)
	}
	return t, where
}

func (c *compiler) structOf(n *syntax.Node) *ctype {
	t := &ctype{kind: structKind, align: 1, fields: map[string]part{}}
	for _, declaration := range n.Kids {
		for _, declarator := range declaration.Kids {
			member, _ := c.typeOf(declaration, declarator)
			offset := roundUp(t.size, member.align)
			t.fields[declarator.Text] = part{member, offset}
			t.include(member, offset)
			t.size, t.align = offset+member.size, max(t.align, member.align)
		}
	}
	t.size = roundUp(t.size, t.align)
	return t
}

func (c *compiler) newRegister() int {
	c.registers++
	return c.registers - 1
}

func (c *compiler) allocate(name string, where space, size int) (address uint64) {
	o := &object{name: name, space: where, size: size}
	if where == privateSpace {
		o.start = c.privateBytes
		c.privateBytes += size
	} else {
		o.Contents = Contents{make([]byte, size), make([]byte, size)}
	}
	return c.machine.add(o)
}

// declare makes a variable. A private one is unspecified each time that its declaration is reached.
func (c *compiler) declare(name string, t *ctype, where space) (variable expr) {
	if t.isScalar() && where == privateSpace && !c.addressed[name] && len(c.scopes) > 1 {
		register := c.newRegister()
		variable = inRegister(t, register)
		c.emit(func(it *item) { it.registers[register] = t.unspecified() })
	} else {
		if len(c.scopes) == 1 {
			where = globalSpace
		}
		start := c.privateBytes
		variable = inMemory(t, constant(pointerTo(t), c.allocate(name, where, t.size)).scalar)
		if where == privateSpace {
			c.emit(func(it *item) { fill(it.private.Unknown[start:start+t.size], 0xff) })
		}
	}
	c.scopes[len(c.scopes)-1][name] = variable
	return variable
}

// initialise sets a variable. What a list leaves out is zero. Lists have all their inner braces.
func (c *compiler) initialise(variable expr, n *syntax.Node) {
	if n.Kind != syntax.List {
		c.emit(assign(variable, c.value(n)).effect())
		return
	}
	t := variable.ctype
	members := make([]part, 0, t.length)
	for i := range t.length {
		members = append(members, part{t.element, i * t.element.size})
	}
	for _, field := range t.fields {
		members = append(members, field)
	}
	slices.SortFunc(members, func(a, b part) int { return a.offset - b.offset })
	if len(n.Kids) > len(members) {
		refuse("too many values in %v", n)
	}
	zeros := make([]word, len(t.parts))
	c.emit(func(it *item) { variable.put(it, variable.address(it), zeros) })
	for i, kid := range n.Kids {
		c.initialise(variable.inside(members[i]), kid)
	}
}

func (c *compiler) emit(effect func(*item)) {
	next := len(c.steps) + 1
	c.steps = append(c.steps, func(it *item) int {
		effect(it)
		return next
	})
}

func (c *compiler) jump(target *int) {
	if target == nil {
		refuse("a break or continue outside a loop")
	}
	c.steps = append(c.steps, func(*item) int { return *target })
}

func (c *compiler) place(target *int) { *target = len(c.steps) }

func (c *compiler) label(name string) *int {
	if c.labels[name] == nil {
		c.labels[name] = new(-1)
	}
	return c.labels[name]
}

func (c *compiler) statement(n *syntax.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case syntax.Declaration:
		for _, declarator := range n.Kids {
			t, where := c.typeOf(n, declarator)
			variable := c.declare(declarator.Text, t, where)
			if declarator.Kids[1] != nil {
				c.initialise(variable, declarator.Kids[1])
			}
		}
	case syntax.Block:
		c.scopes = append(c.scopes, map[string]expr{})
		for _, kid := range n.Kids {
			c.statement(kid)
		}
		c.scopes = c.scopes[:len(c.scopes)-1]
	case syntax.Evaluate:
		c.emit(c.value(n.Kids[0]).effect())
	case syntax.If:
		c.branch(n)
	case syntax.For:
		c.loop(n.Kids[0], n.Kids[1], n.Kids[2], n.Kids[3], true)
	case syntax.While, syntax.Do:
		c.loop(nil, n.Kids[0], nil, n.Kids[1], n.Kind == syntax.While)
	case syntax.Switch:
		c.dispatch(n)
	case syntax.Case:
		if c.cases == nil {
			refuse("a case outside a switch")
		}
		c.cases[n.Text] = len(c.steps)
	case syntax.Label:
		c.place(c.label(n.Text))
	case syntax.Goto:
		c.jump(c.label(n.Text))
	case syntax.Break:
		c.jump(c.onBreak)
	case syntax.Continue:
		c.jump(c.onContinue)
	case syntax.Return:
		if n.Kids[0] != nil {
			c.emit(assign(c.result, c.value(n.Kids[0])).effect())
		}
		c.jump(c.onEnd)
	}
}

// branch runs both sides if the condition is unspecified, and all that they store is then unspecified too.
func (c *compiler) branch(n *syntax.Node) {
	condition, r := c.condition(n.Kids[0]), c.routine
	then, otherwise, end := len(c.steps)+1, new(-1), new(-1)
	c.steps = append(c.steps, func(it *item) int {
		switch w := condition(it); {
		case w.unknown != 0:
			it.perhaps++
			r.runPart(it, then, *otherwise-1)
			r.runPart(it, *otherwise, *end)
			it.perhaps--
			return *end
		case w.bits != 0:
			return then
		}
		return *otherwise
	})
	c.statement(n.Kids[1])
	c.jump(end)
	c.place(otherwise)
	c.statement(n.Kids[2])
	c.place(end)
}

func (c *compiler) loop(first, condition, step, body *syntax.Node, testsFirst bool) {
	outerBreak, outerContinue := c.onBreak, c.onContinue
	top, next, end, trips := new(-1), new(-1), new(-1), c.newRegister()
	c.onBreak, c.onContinue = end, next
	c.scopes = append(c.scopes, map[string]expr{})
	c.statement(first)
	c.emit(func(it *item) { it.registers[trips] = word{} })
	c.loops = append(c.loops, trips)
	c.place(top)
	if testsFirst {
		c.leaveUnless(condition, end)
	}
	c.statement(body)
	c.place(next)
	if step != nil {
		c.emit(c.value(step).effect())
	}
	if !testsFirst {
		c.leaveUnless(condition, end)
	}
	c.steps = append(c.steps, func(it *item) int {
		it.registers[trips].bits++
		return *top
	})
	c.place(end)
	c.scopes, c.loops = c.scopes[:len(c.scopes)-1], c.loops[:len(c.loops)-1]
	c.onBreak, c.onContinue = outerBreak, outerContinue
}

func (c *compiler) leaveUnless(n *syntax.Node, end *int) {
	if n == nil {
		return
	}
	condition, next := c.condition(n), len(c.steps)+1
	c.steps = append(c.steps, func(it *item) int {
		if certain(condition(it), "a loop's condition") == 0 {
			return *end
		}
		return next
	})
}

func (c *compiler) dispatch(n *syntax.Node) {
	outerBreak, outerCases := c.onBreak, c.cases
	value, cases, end := c.number(n.Kids[0]), map[string]int{}, new(-1)
	c.onBreak, c.cases = end, cases
	c.steps = append(c.steps, func(it *item) int {
		for _, label := range []string{strconv.FormatUint(certain(value.scalar(it), "a switch's value"), 10), ""} {
			if target, ok := cases[label]; ok {
				return target
			}
		}
		return *end
	})
	c.statement(n.Kids[1])
	c.place(end)
	c.onBreak, c.cases = outerBreak, outerCases
}

func certain(w word, what string) uint64 {
	if w.unknown != 0 {
		refuse("%s is unspecified", what)
	}
	return w.bits
}

// UsesSubGroups reports whether a program's result may depend on the sub-group size.
func UsesSubGroups(unit *syntax.Node) (uses bool) {
	unit.Walk(func(n *syntax.Node) { uses = uses || n.Kind == syntax.Call && strings.Contains(n.Text, "sub_group") })
	return uses
}

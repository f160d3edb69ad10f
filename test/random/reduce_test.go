package random_test

import (
	"slices"
	"strings"
	"time"

	"github.com/heddle-cl/heddle/test/random/generate"
	"github.com/heddle-cl/heddle/test/random/oracle"
	"github.com/heddle-cl/heddle/test/random/syntax"
)

// runner runs a case on a device.
type runner interface{ run(*generate.Case) outcome }

// reducer cuts pieces from a kernel, as long as the oracle finds it valid and it fails in the same way.
type reducer struct {
	kernel   *generate.Case
	problem  outcome
	device   runner
	deadline time.Time
}

// reduce changes the case's program, and returns how the result fails.
func reduce(kernel *generate.Case, problem outcome, device runner, deadline time.Time) outcome {
	r := &reducer{kernel, problem, device, deadline}
	if problem.Kind == buildFails { // almost any cut would fail to build too
		return problem
	}
	for before := ""; before != kernel.Program.String(); {
		before = kernel.Program.String()
		r.cutStatements(kernel.Program)
		r.cutExpressions(kernel.Program)
	}
	return r.problem
}

// try changes a node, and changes it back unless the kernel still fails.
func (r *reducer) try(n *syntax.Node, changed syntax.Node) bool {
	if time.Now().After(r.deadline) {
		return false
	}
	old := *n
	*n = changed
	candidate := *r.kernel
	var err error
	candidate.Want, err = candidate.Evaluate(oracle.Options{})
	if err == nil {
		problem := r.device.run(&candidate)
		if problem.Kind == r.problem.Kind && isValid(&candidate) {
			r.problem = problem
			return true
		}
	}
	*n = old
	return false
}

func isValid(c *generate.Case) bool {
	_, err := c.Validate()
	return err == nil
}

func (r *reducer) replaceKids(n *syntax.Node, from, to int, by ...*syntax.Node) bool {
	changed := *n
	changed.Kids = slices.Concat(n.Kids[:from], by, n.Kids[to:])
	return r.try(n, changed)
}

// cutStatements drops runs of statements, long ones first, and then puts bodies in the place of branches and loops.
func (r *reducer) cutStatements(n *syntax.Node) {
	if n == nil || n.IsExpression() {
		return
	}
	keep := 0
	if n.Kind == syntax.Unit {
		keep = 1 // the pragma that forbids contraction
	}
	if n.Kind == syntax.Block || n.Kind == syntax.Unit {
		for length := max(len(n.Kids)/2, 1); length > 0; length /= 2 {
			for end := len(n.Kids); end-length >= keep; end -= length {
				r.replaceKids(n, end-length, end)
			}
		}
	}
	for i := len(n.Kids) - 1; i >= 0; i-- {
		if n.Kind == syntax.Declaration && len(n.Kids) > 1 && r.replaceKids(n, i, i+1) {
			continue
		}
		r.cutStatements(n.Kids[i])
		if n.Kind != syntax.Block {
			continue
		}
		for _, body := range append([]*syntax.Node{n.Kids[i]}, n.Kids[i].Kids...) {
			if body != nil && body.Kind == syntax.Block && r.replaceKids(n, i, i+1, body.Kids...) {
				break
			}
		}
	}
}

// cutExpressions replaces each expression by a number, or by one of its operands.
func (r *reducer) cutExpressions(n *syntax.Node) {
	// The oracle ignores fences' flags and the orders and scopes of atomics, so they must stay.
	if n == nil || n.Kind == syntax.Call && (strings.Contains(n.Text, "barrier") || strings.Contains(n.Text, "fence")) {
		return
	}
	for n.IsExpression() && len(n.Kids) > 0 && !syntax.IsAssignment(n.Text) {
		smaller := append([]*syntax.Node{{Kind: syntax.Number, Text: "1"}}, n.Kids...)
		if !slices.ContainsFunc(smaller, func(s *syntax.Node) bool { return r.try(n, *s) }) {
			break
		}
	}
	for _, kid := range n.Kids {
		r.cutExpressions(kid)
	}
}

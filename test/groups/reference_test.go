package groups_test

import (
	"math"
	"math/bits"
	"slices"
)

// A number is an OpenCL C type, as far as the small values of these tests can tell.
type number struct {
	name           string
	bits           int
	signed, floats bool
}

// wrap converts to the type and back to long, where infinities saturate.
func (n number) wrap(v int64) int64 {
	shift := 64 - n.bits
	switch {
	case n.floats:
		return v
	case n.signed:
		return v << shift >> shift
	}
	return int64(uint64(v) << shift >> shift)
}

func (n number) less(a, b int64) bool {
	if n.signed {
		return a < b
	}
	return uint64(a) < uint64(b)
}

func (n number) extremes() (lowest, highest int64) {
	switch {
	case n.floats:
		return math.MinInt64, math.MaxInt64
	case n.signed:
		return -1 << (n.bits - 1), 1<<(n.bits-1) - 1
	}
	return 0, n.wrap(-1)
}

func (n number) fold(operation string, values []int64) int64 {
	lowest, highest := n.extremes()
	total := map[string]int64{"mul": 1, "min": highest, "max": lowest, "and": n.wrap(-1), "logical_and": 1}[operation]
	for _, v := range values {
		switch operation {
		case "add":
			total += v
		case "mul":
			total *= v
		case "min", "max":
			if n.less(v, total) == (operation == "min") {
				total = v
			}
		case "and":
			total &= v
		case "or":
			total |= v
		case "xor":
			total ^= v
		case "logical_and":
			total &= truth(v != 0)
		case "logical_or":
			total |= truth(v != 0)
		case "logical_xor":
			total ^= truth(v != 0)
		}
	}
	return n.wrap(total)
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// An item is a work-item with the inputs of its whole work-group.
type item struct {
	id, lanes int
	// x is the usual operand; m keeps products small.
	x, m   []int64
	active []bool
}

func (it item) lane() int  { return it.id % it.lanes }
func (it item) first() int { return it.id - it.lane() }
func (it item) size() int  { return min(it.lanes, len(it.x)-it.first()) }

// span lists the operands of an operation from one item up to another.
func (it item) span(operation string, from, to int, divergent bool) (values []int64) {
	operands := it.x
	if operation == "mul" {
		operands = it.m
	}
	for i := from; i < min(to, len(operands)); i++ {
		if it.active[i] || !divergent {
			values = append(values, operands[i])
		}
	}
	return values
}

func (it item) activeValues() []int64 { return it.span("", it.first(), it.first()+it.lanes, true) }

// undefined is what a check expects where the specification promises nothing.
const undefined = math.MinInt64 + 1

func (it item) from(lane int) int64 {
	if lane < 0 || lane >= it.size() {
		return undefined
	}
	return it.x[it.first()+lane]
}

func (it item) ballot(test func(int64) bool) (mask int64) {
	for lane := range it.size() {
		mask |= truth(it.active[it.first()+lane] && test(it.from(lane))) << lane
	}
	return mask
}

func (it item) allLanes() int64 { return 1<<it.lanes - 1 }
func (it item) below() int64    { return 1<<it.lane() - 1 }

// twice returns the first 64 bits of (uint4)x.
func twice(x int64) int64 { return x<<32 | x&math.MaxUint32 }

func count(mask int64) int64 { return int64(bits.OnesCount64(uint64(mask))) }

func isOdd(v int64) bool { return v&1 != 0 }

func allEqual(values []int64) bool { return len(slices.Compact(values)) == 1 }

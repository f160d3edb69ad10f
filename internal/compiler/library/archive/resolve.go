package archive

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
)

// lanePrefix marks the function for one lane of a vector overload whose meaning
// differs from the scalar overload's, as that of the comparisons does.
const lanePrefix = "__lane_"

// Definition is the function that serves a symbol.
type Definition struct {
	Symbol string
	// Uses holds the features of the function and of all that it calls. An overlay's have none.
	Uses abi.Uses
	// Module identifies the module, and gives the order in which to link.
	Module  int
	Bitcode []byte
	// Lanes, if not 0, says to apply the function to each of so many lanes.
	// Params are then those of the vector overload.
	Lanes  int
	Params []Param
}

// Resolve finds the function that serves a symbol: the same overload, else one
// that takes generic pointers, else a scalar one to apply lane by lane. The
// overlay's functions come before the common ones.
func (a Archive) Resolve(symbol, overlay string) (Definition, bool) {
	s := demangle(symbol)
	if d, ok := a.inAnySpace(s, overlay); ok {
		return d, true
	}
	scalar, lanes := s.oneLane()
	if lanes == 0 {
		return Definition{}, false
	}
	d, ok := a.inAnySpace(signature{lanePrefix + scalar.name, scalar.params}, overlay)
	if !ok {
		d, ok = a.inAnySpace(scalar, overlay)
	}
	d.Lanes, d.Params = lanes, s.params
	return d, ok
}

// inAnySpace makes the pointers generic one by one, from the last.
func (a Archive) inAnySpace(s signature, overlay string) (Definition, bool) {
	s = signature{withRounding(s), slices.Clone(s.params)}
	d, ok := a.exactly(s, overlay)
	for i := len(s.params) - 1; i >= 0 && !ok; i-- {
		if p := &s.params[i]; p.Pointer && p.Space != genericSpace {
			p.Space = genericSpace
			d, ok = a.exactly(s, overlay)
		}
	}
	return d, ok
}

func (a Archive) exactly(s signature, overlay string) (Definition, bool) {
	key := ":" + s.key()
	d, ok := a.lookUp(overlay + key)
	if !ok && overlay != "" {
		return a.lookUp(key)
	}
	return d, ok
}

// oneLane is the scalar form of a vector overload; lanes is 0 if it has none.
func (s signature) oneLane() (scalar signature, lanes int) {
	scalar = signature{s.name, slices.Clone(s.params)}
	for i, p := range s.params {
		if p.Lanes != 0 && lanes != 0 && p.Lanes != lanes {
			return scalar, 0
		}
		lanes = max(lanes, p.Lanes)
		scalar.params[i].Lanes = 0
	}
	if strings.HasPrefix(s.name, "convert_") {
		scalar.name = strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, s.name)
	}
	return scalar, lanes
}

// withRounding gives a conversion the name under which the library defines it:
// with no rounding mode between integers, and with an explicit one otherwise.
func withRounding(s signature) string {
	to, isConversion := strings.CutPrefix(s.name, "convert_")
	if !isConversion && !strings.HasPrefix(s.name, "vstore_half") && !strings.HasPrefix(s.name, "vstorea_half") {
		return s.name
	}
	base, _, explicit := strings.Cut(s.name, "_rt")
	toInteger := isConversion && !strings.HasPrefix(to, "float") && !strings.HasPrefix(to, "double") && !strings.HasPrefix(to, "half")
	fromInteger := len(s.params) == 1 && !slices.Contains([]string{"Dh", "f", "d"}, s.params[0].Element)
	switch {
	case toInteger && fromInteger:
		return base
	case explicit:
		return s.name
	case toInteger:
		return base + "_rtz"
	}
	return base + "_rte"
}

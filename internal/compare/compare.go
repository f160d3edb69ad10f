// Package compare tells whether a kernel's results are near enough to the right ones.
package compare

import (
	"fmt"
	"math"
	"slices"
)

// Number is an element of a result.
type Number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | uint64 | float32 | float64
}

// Tolerance says how near a result must be. The zero value asks for equality.
type Tolerance struct {
	// Relative bounds the error as a share of the right value, or of the mean
	// magnitude of the right values if that is larger.
	Relative float64 `json:"relative,omitempty"`
	Absolute float64 `json:"absolute,omitempty"`
	// Outliers is the share of values that may be anything, for a kernel in
	// which one rounding can decide a branch.
	Outliers float64 `json:"outliers,omitempty"`
}

// Difference describes a result that is not near enough.
type Difference struct {
	Wrong int `json:"wrong"`
	Total int `json:"total"`
	// First holds the first few wrong values.
	First []Mismatch `json:"first"`
}

// Mismatch is one wrong value. Its numbers are text, since JSON has no NaN.
type Mismatch struct {
	Index int    `json:"index"`
	Got   string `json:"got"`
	Want  string `json:"expected"`
}

const mostMismatches = 5

// Err sums a difference up. Nil has no error.
func (d *Difference) Err() error {
	if d == nil {
		return nil
	}
	return fmt.Errorf("%d of %d values are wrong; the first, at %d, is %s and should be %s",
		d.Wrong, d.Total, d.First[0].Index, d.First[0].Got, d.First[0].Want)
}

func isFinite[T Number](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

// Values compares lists of one length, and returns nil if they agree.
func Values[T Number](got, want []T, within Tolerance) *Difference {
	if slices.Equal(got, want) {
		return nil
	}
	var typical float64
	for _, w := range want {
		if isFinite(w) {
			typical += math.Abs(float64(w))
		}
	}
	typical /= float64(len(want))
	d := &Difference{Total: len(want)}
	for i, w := range want {
		limit := within.Absolute + within.Relative*max(typical, math.Abs(float64(w)))
		bothNaN := math.IsNaN(float64(got[i])) && math.IsNaN(float64(w))
		if got[i] == w || bothNaN || limit > 0 && isFinite(w) && math.Abs(float64(got[i])-float64(w)) <= limit {
			continue
		}
		if d.Wrong++; d.Wrong <= mostMismatches {
			d.First = append(d.First, Mismatch{i, fmt.Sprint(got[i]), fmt.Sprint(w)})
		}
	}
	if d.Wrong == 0 || float64(d.Wrong) <= within.Outliers*float64(len(want)) {
		return nil
	}
	return d
}

package uniformity

import "fmt"

// Interleaving is the work-items that go through the code together: rows of several vectors side by
// side. It is unroll-and-jam of the loops over work-items. Each of its vectors is called a part.
type Interleaving struct {
	Lanes, Across, Rows int
	// Full says that every lane has a work-item.
	Full bool
}

// Span is the number of work-items in a row.
func (i Interleaving) Span() int { return i.Lanes * i.Across }

// Parts is the number of vectors.
func (i Interleaving) Parts() int { return i.Across * i.Rows }

// Kind ranks what is known of a value along a row, from most to least.
type Kind uint8

const (
	unvisited Kind = iota
	// Strided values grow by the stride from each lane to the next, modulo their size. One scalar,
	// the first lane's, stands for the row. A uniform value has the stride 0.
	Strided
	// LikelyStrided values are often strided, which is worth a test at run time before a gather.
	LikelyStrided
	// Varying values have no known relation between lanes.
	Varying
)

// Class is a value's uniformity: how it differs between work-items.
type Class struct {
	Kind   Kind
	Stride int64
	// Zeros is the number of low bits known to be clear in the first lane.
	Zeros int
	// NoWrap says that the lanes of a strided value, idle ones too, do not wrap as signed numbers.
	NoWrap bool
	// ByRow says that rows may differ, and ByItem that any two work-items of a group may.
	ByRow, ByItem bool
}

// Unknown is the class of a value of which nothing is known.
var Unknown = Class{Kind: Varying, ByRow: true, ByItem: true}

// IsScalar reports whether one scalar stands for a row.
func (c Class) IsScalar() bool { return c.Kind <= Strided }

// IsUniform reports whether a row's lanes are equal.
func (c Class) IsUniform() bool { return c.IsScalar() && c.Stride == 0 }

// HasStride reports whether the value is strided or likely to be.
func (c Class) HasStride() bool { return c.Kind <= LikelyStrided }

func (c Class) String() string {
	text := "varying"
	switch {
	case c.IsUniform():
		text = "uniform"
	case c.Kind == Strided:
		text = fmt.Sprint("stride ", c.Stride)
	case c.Kind == LikelyStrided:
		text = fmt.Sprint("likely stride ", c.Stride)
	}
	if c.ByRow {
		text += ", by row"
	}
	return text
}

// meet returns what holds for a value of either class.
func (c Class) meet(other Class) Class {
	if c.Kind == unvisited {
		return other
	}
	if other.Kind == unvisited {
		return c
	}
	both := Class{
		Kind: max(c.Kind, other.Kind), Stride: c.Stride, Zeros: min(c.Zeros, other.Zeros), NoWrap: c.NoWrap && other.NoWrap,
		ByRow: c.ByRow || other.ByRow, ByItem: c.ByItem || other.ByItem,
	}
	if c.Stride != other.Stride {
		both.Kind = Varying
	}
	return both.canonical()
}

// canonical clears the fields that mean nothing for the kind, so that classes can be compared.
func (c Class) canonical() Class {
	if c.Kind == Varying {
		c.Stride = 0
	}
	if !c.IsScalar() {
		c.Zeros = 0
	}
	c.NoWrap = c.IsUniform() || c.NoWrap && c.IsScalar()
	return c
}

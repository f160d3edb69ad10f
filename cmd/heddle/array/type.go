package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// Scalar is one of OpenCL C's number types.
type Scalar struct {
	Name  string
	kind  byte // NumPy's letter: i, u or f
	Bytes int
}

// The scalars that pictures use.
var (
	char   = Scalar{"char", 'i', 1}
	uchar  = Scalar{"uchar", 'u', 1}
	ushort = Scalar{"ushort", 'u', 2}
)

var scalars = []Scalar{
	char, {"short", 'i', 2}, {"int", 'i', 4}, {"long", 'i', 8},
	uchar, ushort, {"uint", 'u', 4}, {"ulong", 'u', 8},
	{"half", 'f', 2}, {"float", 'f', 4}, {"double", 'f', 8},
}

// Type is a scalar or a vector.
type Type struct {
	Scalar
	Lanes int
}

// ParseType reads a name such as float or uchar4.
func ParseType(name string) (Type, bool) {
	name = strings.TrimPrefix(name, "atomic_")
	base := strings.TrimRight(name, "0123456789")
	lanes, ok := map[string]int{"": 1, "2": 2, "3": 3, "4": 4, "8": 8, "16": 16}[name[len(base):]]
	i := slices.IndexFunc(scalars, func(s Scalar) bool { return s.Name == base })
	if !ok || i < 0 {
		return Type{}, false
	}
	return Type{scalars[i], lanes}, true
}

func (t Type) String() string {
	if t.Lanes == 1 {
		return t.Name
	}
	return t.Name + strconv.Itoa(t.Lanes)
}

// StoredLanes counts the padding of three-lane vectors too.
func (t Type) StoredLanes() int {
	if t.Lanes == 3 {
		return 4
	}
	return t.Lanes
}

func (s Scalar) storeBits(to []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(to, word[:s.Bytes])
}

func (s Scalar) loadBits(from []byte) uint64 {
	var word [8]byte
	copy(word[:], from[:s.Bytes])
	return binary.LittleEndian.Uint64(word[:])
}

func (s Scalar) loadSigned(from []byte) int64 {
	spare := 64 - 8*s.Bytes
	return int64(s.loadBits(from)) << spare >> spare
}

// store writes value, rounded to a real type or wrapped to an integer one.
func (s Scalar) store(to []byte, value float64) {
	switch {
	case s.kind != 'f':
		s.storeBits(to, uint64(int64(value)))
	case s.Bytes == 2:
		s.storeBits(to, uint64(float16.Fromfloat32(float32(value))))
	case s.Bytes == 4:
		s.storeBits(to, uint64(math.Float32bits(float32(value))))
	default:
		s.storeBits(to, math.Float64bits(value))
	}
}

func (s Scalar) load(from []byte) float64 {
	switch bits := s.loadBits(from); {
	case s.kind == 'i':
		return float64(s.loadSigned(from))
	case s.kind == 'u':
		return float64(bits)
	case s.Bytes == 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case s.Bytes == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}

func (s Scalar) parse(to []byte, text string) error {
	base := 10 // Go would read a number padded with zeros as octal.
	if strings.ContainsAny(text, "xX") {
		base = 0
	}
	var err error
	switch s.kind {
	case 'i':
		var n int64
		n, err = strconv.ParseInt(text, base, 8*s.Bytes)
		s.storeBits(to, uint64(n))
	case 'u':
		var n uint64
		n, err = strconv.ParseUint(text, base, 8*s.Bytes)
		s.storeBits(to, n)
	default:
		var x float64
		x, err = strconv.ParseFloat(text, max(32, 8*s.Bytes))
		s.store(to, x)
		if math.IsInf(s.load(to), 0) && !math.IsInf(x, 0) {
			err = strconv.ErrRange
		}
	}
	if err != nil {
		return fmt.Errorf("%q is not a value of type %s", text, s.Name)
	}
	return nil
}

func (s Scalar) format(from []byte) string {
	switch s.kind {
	case 'i':
		return strconv.FormatInt(s.loadSigned(from), 10)
	case 'u':
		return strconv.FormatUint(s.loadBits(from), 10)
	default:
		return strconv.FormatFloat(s.load(from), 'g', -1, max(32, 8*s.Bytes))
	}
}

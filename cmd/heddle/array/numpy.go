package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The .npy format is a header and the raw bytes that a device wants. Go's libraries for it
// decode those into Go types, lack half precision and depend on Gonum.

const numpyMagic = "\x93NUMPY"

var (
	numpyType  = regexp.MustCompile(`'descr': *'([<|=>])([a-zA-Z])(\d+)'`)
	numpyShape = regexp.MustCompile(`'shape': *\(([\d, ]*)\)`)
	numpyOrder = regexp.MustCompile(`'fortran_order': *True`)
)

// ReadNumPy reads a .npy file of any of OpenCL C's number types.
func ReadNumPy(path string) (*Array, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	a, err := decodeNumPy(contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

func decodeNumPy(contents []byte) (*Array, error) {
	rest, ok := bytes.CutPrefix(contents, []byte(numpyMagic))
	if !ok || len(rest) < 6 {
		return nil, errors.New("not a NumPy file")
	}
	length, start := int(binary.LittleEndian.Uint16(rest[2:])), 4
	if version := rest[0]; version > 1 {
		length, start = int(binary.LittleEndian.Uint32(rest[2:])), 6
	}
	if length > len(rest)-start {
		return nil, errors.New("the header is cut short")
	}
	header := string(rest[start:][:length])
	a, err := parseNumPyHeader(header)
	if err != nil {
		return nil, err
	}
	a.Data = rest[start+length:]
	want, err := byteCount(a.Scalar, a.Shape)
	if err != nil {
		return nil, err
	}
	if want != len(a.Data) {
		return nil, fmt.Errorf("the shape %v needs %d bytes, but %d follow the header", a.Shape, want, len(a.Data))
	}
	if numpyType.FindStringSubmatch(header)[1] == ">" {
		for number := range slices.Chunk(a.Data, a.Scalar.Bytes) {
			slices.Reverse(number)
		}
	}
	if numpyOrder.MatchString(header) {
		a.Data = a.rowMajor()
	}
	return a, nil
}

// rowMajor reorders data whose first index varies fastest, as NumPy saves a transposed array.
func (a *Array) rowMajor() []byte {
	sides := slices.DeleteFunc(slices.Clone(a.Shape), func(n int) bool { return n == 1 })
	ordered := make([]byte, len(a.Data))
	for from := range a.Len() {
		to, rest := 0, from
		for _, n := range sides {
			to, rest = to*n+rest%n, rest/n
		}
		copy(ordered[to*a.Scalar.Bytes:], a.at(from)[:a.Scalar.Bytes])
	}
	return ordered
}

func parseNumPyHeader(header string) (*Array, error) {
	dtype, shape := numpyType.FindStringSubmatch(header), numpyShape.FindStringSubmatch(header)
	if dtype == nil || shape == nil {
		return nil, errors.New("not an array of plain numbers")
	}
	name := dtype[2] + dtype[3]
	if name == "b1" { // A kernel takes a mask as bytes.
		name = uchar.numpyName()
	}
	i := slices.IndexFunc(scalars, func(s Scalar) bool { return s.numpyName() == name })
	if i < 0 {
		return nil, fmt.Errorf("OpenCL C has no type like NumPy's %s", name)
	}
	a := &Array{Scalar: scalars[i]}
	for dimension := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.Atoi(dimension)
		if err != nil {
			return nil, fmt.Errorf("shape: %w", err)
		}
		a.Shape = append(a.Shape, n)
	}
	return a, nil
}

func (s Scalar) numpyName() string { return fmt.Sprintf("%c%d", s.kind, s.Bytes) }

func (a *Array) encodeNumPy() []byte {
	const prefixBytes, align = len(numpyMagic) + 4, 64
	header := fmt.Appendf(nil, "{'descr': '<%s', 'fortran_order': False, 'shape': (", a.Scalar.numpyName())
	for _, n := range a.Shape {
		header = fmt.Appendf(header, "%d,", n)
	}
	header = append(header, ")}"...)
	header = fmt.Appendf(header, "%*s\n", align-(prefixBytes+len(header)+1)%align, "")
	prefix := binary.LittleEndian.AppendUint16([]byte(numpyMagic+"\x01\x00"), uint16(len(header)))
	return slices.Concat(prefix, header, a.Data)
}

package array

import (
	"bytes"
	"cmp"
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

// The header is a Python dictionary. Python 2 puts u before some strings, and L after some integers.
var (
	numpyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*u?['"]([<|=>]?)([a-zA-Z])(\d+)['"]`)
	numpyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)
	numpyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
)

// numpyAliases gives the scalars of the types that OpenCL C lacks: Booleans and complex numbers.
var numpyAliases = map[string]string{"b1": "u1", "c8": "f4", "c16": "f8"}

// A numpyHeader is an array without its data, and the way in which the data is laid out.
type numpyHeader struct {
	*Array
	bigEndian, columnMajor bool
}

// ReadNumPy reads a .npy file of any of OpenCL C's number types, or of complex numbers.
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
	header, err := parseNumPyHeader(string(rest[start:][:length]))
	if err != nil {
		return nil, err
	}
	a := header.Array
	a.Data = rest[start+length:]
	want, err := byteCount(a.Scalar, a.Shape)
	if err != nil {
		return nil, err
	}
	if want != len(a.Data) {
		return nil, fmt.Errorf("the shape %v needs %d bytes, but %d follow the header", a.Shape, want, len(a.Data))
	}
	if header.bigEndian {
		for number := range slices.Chunk(a.Data, a.Scalar.Bytes) {
			slices.Reverse(number)
		}
	}
	if header.columnMajor {
		a.Data = a.rowMajor()
	}
	return a, nil
}

// items returns the shape as NumPy has it, and the bytes of one of its items.
func (a *Array) items() (shape []int, size int) {
	if a.complex {
		return a.Shape[:len(a.Shape)-1], 2 * a.Scalar.Bytes
	}
	return a.Shape, a.Scalar.Bytes
}

// rowMajor reorders data whose first index varies fastest, as NumPy saves a transposed array.
func (a *Array) rowMajor() []byte {
	shape, size := a.items()
	sides := slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	ordered := make([]byte, len(a.Data))
	for from := range len(a.Data) / size {
		to, rest := 0, from
		for _, n := range sides {
			to, rest = to*n+rest%n, rest/n
		}
		copy(ordered[to*size:], a.Data[from*size:][:size])
	}
	return ordered
}

func parseNumPyHeader(text string) (numpyHeader, error) {
	dtype, shape, order := numpyType.FindStringSubmatch(text), numpyShape.FindStringSubmatch(text), numpyOrder.FindStringSubmatch(text)
	if dtype == nil {
		return numpyHeader{}, errors.New("not an array of plain numbers")
	}
	if shape == nil || order == nil {
		return numpyHeader{}, errors.New("the header lacks a shape or a fortran_order")
	}
	name := dtype[2] + dtype[3]
	i := slices.IndexFunc(scalars, func(s Scalar) bool { return s.numpyName() == cmp.Or(numpyAliases[name], name) })
	if i < 0 {
		return numpyHeader{}, fmt.Errorf("OpenCL C has no type like NumPy's %s", name)
	}
	a := &Array{Scalar: scalars[i], complex: dtype[2] == "c"}
	for dimension := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(dimension, "L"))
		if err != nil {
			return numpyHeader{}, fmt.Errorf("shape: %w", err)
		}
		a.Shape = append(a.Shape, n)
	}
	if a.complex {
		a.Shape = append(a.Shape, 2)
	}
	return numpyHeader{Array: a, bigEndian: dtype[1] == ">", columnMajor: order[1] == "True"}, nil
}

func (s Scalar) numpyName() string { return fmt.Sprintf("%c%d", s.kind, s.Bytes) }

func (a *Array) encodeNumPy() []byte {
	const prefixBytes, align = len(numpyMagic) + 4, 64
	shape, size := a.items()
	dtype := a.Scalar.numpyName()
	if a.complex {
		dtype = fmt.Sprintf("c%d", size)
	}
	header := fmt.Appendf(nil, "{'descr': '<%s', 'fortran_order': False, 'shape': (", dtype)
	for _, n := range shape {
		header = fmt.Appendf(header, "%d,", n)
	}
	header = append(header, ")}"...)
	header = fmt.Appendf(header, "%*s\n", align-(prefixBytes+len(header)+1)%align, "")
	prefix := binary.LittleEndian.AppendUint16([]byte(numpyMagic+"\x01\x00"), uint16(len(header)))
	return slices.Concat(prefix, header, a.Data)
}

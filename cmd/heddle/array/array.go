// Package array holds the data of `heddle run`: arrays made from the command line, and
// their forms as text, JSON, NumPy files and PNG pictures.
package array

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MaxBytes bounds one array.
const MaxBytes = 16 << 30

// Array is numbers in row-major order. The lanes of a vector type are its last dimension.
type Array struct {
	Scalar Scalar
	Shape  []int
	// Data is what the kernel sees.
	Data []byte
	// padded says that the last dimension is 4 only because a vector of three takes the room of four.
	padded bool
	// complex says that the last dimension holds real and imaginary parts.
	complex bool
}

func byteCount(s Scalar, shape []int) (int, error) {
	bytes := s.Bytes
	for _, n := range shape {
		if n <= 0 {
			return 0, errors.New("an array cannot be empty")
		}
		if n > MaxBytes/bytes {
			return 0, fmt.Errorf("an array of shape %v exceeds the limit of %d GiB", shape, MaxBytes>>30)
		}
		bytes *= n
	}
	return bytes, nil
}

func zeros(s Scalar, shape []int) (*Array, error) {
	bytes, err := byteCount(s, shape)
	if err != nil {
		return nil, err
	}
	return &Array{Scalar: s, Shape: shape, Data: make([]byte, bytes)}, nil
}

// Len returns the number of scalars.
func (a *Array) Len() int { return len(a.Data) / a.Scalar.Bytes }

func (a *Array) at(i int) []byte { return a.Data[i*a.Scalar.Bytes:] }

// Parse makes an array of t from a list such as 1,2,3, a generator such as zeros:480x640,
// or the name of a .npy or .png file.
func Parse(text string, t Type) (*Array, error) {
	switch strings.ToLower(filepath.Ext(text)) {
	case ".npy":
		a, err := ReadNumPy(text)
		if err != nil {
			return nil, err
		}
		if err := a.checkHolds(t); err != nil {
			return nil, fmt.Errorf("%s %w", text, err)
		}
		return a.paddedFor(t)
	case ".png":
		return readPNG(text, t)
	}
	if name, shape, ok := strings.Cut(text, ":"); ok {
		return generate(name, shape, t)
	}
	return ParseList(text, t)
}

// checkHolds refuses an array that a kernel would misread as elements of t.
func (a *Array) checkHolds(t Type) error {
	row := 1
	if len(a.Shape) > 0 {
		row = a.Shape[len(a.Shape)-1]
	}
	switch {
	case a.complex && (a.Scalar != t.Scalar || t.Lanes != 2):
		return fmt.Errorf("holds complex numbers, which are %s2, not %v", a.Scalar.Name, t)
	case a.Scalar != t.Scalar:
		return fmt.Errorf("holds %s, not %s", a.Scalar.Name, t.Name)
	case t.Lanes == 3 && row != 3 && row != 4:
		return fmt.Errorf("has the shape %v, and for %v the last dimension must be 3, or 4 with the padding", a.Shape, t)
	case t.Lanes != 3 && row%t.Lanes != 0:
		return fmt.Errorf("has the shape %v, whose rows do not make vectors of %d", a.Shape, t.Lanes)
	}
	return nil
}

// paddedFor gives vectors of three the fourth lane that they have in a kernel's memory.
func (a *Array) paddedFor(t Type) (*Array, error) {
	if t.Lanes != 3 || a.Shape[len(a.Shape)-1] != 3 {
		return a, nil
	}
	wide, err := a.withLastDimension(4)
	if err == nil {
		wide.padded = true
	}
	return wide, err
}

// unpadded returns the array as the user sees it.
func (a *Array) unpadded() *Array {
	if !a.padded {
		return a
	}
	narrow, _ := a.withLastDimension(3) // it is smaller than a, so within the limit
	return narrow
}

// withLastDimension copies the array, with each row cut short or filled up with zeros.
func (a *Array) withLastDimension(n int) (*Array, error) {
	last := len(a.Shape) - 1
	b, err := zeros(a.Scalar, append(slices.Clone(a.Shape[:last]), n))
	if err != nil {
		return nil, err
	}
	for row := range a.Len() / a.Shape[last] {
		copy(b.at(row*n), a.at(row * a.Shape[last])[:min(n, a.Shape[last])*a.Scalar.Bytes])
	}
	return b, nil
}

// shapeOf adds the lanes of a vector type to a shape.
func shapeOf(lanes int, elements ...int) []int {
	if lanes > 1 {
		return append(elements, lanes)
	}
	return elements
}

// Elements returns the shape in elements of t, without the lanes.
func (a *Array) Elements(t Type) []int {
	last := len(a.Shape) - 1
	switch {
	case last >= 0 && t.Lanes == 1:
		return a.Shape
	case last >= 1 && a.Shape[last] == t.StoredLanes():
		return a.Shape[:last]
	}
	return []int{a.Len() / t.StoredLanes()}
}

// ParseList reads numbers between commas. A single number fills every lane of a vector.
func ParseList(text string, t Type) (*Array, error) {
	numbers := strings.Split(text, ",")
	if len(numbers) == 1 {
		numbers = slices.Repeat(numbers, t.Lanes)
	}
	if len(numbers)%t.Lanes != 0 {
		return nil, fmt.Errorf("%d numbers do not make vectors of %d", len(numbers), t.Lanes)
	}
	a, err := zeros(t.Scalar, shapeOf(t.Lanes, len(numbers)/t.Lanes))
	for i := 0; i < len(numbers) && err == nil; i++ {
		err = t.parse(a.at(i), strings.TrimSpace(numbers[i]))
	}
	if err != nil {
		return nil, err
	}
	return a.paddedFor(t)
}

func generate(name, dimensions string, t Type) (*Array, error) {
	random := rand.New(rand.NewPCG(1, 2))
	value, ok := map[string]func(i int) float64{
		"zeros": nil,
		"ones":  func(int) float64 { return 1 },
		"range": func(i int) float64 { return float64(i) },
		"random": func(int) float64 {
			if t.kind == 'f' {
				return float64(random.Float32())
			}
			return float64(random.IntN(100))
		},
	}[name]
	if !ok {
		return nil, fmt.Errorf("unknown generator %q: expected zeros, ones, range or random", name)
	}
	var shape []int
	for dimension := range strings.SplitSeq(dimensions, "x") {
		n, err := strconv.Atoi(dimension)
		if err != nil {
			return nil, fmt.Errorf("%q is not a shape such as 1024 or 480x640", dimensions)
		}
		shape = append(shape, n)
	}
	a, err := zeros(t.Scalar, shapeOf(t.Lanes, shape...))
	if err != nil {
		return nil, err
	}
	for i := 0; value != nil && i < a.Len(); i++ {
		t.store(a.at(i), value(i))
	}
	return a.paddedFor(t)
}

// encoder returns the function that gives the contents of a .npy or .png file of that name.
func (a *Array) encoder(path string) (func() ([]byte, error), error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return func() ([]byte, error) { return a.unpadded().encodeNumPy(), nil }, nil
	case ".png":
		_, err := a.channels()
		return func() ([]byte, error) { return a.unpadded().encodePNG() }, err
	}
	return nil, fmt.Errorf("%s: expected a name that ends in .npy or .png", path)
}

// CanSave reports why Save would refuse the path's format or folder, or nil.
func (a *Array) CanSave(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return err
	}
	_, err := a.encoder(path)
	return err
}

// Save writes a .npy or .png file.
func (a *Array) Save(path string) error {
	encode, err := a.encoder(path)
	if err != nil {
		return err
	}
	contents, err := encode()
	if err != nil {
		return err
	}
	return os.WriteFile(path, contents, 0o666)
}

// String lists the numbers, or of a long array the first and the last few.
func (a *Array) String() string {
	const whole, ends = 64, 8
	a = a.unpadded()
	var numbers []string
	for i := 0; i < a.Len(); i++ {
		if a.Len() > whole && i == ends {
			numbers = append(numbers, fmt.Sprintf("... %d more ...", a.Len()-2*ends))
			i = a.Len() - ends
		}
		numbers = append(numbers, a.Scalar.format(a.at(i)))
	}
	return "[" + strings.Join(numbers, " ") + "]"
}

// MarshalJSON lists all the numbers. JSON has no NaN, +Inf or -Inf, so those are strings.
func (a *Array) MarshalJSON() ([]byte, error) {
	a = a.unpadded()
	numbers := make([]string, a.Len())
	for i := range numbers {
		numbers[i] = a.Scalar.format(a.at(i))
		if strings.ContainsAny(numbers[i], "IN") {
			numbers[i] = strconv.Quote(numbers[i])
		}
	}
	return []byte("[" + strings.Join(numbers, ",") + "]"), nil
}

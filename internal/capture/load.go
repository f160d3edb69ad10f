package capture

import (
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/compare"
	"github.com/heddle-cl/heddle/internal/image"
)

// Loaded is a valid case with the contents of its files.
type Loaded struct {
	// Units has one, or several to link.
	Units    []LoadedUnit
	Buffers  []LoadedBuffer
	Launches []Launch
}

// LoadedUnit has the content of its Source, and the absolute path of its Include.
type LoadedUnit struct {
	Unit
	Content []byte
}

// LoadedBuffer has the contents of its files.
type LoadedBuffer struct {
	Buffer
	// After is nil unless the buffer is checked.
	Before, After []byte
	// Layout is nil unless it is an image.
	Layout *image.Layout
}

// Load reads the files of a case that lies in a folder, and checks all that needs no runtime.
func (c *Case) Load(folder string) (*Loaded, error) {
	l := &Loaded{Launches: c.Launches}
	for _, unit := range append([]Unit{c.Unit}, c.Linked...) {
		loaded, err := unit.load(folder)
		if err != nil {
			return nil, err
		}
		l.Units = append(l.Units, loaded)
	}
	for i, buffer := range c.Buffers {
		loaded, err := buffer.load(folder)
		if err != nil {
			return nil, fmt.Errorf("buffer %d: %w", i, err)
		}
		l.Buffers = append(l.Buffers, loaded)
	}
	for _, launch := range c.Launches {
		if err := launch.check(len(c.Buffers)); err != nil {
			return nil, fmt.Errorf("launch of %s: %w", launch.Kernel, err)
		}
	}
	if len(c.Launches) == 0 || !slices.ContainsFunc(c.Buffers, func(b Buffer) bool { return b.Expected != "" }) {
		return nil, errors.New("a case needs a launch, and a buffer with expected contents")
	}
	return l, nil
}

func (u Unit) load(folder string) (l LoadedUnit, err error) {
	l.Unit = u
	if u.Include != "" {
		l.Include, _ = filepath.Abs(filepath.Join(folder, u.Include))
	}
	for _, constant := range u.Constants {
		if value, err := hex.DecodeString(constant.Bytes); err != nil || len(value) == 0 || !u.IsIL() {
			return l, fmt.Errorf("specialisation constant %d needs bytes in hexadecimal, and a source in SPIR-V", constant.ID)
		}
	}
	l.Content, err = ReadText(filepath.Join(folder, u.Source))
	if err == nil && len(l.Content) == 0 {
		err = fmt.Errorf("%s is empty", u.Source)
	}
	return l, err
}

func (b Buffer) load(folder string) (l LoadedBuffer, err error) {
	l.Buffer = b
	if l.Before, err = os.ReadFile(filepath.Join(folder, b.Initial)); err != nil {
		return l, err
	}
	if len(l.Before) == 0 {
		return l, fmt.Errorf("%s is empty", b.Initial)
	}
	if b.Image != nil {
		if l.Layout, err = b.Image.Layout(); err != nil {
			return l, err
		}
		if l.Layout.Bytes != uint64(len(l.Before)) {
			return l, fmt.Errorf("%s has %d bytes, and the image %d", b.Initial, len(l.Before), l.Layout.Bytes)
		}
	}
	if b.Expected == "" {
		return l, nil
	}
	l.After, err = os.ReadFile(filepath.Join(folder, b.Expected))
	switch element, known := elementTypes[b.Type]; {
	case err != nil:
	case len(l.After) != len(l.Before):
		err = fmt.Errorf("%s and %s differ in size", b.Initial, b.Expected)
	case !known:
		err = fmt.Errorf("unknown type %q: expected one of %s", b.Type, strings.Join(slices.Sorted(maps.Keys(elementTypes)), ", "))
	case len(l.After)%element.bytes != 0:
		err = fmt.Errorf("%d bytes are no whole number of values", len(l.After))
	}
	return l, err
}

func (l *Launch) check(buffers int) error {
	fits := func(sizes []int) bool { return len(sizes) == 0 || len(sizes) == len(l.Global) }
	if len(l.Global) == 0 || len(l.Global) > 3 || !fits(l.Local) || !fits(l.Offset) {
		return errors.New("global needs one to three sizes, and local and offset as many or none")
	}
	for i, arg := range l.Args {
		value, err := hex.DecodeString(arg.Bytes)
		switch {
		case err != nil, len(value) > 0, arg.Local > 0:
		case arg.Sampler != nil:
			_, _, err = arg.Sampler.Modes()
		case arg.Buffer == nil || *arg.Buffer < 0 || *arg.Buffer >= buffers:
			return fmt.Errorf("argument %d needs bytes, a local size, a sampler, or the index of one of %d buffers", i, buffers)
		}
		if err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

type elementType struct {
	bytes   int
	compare func(got, want []byte, within compare.Tolerance) *compare.Difference
}

var elementTypes = map[string]elementType{
	"char": typeOf[int8](), "uchar": typeOf[uint8](), "short": typeOf[int16](), "ushort": typeOf[uint16](),
	"int": typeOf[int32](), "float": typeOf[float32](), "double": typeOf[float64](),
}

func typeOf[T compare.Number]() elementType {
	size := int(unsafe.Sizeof(T(0)))
	view := func(bytes []byte) []T { return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), len(bytes)/size) }
	return elementType{size, func(got, want []byte, within compare.Tolerance) *compare.Difference {
		return compare.Values(view(got), view(want), within)
	}}
}

// Compare returns nil if a result agrees with what a checked buffer expects.
func (b *LoadedBuffer) Compare(result []byte) *compare.Difference {
	return elementTypes[b.Type].compare(result, b.After, b.Tolerance)
}

// Place words where one of a checked buffer's values lies.
func (b *LoadedBuffer) Place(index int) string {
	if b.Layout == nil {
		return fmt.Sprintf("%s %d", b.Type, index)
	}
	perPixel := max(b.Layout.Format.PixelBytes()/uint64(elementTypes[b.Type].bytes), 1)
	pixel := uint64(index*elementTypes[b.Type].bytes) / b.Layout.Format.PixelBytes()
	var coordinates []string
	for _, size := range b.Image.Size {
		coordinates, pixel = append(coordinates, fmt.Sprint(pixel%size)), pixel/size
	}
	return fmt.Sprintf("%s %d of pixel (%s)", b.Type, uint64(index)%perPixel, strings.Join(coordinates, ", "))
}

package trace

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// The trace shows this much of a list, and of a string.
const (
	mostItems = 16
	MostBytes = 120
)

// Readable recovers from the fault of a bad pointer, which the call itself will refuse.
func Readable(show func() string) (text string) {
	defer func() {
		if recover() != nil {
			text = "(unreadable)"
		}
	}()
	return show()
}

// List shows the first of so many items.
func List(count int, item func(i int) string) string {
	var parts []string
	for i := range min(count, mostItems) {
		parts = append(parts, item(i))
	}
	if more := count - mostItems; more > 0 {
		parts = append(parts, fmt.Sprintf("%d more", more))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Text shows the start of a string.
func Text(text string) string {
	if len(text) > MostBytes {
		return strconv.Quote(text[:MostBytes]) + "..."
	}
	return strconv.Quote(text)
}

// IsNumeric reports whether KernelValue shows a type as numbers.
func IsNumeric(typeName string) bool { return numberForm(typeName) != nil }

// KernelValue shows a kernel's argument: as bytes unless it is a number or a vector.
func KernelValue(typeName string, data []byte) string {
	if show := numberForm(typeName); show != nil {
		return show(data)
	}
	return fmt.Sprintf("{% x}", data[:min(len(data), MostBytes)])
}

func numberForm(typeName string) func([]byte) string {
	return numberForms[strings.TrimRight(typeName, "0123456789")]
}

var numberForms = map[string]func([]byte) string{
	"char": numbers[int8], "short": numbers[int16], "int": numbers[int32], "long": numbers[int64],
	"uchar": numbers[uint8], "ushort": numbers[uint16], "uint": numbers[uint32], "ulong": numbers[uint64],
	"float": numbers[float32], "double": numbers[float64],
}

func numbers[T any](data []byte) string {
	components := make([]T, len(data)/binary.Size(*new(T)))
	_, _ = binary.Decode(data, binary.LittleEndian, components) // they fit
	if len(components) == 1 {
		return fmt.Sprint(components[0])
	}
	return List(len(components), func(i int) string { return fmt.Sprint(components[i]) })
}

package spv

import "strconv"

// The tables come from the SPIRV-Headers that are installed under $SPIRV_HEADERS, such as /usr.
//go:generate go run ./gen $SPIRV_HEADERS/include/spirv/unified1

// A name is what the specification calls a value.
type name struct {
	value uint32
	text  string
}

// nameIn returns a value's name or, if the grammar has none, its number.
func nameIn(names []name, value uint32) string {
	for _, n := range names {
		if n.value == value {
			return n.text
		}
	}
	return strconv.FormatUint(uint64(value), 10)
}

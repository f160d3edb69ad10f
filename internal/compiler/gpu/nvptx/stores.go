package nvptx

import (
	"fmt"
	"regexp"
	"strconv"
)

var (
	// storeLine has three groups: the store up to its values, the bits stored of each, and the values.
	storeLine = regexp.MustCompile(`(?m)^\t(st\.\S*[bsu](8|16|32)\s+\[.*\], )(.*);$`)
	register  = regexp.MustCompile(`%(rs|rd|r)\d+`)
	// registerBits goes by the letters with which LLVM starts a register's name.
	registerBits = map[string]int{"rs": 16, "r": 32, "rd": 64}
)

// truncateBeforeStores gives every store registers of its own width.
//
// The PTX ISA says that a store keeps the low bits of a wider register, and LLVM counts on that. But
// if the register holds the result of floating-point arithmetic, NVIDIA's assembler (12.9 and 13.0
// at least) converts the number to an integer instead. An explicit cvt means the same, is assembled
// correctly and costs no instruction. This works on the text, since instruction selection makes such
// stores of many things in the IR, such as a float in a packed struct.
func truncateBeforeStores(ptx []byte) []byte {
	return storeLine.ReplaceAllFunc(ptx, func(line []byte) []byte {
		parts := storeLine.FindSubmatch(line)
		stored, _ := strconv.Atoi(string(parts[2])) // the pattern holds only numbers
		var truncations []byte
		count := 0
		values := register.ReplaceAllFunc(parts[3], func(name []byte) []byte {
			held := registerBits[string(register.FindSubmatch(name)[1])]
			if held <= stored {
				return name
			}
			low := fmt.Sprintf("%%low%d", count)
			count++
			truncations = fmt.Appendf(truncations, ".reg .u%d %s; cvt.u%d.u%d %s, %s; ", stored, low, stored, held, low, name)
			return []byte(low)
		})
		if count == 0 {
			return line
		}
		return fmt.Appendf(nil, "\t{ %s%s%s; }", truncations, parts[1], values)
	})
}

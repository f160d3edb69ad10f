package nvptx

import (
	"regexp"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// NVPTX's address spaces.
const (
	genericSpace = 0
	globalSpace  = 1
	sharedSpace  = 3
)

// castNull matches a constant that the code generator cannot put in a variable's initial value.
var castNull = regexp.MustCompile(`^addrspacecast \(ptr( addrspace\(\d\))? null to ptr( addrspace\(\d\))?\)`)

// renumberSpaces rewrites a spir64 module's text for NVPTX, since LLVM cannot change the type of
// a value. Constant memory becomes global memory, and private and generic pointers both become
// generic ones. A cast between two spaces that are now the same becomes a bitcast.
func renumberSpaces(text string) string {
	const (
		qualifier = "addrspace("
		cast      = "addrspacecast "
		noCast    = "bitcast       "
	)
	// openCast is a cast whose target type is yet to come.
	type openCast struct {
		at, depth int
		from      byte
	}
	var open []openCast
	out := make([]byte, 0, len(text))
	depth := 0
	for i := 0; i < len(text); {
		rest, length := text[i:], 1
		switch rest[0] {
		case '"':
			length = strings.IndexByte(rest[1:], '"') + 2
		case '(':
			depth++
		case ')':
			depth--
		case 'a':
			if strings.HasPrefix(rest, qualifier) {
				out = append(append(out, qualifier...), renumbered(rest[len(qualifier)]), ')')
				i += len(qualifier) + 2
				continue
			}
			if strings.HasPrefix(rest, cast) && text[i-1] == ' ' {
				if null := castNull.FindString(rest); null != "" {
					out, i = append(out, "null"...), i+len(null)
					continue
				}
				opened := openCast{at: len(out), depth: depth, from: firstSpace(rest)}
				if rest[len(cast)] == '(' {
					opened.depth++
				}
				open = append(open, opened)
			}
		case ' ':
			if last := len(open) - 1; last >= 0 && open[last].depth == depth && strings.HasPrefix(rest, " to ") {
				if open[last].from == firstSpace(rest) {
					copy(out[open[last].at:], noCast)
				}
				open = open[:last]
			}
		}
		out = append(out, rest[:length]...)
		i += length
	}
	return string(out)
}

func renumbered(digit byte) byte {
	switch digit {
	case '2':
		return '0' + globalSpace
	case '4':
		return '0' + genericSpace
	}
	return digit
}

// firstSpace returns the new address space of the first pointer type in text.
func firstSpace(text string) byte {
	_, after, _ := strings.Cut(text, "ptr")
	if number, qualified := strings.CutPrefix(after, " addrspace("); qualified {
		return renumbered(number[0])
	}
	return '0' + genericSpace
}

// inferAddressSpaces turns generic pointers into global and shared ones where their origin shows.
//
// It hides the private variables meanwhile. LLVM would cast them to the space of thread-private
// memory, and a later pass may put the source of a variable's only copy in its place, such as a
// kernel parameter, which is not in that space. The code generator infers it once that is over.
func (c *compilation) inferAddressSpaces() error {
	var covers []llvm.Value
	for _, variable := range instructions(c.module.Functions()...) {
		if variable.Opcode() != llvm.Alloca {
			continue
		}
		c.Before(variable.Next())
		cover := c.Freeze(llvm.Poison(variable.Type()))
		variable.ReplaceWith(cover)
		cover.SetOperand(0, variable)
		covers = append(covers, cover)
	}
	err := c.machine.RunPasses(c.module, "function(infer-address-spaces)")
	for _, cover := range covers {
		replace(cover, cover.Operand(0))
	}
	return err
}

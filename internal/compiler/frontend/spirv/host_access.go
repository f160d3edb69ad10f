package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// HostAccessMetadata is attached to a variable that the module names for the host. Its operands
// are that name, and whether the host may read and may write.
const HostAccessMetadata = "host_access"

// hostAccessModes says, for each of the two decorations, whether each mode allows reading and writing.
var hostAccessModes = []struct {
	decoration spv.Decoration
	modes      [4][2]bool
}{
	{spv.DecorationHostAccessINTEL, [4][2]bool{{false, false}, {true, false}, {false, true}, {true, true}}},
	{spv.DecorationHostAccessDraftINTEL, [4][2]bool{{true, false}, {false, true}, {true, true}, {false, false}}},
}

// hostAccess returns the attachment that records the host's name for a variable, if it has one.
func (t *translator) hostAccess(id uint32) string {
	for _, row := range hostAccessModes {
		operands, ok := t.decorations[id][row.decoration]
		if !ok {
			continue
		}
		in := instruction{args: operands}
		if in.word(0) >= uint32(len(row.modes)) {
			panic(fail("%d is not a mode of host access", in.word(0)))
		}
		allows := row.modes[in.word(0)]
		name, _ := in.text(1)
		read, write := literal(boolType, truth(allows[0])), literal(boolType, truth(allows[1]))
		return "," + t.attach(HostAccessMetadata, "!"+quote(name), read.String(), write.String())
	}
	return ""
}

package spv

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// Sources returns the texts that a module embeds, by the names of their files.
func (m *Module) Sources() map[string]string {
	const debugSource, debugSourceContinued = 35, 102
	texts, isDebugSet, sources, last := map[uint32]string{}, map[uint32]bool{}, map[string]string{}, ""
	for in := range m.Instructions() {
		w := in.Operands
		isDebug := in.Op == OpExtInst && len(w) > 4 && isDebugSet[w[2]]
		switch {
		case in.Op == OpString && len(w) > 1:
			texts[w[0]] = literal(w[1:])
		case in.Op == OpExtInstImport && len(w) > 1:
			isDebugSet[w[0]] = strings.Contains(literal(w[1:]), "DebugInfo")
		case in.Op == OpSource && len(w) > 3:
			last = texts[w[2]]
			sources[last] = literal(w[3:])
		case in.Op == OpSourceContinued:
			sources[last] += literal(w)
		// The Khronos translator puts a checksum in place of the text.
		case isDebug && w[3] == debugSource && len(w) > 5 && !strings.HasPrefix(texts[w[5]], "//__CSK_"):
			last = texts[w[4]]
			sources[last] = texts[w[5]]
		case isDebug && w[3] == debugSourceContinued:
			sources[last] += texts[w[4]]
		}
	}
	return sources
}

func literal(words []uint32) string {
	encoded, _ := binary.Append(nil, binary.LittleEndian, words) // Words have a fixed size.
	text, _, _ := bytes.Cut(encoded, []byte{0})
	return string(text)
}

package nvptx

import "regexp"

var packedAddition = regexp.MustCompile(`(?m)^\tadd\.[su]16x2\s+(\S+), (\S+), (\S+);$`)

// splitPackedAdditions adds a register's two shorts one by one.
//
// If only one half of a packed sum is used, as in a short3, NVIDIA's assembler (12.9 and 13.0 at least) adds
// zero in place of a constant. This works on the text, since instruction selection makes such sums too.
func splitPackedAdditions(ptx []byte) []byte {
	return packedAddition.ReplaceAll(ptx, []byte("\t{ .reg .b16 %x0, %x1, %y0, %y1; mov.b32 {%x0, %x1}, $2; mov.b32 {%y0, %y1}, $3; "+
		"add.s16 %x0, %x0, %y0; add.s16 %x1, %x1, %y1; mov.b32 $1, {%x0, %x1}; }"))
}

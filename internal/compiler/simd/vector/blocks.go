package vector

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// A wide register is several blocks, and shuffles within those cost far less than shuffles across
// them. So a transposition moves whole blocks between memory and registers, and then transposes the
// square of elements that stands at each place in two or four registers.

const blockBytes = 16

func (b *Builder) transposesBlocks(size, factor int) bool {
	return b.Target.VectorBytes > blockBytes && (size == 4 || size == 8) && factor*size%blockBytes == 0 && b.Lanes*size > blockBytes
}

// blockRows returns n vectors of blocks of n elements. The block of lane i, which starts at an element
// of its own, stands in vector i % n.
func (b *Builder) blockRows(all llvm.Value, first, n int) []llvm.Value {
	factor, rows := all.Type().Len()/b.Lanes, make([]llvm.Value, n)
	for i := range rows {
		var blocks []llvm.Value
		for lane := i; lane < b.Lanes; lane += n {
			blocks = append(blocks, b.Slice(all, lane*factor+first, n))
		}
		rows[i] = b.Concat(blocks)
	}
	return rows
}

// transposeBlocks takes rows to columns, and columns back to rows.
func (b *Builder) transposeBlocks(rows []llvm.Value) []llvm.Value {
	n := len(rows)
	// unpack takes runs of some length in turn from the lower or upper half of the blocks of two vectors.
	unpack := func(x, y llvm.Value, run, half int) llvm.Value {
		return b.Pick(x, y, b.Lanes, func(i int) int { return i/run%2*b.Lanes + i/n*n + half*n/2 + i%n/(2*run)*run + i%run })
	}
	if n == 2 {
		return []llvm.Value{unpack(rows[0], rows[1], 1, 0), unpack(rows[0], rows[1], 1, 1)}
	}
	var columns []llvm.Value
	for half := range 2 {
		x, y := unpack(rows[0], rows[1], 1, half), unpack(rows[2], rows[3], 1, half)
		columns = append(columns, unpack(x, y, 2, 0), unpack(x, y, 2, 1))
	}
	return columns
}

func (b *Builder) zipBlocks(columns []llvm.Value, n int) llvm.Value {
	var rows, blocks []llvm.Value
	for first := 0; first < len(columns); first += n {
		rows = append(rows, b.transposeBlocks(columns[first:first+n])...)
	}
	for lane := range b.Lanes {
		for first := 0; first < len(columns); first += n {
			blocks = append(blocks, b.Slice(rows[first+lane%n], lane/n*n, n))
		}
	}
	return b.Slice(b.Concat(blocks), 0, len(columns)*b.Lanes)
}

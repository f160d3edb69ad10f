package frame

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/privatise"
)

// lineWords is the number of a private copy's words in a cache line.
const lineWords = 16

// PrivateCopy is local memory in which a thread collects its updates of a buffer argument, for all the
// work-groups of one call.
type PrivateCopy struct {
	Arg uint32
	// Offset counts from local_base. It and Bytes are whole cache lines.
	Offset, Bytes uint64
	Identity      uint32
	Merge         llvm.AtomicOp
}

// eachLine visits all private copies, with the offset of each line in its copy and its address.
func (f *Frame) eachLine(visit func(t PrivateCopy, offset, line llvm.Value)) {
	for _, t := range f.Job.PrivateCopies {
		start := f.Offset(f.Query("local_base"), f.Word(int64(t.Offset)))
		f.For(f.Word(0), f.Word(int64(t.Bytes)), lineWords*privatise.WordBytes, func(offset llvm.Value) {
			visit(t, offset, f.Offset(start, offset))
		})
	}
}

func (f *Frame) identity(t PrivateCopy) llvm.Value { return llvm.ConstInt(f.I32, uint64(t.Identity)) }

func (f *Frame) clearPrivateCopies() {
	f.eachLine(func(t PrivateCopy, _, line llvm.Value) { f.Store(f.Splat(f.identity(t), lineWords), line) })
}

// mergePrivateCopies touches only the words that an update has reached, which the buffer is sure to have.
func (f *Frame) mergePrivateCopies() {
	f.eachLine(func(t PrivateCopy, offset, line llvm.Value) {
		untouched := f.Splat(f.identity(t), lineWords)
		changed := f.ICmp(llvm.NE, f.Load(untouched.Type(), line), untouched)
		f.If(f.Intrinsic("llvm.vector.reduce.or", changed), func() {
			f.For(f.Word(0), f.Word(lineWords*privatise.WordBytes), privatise.WordBytes, func(within llvm.Value) {
				collected := f.Load(f.I32, f.Offset(line, within))
				f.If(f.ICmp(llvm.NE, collected, f.identity(t)), func() {
					f.AtomicRMW(t.Merge, f.Offset(f.Args[t.Arg], f.Add(offset, within)), collected, llvm.Monotonic)
				})
			})
		})
	})
}

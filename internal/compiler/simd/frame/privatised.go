package frame

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const lineBytes = 64

// PrivateCopy is local memory in which a thread collects its updates of a buffer argument, for all the
// work-groups that it runs in a row.
type PrivateCopy struct {
	Arg uint32
	// Offset counts from local_base. It and Bytes are whole cache lines.
	Offset, Bytes uint64
	// Identity is an entry that has collected nothing.
	Identity llvm.Value
	Merge    llvm.AtomicOp
}

func (t PrivateCopy) wordBytes() int { return t.Identity.Type().Bits() / 8 }

// withPrivateCopies clears the copies before some work-groups and merges them afterwards, unless the
// caller has them last over several calls.
func (f *Frame) withPrivateCopies(runGroups func()) {
	if len(f.Job.PrivateCopies) == 0 {
		runGroups()
		return
	}
	at := f.Offset(f.scratch, f.Word(abi.CopiesStateOffset))
	state := f.Load(f.I64, at)
	lacks := func(bit int64) llvm.Value { return f.ICmp(llvm.EQ, f.Binary(llvm.And, state, f.Word(bit)), f.Word(0)) }
	f.If(lacks(abi.CopiesFilled), f.clearPrivateCopies)
	runGroups()
	f.Store(f.Binary(llvm.Or, state, f.Word(abi.CopiesFilled)), at)
	f.If(lacks(abi.CopiesKept), f.mergePrivateCopies)
}

// eachLine visits all private copies, with the offset of each line in its copy, its address, and a line of identities.
func (f *Frame) eachLine(visit func(t PrivateCopy, offset, line, untouched llvm.Value)) {
	for _, t := range f.Job.PrivateCopies {
		start := f.Offset(f.Query("local_base"), f.Word(int64(t.Offset)))
		f.For(f.Word(0), f.Word(int64(t.Bytes)), lineBytes, func(offset llvm.Value) {
			visit(t, offset, f.Offset(start, offset), f.Splat(t.Identity, lineBytes/t.wordBytes()))
		})
	}
}

func (f *Frame) clearPrivateCopies() {
	f.eachLine(func(_ PrivateCopy, _, line, untouched llvm.Value) { f.Store(untouched, line) })
}

// mergePrivateCopies touches only the words that an update has reached, which the buffer is sure to have.
func (f *Frame) mergePrivateCopies() {
	f.eachLine(func(t PrivateCopy, offset, line, untouched llvm.Value) {
		changed := f.ICmp(llvm.NE, f.Load(untouched.Type(), line), untouched)
		f.If(f.Intrinsic("llvm.vector.reduce.or", changed), func() {
			f.For(f.Word(0), f.Word(lineBytes), t.wordBytes(), func(within llvm.Value) {
				collected := f.Load(t.Identity.Type(), f.Offset(line, within))
				f.If(f.ICmp(llvm.NE, collected, t.Identity), func() {
					f.AtomicRMW(t.Merge, f.Offset(f.Args[t.Arg], f.Add(offset, within)), collected, llvm.Monotonic)
				})
			})
		})
	})
}

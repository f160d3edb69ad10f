package frame

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// A work-item that runs in steps keeps two words in its record: its State, and the point at which
// its next step starts, which is 0 for the first.
const (
	ResumeOffset   = 8
	StepStateBytes = 16
)

// EntryWithSteps defines abi.CPUEntry, which has each work-item take steps until it has finished. A
// step that leaves the state alone is the last. The caller closes the frame.
func (j *Job) EntryWithSteps(stateOffset, recordBytes uint64, step func(f *Frame, id [3]llvm.Value, record llvm.Value)) *Frame {
	return j.Entry(func(f *Frame) {
		stateOf := func(record llvm.Value) llvm.Value { return f.Offset(record, f.Word(int64(stateOffset))) }
		eachItem := func(body func(id [3]llvm.Value, record llvm.Value)) {
			f.For(f.Word(0), f.Size[2], 1, func(z llvm.Value) {
				f.For(f.Word(0), f.Size[1], 1, func(y llvm.Value) {
					f.For(f.Word(0), f.Size[0], 1, func(x llvm.Value) {
						index := f.Add(f.Mul(f.Add(f.Mul(z, f.Size[1]), y), f.Size[0]), x)
						body([3]llvm.Value{x, y, z}, f.Offset(f.Spare, f.Mul(index, f.Word(int64(recordBytes)))))
					})
				})
			})
		}
		eachItem(func(_ [3]llvm.Value, record llvm.Value) {
			f.Store(f.Word(int64(AtBarrier)), stateOf(record))
			f.Store(f.Word(0), f.Offset(stateOf(record), f.Word(ResumeOffset)))
		})
		states := f.Variable(f.I64)
		f.Store(f.Word(0), states)
		f.Repeat(func() llvm.Value {
			wake := f.nextToWake(states)
			eachItem(func(id [3]llvm.Value, record llvm.Value) {
				f.If(f.ICmp(llvm.EQ, f.Load(f.I64, stateOf(record)), wake), func() {
					f.Store(f.Word(int64(finished)), stateOf(record))
					step(f, id, record)
				})
				f.Store(f.Binary(llvm.Or, f.Get(states), f.Load(f.I64, stateOf(record))), states)
			})
			return f.ICmp(llvm.NE, f.Get(states), f.Word(0))
		})
	})
}

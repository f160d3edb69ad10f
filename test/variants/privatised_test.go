package variants

import (
	"encoding/binary"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// A thread's copy lasts over all its chunks of a launch, and must reach the buffer once.
func TestLargePrivateCopiesLoseNoUpdate(t *testing.T) {
	settings := []string{"HEDDLE_CPU_THREADS=5", "HEDDLE_CPU_SPECIALISE=eager", "HEDDLE_SCHEDULE=large-privatisation"}
	cltest.InProcess(t, settings, func(t *testing.T) {
		const words, items, rounds, term = 20000, 1 << 19, 6, 0x1_ffff_ffff
		e := cltest.New(t)
		k := e.Kernel(`kernel void spread(global char *grid, int skip) {
			atom_add((global ulong *)(grid + skip) + get_global_id(0) * 7919 % 20000, 0x1ffffffffUL);
		}`, "", "spread")
		want := make([]uint64, words)
		for i := range uint64(items) {
			want[i*7919%words] += rounds * term
		}
		// The second pointer starts in the middle of a word.
		for _, skip := range []uintptr{0, 4} {
			bytes := make([]byte, 8+8*words)
			shared := cltest.Raw("clSVMAlloc", e.Context, 0, len(bytes), 0)
			cltest.Must(t, "clEnqueueSVMMemcpy", e.Queue, true, shared, bytes, len(bytes), 0, nil, nil)
			cltest.Must(t, "clSetKernelArgSVMPointer", k, 0, shared+8-skip)
			cltest.Must(t, "clSetKernelArg", k, 1, 4, []int32{int32(skip)})
			for range rounds {
				e.Run(k, []uint64{items}, nil)
			}
			cltest.Must(t, "clEnqueueSVMMemcpy", e.Queue, true, bytes, shared, len(bytes), 0, nil, nil)
			cltest.Raw("clSVMFree", e.Context, shared)
			for i, sum := range want {
				if got := binary.LittleEndian.Uint64(bytes[8+8*i:]); got != sum {
					t.Fatalf("with %d bytes skipped, word %d is %#x, want %#x", skip, i, got, sum)
				}
			}
		}
	})
}

package vectoriser_test

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func atEveryWidth(t *testing.T, body func(t *testing.T)) {
	for _, width := range []string{"auto", "avx2", "sse4"} {
		t.Run(width, func(t *testing.T) { cltest.InProcess(t, []string{"HEDDLE_CPU_WIDTH=" + width}, body) })
	}
}

// The input is one page between two that fault, and idle lanes point into both.
func TestIdleLanesStayOffOtherPages(t *testing.T) {
	const page, margin = 4096, 21
	atEveryWidth(t, func(t *testing.T) {
		memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			t.Fatal(err)
		}
		data := memory[page : 2*page]
		if err := unix.Mprotect(data, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			t.Fatal(err)
		}
		for i := range data {
			data[i] = byte(7 * i)
		}
		e := cltest.New(t)
		address := uintptr(unsafe.Pointer(&data[0]))
		in := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateBuffer", e.Context, cl.MemUseHostPtr, page, address))
		for name, size := range map[string]int{"uchar": 1, "ushort": 2, "uint": 4} {
			for _, stride := range []int{1, -1, 3} {
				count := page / size
				source := fmt.Sprintf(`kernel void k(global const %s *in, global uchar *out) {
					int i = get_global_id(0), at = %d + %d * (i - %d);
					if (at >= 0 && at < %d) out[i] = in[at];
				}`, name, max(-stride, 0)*(count-1), stride, margin, count)
				want := make([]byte, count+2*margin)
				for i := range want {
					if at := max(-stride, 0)*(count-1) + stride*(i-margin); at >= 0 && at < count {
						want[i] = data[at*size]
					}
				}
				out := cltest.Zeros[byte](e, len(want))
				e.Run(e.Kernel(source, "", "k"), []uint64{uint64(len(want))}, nil, in, out)
				if !slices.Equal(cltest.Read[byte](e, out), want) {
					t.Errorf("%s with stride %d gave wrong values", name, stride)
				}
			}
		}
	})
}

// Arguments that do not overlap must still show each work-item what others wrote before a barrier.
func TestBarriersOrderDisjointBuffers(t *testing.T) {
	const size, rounds = 64, 5
	atEveryWidth(t, func(t *testing.T) {
		e := cltest.New(t)
		k := e.Kernel(`kernel void k(global int *restrict ring, global int *restrict sums, int rounds) {
			int i = get_local_id(0);
			for (int round = 0; round < rounds; round++) {
				ring[i] += i;
				barrier(CLK_GLOBAL_MEM_FENCE);
				sums[i] += ring[(i + 1) % 64];
				barrier(CLK_GLOBAL_MEM_FENCE);
			}
		}`, "", "k")
		sums := cltest.Zeros[int32](e, size)
		e.Run(k, []uint64{size}, []uint64{size}, cltest.Zeros[int32](e, size), sums, int32(rounds))
		for i, got := range cltest.Read[int32](e, sums) {
			if want := int32((i + 1) % size * rounds * (rounds + 1) / 2); got != want {
				t.Fatalf("sums[%d] = %d, want %d", i, got, want)
			}
		}
	})
}

// Many work-items share one update of a counter, and each must still get a number of its own.
func TestCombinedAtomicsGiveDistinctTickets(t *testing.T) {
	const width, height = 1000, 6
	atEveryWidth(t, func(t *testing.T) {
		e := cltest.New(t)
		k := e.Kernel(`kernel void k(global int *next, global int *taken, global int *rows) {
			int x = get_global_id(0), y = get_global_id(1);
			if (x % 3 == 0) return;
			taken[atomic_inc(next)]++;
			rows[y * 1000 - atomic_dec(&next[1 + y])]++;
		}`, "", "k")
		taken, rows := cltest.Zeros[int32](e, width*height), cltest.Zeros[int32](e, width*height)
		e.Run(k, []uint64{width, height}, nil, cltest.Zeros[int32](e, 1+height), taken, rows)
		const inRow = width * 2 / 3
		byRow := cltest.Read[int32](e, rows)
		for i, got := range cltest.Read[int32](e, taken) {
			if (got == 1) != (i < inRow*height) || (byRow[i] == 1) != (i%width < inRow) {
				t.Fatalf("ticket %d was drawn %d times, and %d times in its row", i, got, byRow[i])
			}
		}
	})
}

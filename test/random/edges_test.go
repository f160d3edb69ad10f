package random_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func atEveryWidth(t *testing.T, body func(t *testing.T)) {
	for _, width := range cltest.ForThisMachine("auto", "avx2", "sse4", "neon") {
		t.Run(width, func(t *testing.T) {
			cltest.InProcess(t, strings.Fields("HEDDLE_SCHEDULE=more-prefetch HEDDLE_CPU_WIDTH="+width+tinyCache), body)
		})
	}
}

const page = 4096

// guardedPage returns a buffer of one page between two that fault, and its contents.
func guardedPage(e *cltest.Env) (cltest.Handle, []byte) {
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		e.T.Fatal(err)
	}
	data := memory[page : 2*page]
	if err := unix.Mprotect(data, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		e.T.Fatal(err)
	}
	for i := range data {
		data[i] = byte(7*i + i>>8)
	}
	address := uintptr(unsafe.Pointer(&data[0]))
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateBuffer", e.Context, cl.MemUseHostPtr, page, address)), data
}

// Bytes are gathered as words, butterflies and close elements as vectors, and indices are read ahead, up to both ends of the page.
func TestWiderLoadsStayOffOtherPages(t *testing.T) {
	atEveryWidth(t, func(t *testing.T) {
		e := cltest.New(t)
		in, data := guardedPage(e)
		for load, want := range map[string]func(i int) byte{
			"in[i * 1237 % 4096]":                               func(i int) byte { return data[i*1237%page] },
			"in[i * 1237 % 4095] ^ in[i * 1237 % 4095 + 1]":     func(i int) byte { return data[i*1237%4095] ^ data[i*1237%4095+1] },
			"((global const ushort *)in)[i * 1237 % 2048] >> 8": func(i int) byte { return data[i*1237%2048*2+1] },
			"in[i * 3 / 4 + 1024]":                              func(i int) byte { return data[i*3/4+1024] },
			"in[i * i / 4096]":                                  func(i int) byte { return data[i*i/4096] },
			"((global const uint *)in)[i * i / 16384]":          func(i int) byte { return data[i*i/16384*4] },
			"in[16 * in[i]]":                                    func(i int) byte { return data[16*int(data[i])] },
			"in[i ^ 5]":                                         func(i int) byte { return data[i^5] },
			"in[i ^ in[1]]":                                     func(i int) byte { return data[i^int(data[1])] },
			"in[3072 + (i >> 2)]":                               func(i int) byte { return data[3072+i>>2] },
			"(i ^ 6) < 3 ? 0 : in[(i ^ 6) - 3]":                 func(i int) byte { return append([]byte{0, 0, 0}, data...)[i^6] },
			"(i ^ 6) > 4092 ? 0 : in[(i ^ 6) + 3]":              func(i int) byte { return append(slices.Clone(data[3:]), 0, 0, 0)[i^6] },
		} {
			out := cltest.Zeros[byte](e, page)
			source := "kernel void k(global const uchar *in, global uchar *out) { int i = get_global_id(0); out[i] = " + load + "; }"
			e.Run(e.Kernel(source, "", "k"), []uint64{page}, nil, in, out)
			for i, got := range cltest.Read[byte](e, out) {
				if got != want(i) {
					t.Fatalf("%s is %d for %d, want %d", load, got, i, want(i))
				}
			}
		}
	})
}

// Idle lanes point into both of the pages that fault.
func TestIdleLanesStayOffOtherPages(t *testing.T) {
	const margin = 21
	atEveryWidth(t, func(t *testing.T) {
		e := cltest.New(t)
		in, data := guardedPage(e)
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

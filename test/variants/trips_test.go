package variants

import (
	"fmt"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// smallArray rewrites a private array in each round, and reads it in a loop that is worth vectors.
const smallArray = `kernel void k(global uint *out, int rounds) {
	%[1]s a[%[2]d];
	uint sum = get_group_id(0);
	for (int r = 0; r < rounds; r++) {
		for (int i = 0; i < %[2]d; i++) a[i] = 7 * r + i;
		_Pragma("nounroll") for (int j = 0; j < %[3]d; j++) {
			uint x = %[4]d * j < %[2]d ? a[%[4]d * j] : 0;
			_Pragma("unroll") for (int i = 0; i < 12; i++) x = (x ^ x >> 7) * 5 + i;
			sum += x;
		}
	}
	out[get_group_id(0)] = sum;
}`

func TestTripsReadArraysNarrowerThanAVector(t *testing.T) {
	const rounds = 3
	for _, width := range cltest.ForThisMachine("avx512", "avx2", "sse4", "neon") {
		t.Run(width, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_SPECIALISE=eager", "HEDDLE_CPU_WIDTH=" + width}, func(t *testing.T) {
				e := cltest.New(t)
				for _, c := range []struct {
					element               string
					length, trips, stride uint32
				}{{"uchar", 16, 4, 5}, {"uint", 15, 8, 2}, {"uint", 31, 16, 2}, {"ulong", 2, 16, 1}, {"ushort", 3, 16, 2}} {
					var want uint32
					for trip := range rounds * c.trips {
						var x uint32
						if i := trip % c.trips * c.stride; i < c.length {
							x = 7*(trip/c.trips) + i
						}
						for i := range uint32(12) {
							x = (x^x>>7)*5 + i
						}
						want += x
					}
					out := cltest.Zeros[uint32](e, 2)
					e.Run(e.Kernel(fmt.Sprintf(smallArray, c.element, c.length, c.trips, c.stride), "", "k"), []uint64{2}, []uint64{1}, out, int32(rounds))
					if got := cltest.Read[uint32](e, out); !slices.Equal(got, []uint32{want, want + 1}) {
						t.Errorf("%+v: got %v, want %d and the next", c, got, want)
					}
				}
			})
		})
	}
}

// lastRow keeps what the inner loop made of the last row, if there is one.
const lastRow = `kernel void k(global const uint *in, global uint *out, int rows, int columns) {
	uint last = 7;
	for (int r = 0; r < rows; r++) {
		uint sum = 0;
		int j = 0;
		do sum = sum * 3 + in[j * rows + r]; while (++j < columns);
		out[1 + r] = last = sum;
	}
	out[get_group_id(0)] = last;
}`

func TestTripsLeaveAnInnerLoopsLastValue(t *testing.T) {
	const rows, columns = 64, 19 // No trip is left for the scalar loop.
	cltest.InProcess(t, []string{"HEDDLE_CPU_SPECIALISE=off"}, func(t *testing.T) {
		e := cltest.New(t)
		in, want := make([]uint32, rows*columns), make([]uint32, 1+rows)
		for i := range in {
			in[i] = uint32(i * i)
			want[1+i%rows] = want[1+i%rows]*3 + in[i]
		}
		want[0] = want[rows]
		out := cltest.Zeros[uint32](e, len(want))
		e.Run(e.Kernel(lastRow, "", "k"), []uint64{1}, []uint64{1}, cltest.Buffer(e, in), out, int32(rows), int32(columns))
		if got := cltest.Read[uint32](e, out); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// repairs mends the next trip's index when it finds a new maximum. Until then that index leads nowhere.
const repairs = `kernel void k(global const uint *in, global ulong *index, global uint *out, int n) {
	uint best = 0, place = get_group_id(0);
	for (int i = 0; i < n; i++) {
		uint x = in[index[i]], noise = x;
		_Pragma("unroll") for (int j = 0; j < 12; j++) noise = (noise ^ noise >> 7) * 5 + j;
		if (x + (noise == 1) > best) {
			best = x;
			place = i;
			index[i + 1] = 0;
		}
	}
	out[0] = best;
	out[1] = place;
}`

func TestTripsFollowNoIndexThatASkippedStoreChanges(t *testing.T) {
	const n, peak = 64, 21
	cltest.InProcess(t, []string{"HEDDLE_CPU_SPECIALISE=off"}, func(t *testing.T) {
		e := cltest.New(t)
		index, out := make([]uint64, n+1), cltest.Zeros[uint32](e, 2)
		index[peak], index[peak+1] = 1, 0x1000_5000_0000
		e.Run(e.Kernel(repairs, "", "k"), []uint64{1}, []uint64{1}, cltest.Buffer(e, []uint32{0, 9}), cltest.Buffer(e, index), out, int32(n))
		if got, want := cltest.Read[uint32](e, out), []uint32{9, peak}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

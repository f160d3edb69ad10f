package pipes_test

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Each kernel moves one packet for each work-item; a packet that is not moved shows as -1.
const source = `
typedef struct { int value; char filler[9]; } packet;
#define I get_global_id(0)
kernel void put(write_only pipe packet p, global int *a) {
	packet v = {a[I]};
	if (write_pipe(p, &v) < 0) a[I] = -1;
}
kernel void get(read_only pipe packet p, global int *a) {
	packet v;
	a[I] = read_pipe(p, &v) < 0 ? -1 : v.value;
}
#define RESERVED(name, group, count, index)                               \
	kernel void put_##name(write_only pipe packet p, global int *a) { \
		packet v = {a[I]};                                        \
		reserve_id_t id = group##reserve_write_pipe(p, count);    \
		if (!is_valid_reserve_id(id)) { a[I] = -1; return; }      \
		write_pipe(p, id, index, &v);                             \
		group##commit_write_pipe(p, id);                          \
	}                                                                 \
	kernel void get_##name(read_only pipe packet p, global int *a) {  \
		packet v;                                                 \
		reserve_id_t id = group##reserve_read_pipe(p, count);     \
		if (!is_valid_reserve_id(id)) { a[I] = -1; return; }      \
		read_pipe(p, id, index, &v);                              \
		group##commit_read_pipe(p, id);                           \
		a[I] = v.value;                                           \
	}
RESERVED(item, , 1, 0)
RESERVED(sub_group, sub_group_, get_sub_group_size(), get_sub_group_local_id())
RESERVED(work_group, work_group_, get_local_size(0), get_local_id(0))
kernel void query(read_only pipe packet p, global int *a) {
	packet v;
	reserve_id_t none = CLK_NULL_RESERVE_ID;
	a[0] = get_pipe_num_packets(p);
	a[1] = get_pipe_max_packets(p);
	a[2] = is_valid_reserve_id(none) + is_valid_reserve_id(reserve_read_pipe(p, a[0] + 1));
	a[3] = read_pipe(p, none, 0, &v) < 0;
}
`

const packetBytes = 16

type fixture struct {
	*cltest.Env
	program cltest.Handle
}

func newFixture(t *testing.T) fixture {
	e := cltest.New(t)
	return fixture{e, e.Build(source, "-cl-std=CL3.0")}
}

func newPipe(e *cltest.Env, bytes, packets int) cltest.Handle {
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreatePipe", e.Context, 0, bytes, packets, nil))
}

// run returns what the kernel leaves of the values.
func (f fixture) run(name string, pipe cltest.Handle, values []int32, group uint64) []int32 {
	buffer := cltest.Buffer(f.Env, values)
	f.Run(f.KernelOf(f.program, name), []uint64{uint64(len(values))}, []uint64{group}, pipe, buffer)
	return cltest.Read[int32](f.Env, buffer)
}

func (f fixture) query(pipe cltest.Handle) []int32 {
	buffer := cltest.Zeros[int32](f.Env, 4)
	f.Run(f.KernelOf(f.program, "query"), []uint64{1}, nil, pipe, buffer)
	return cltest.Read[int32](f.Env, buffer)
}

func counting(from, n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(from + i)
	}
	return values
}

func moved(values []int32) []int32 {
	return slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v int32) bool { return v == -1 })
}

func TestPacketsSurviveWrappingAround(t *testing.T) {
	f := newFixture(t)
	for _, form := range []string{"", "_item", "_sub_group", "_work_group"} {
		pipe := newPipe(f.Env, packetBytes, 1003)
		for round := range 3 {
			sent := counting(1000*round, 20*37)
			f.run("put"+form, pipe, sent, 37)
			if got := f.run("get"+form, pipe, make([]int32, len(sent)), 37); !slices.Equal(moved(got), sent) {
				t.Fatalf("put%s and get%[1]s, round %d: got %v", form, round, got)
			}
		}
	}
}

func TestReservationsKeepTheirOrder(t *testing.T) {
	f := newFixture(t)
	pipe := newPipe(f.Env, packetBytes, 100)
	f.run("put_work_group", pipe, counting(0, 50), 50)
	f.run("put_work_group", pipe, counting(50, 50), 50)
	if got := f.run("get_work_group", pipe, make([]int32, 100), 100); !slices.Equal(got, counting(0, 100)) {
		t.Errorf("got %v", got)
	}
}

func TestFullAndEmptyPipesRefuse(t *testing.T) {
	f := newFixture(t)
	pipe := newPipe(f.Env, packetBytes, 100)
	accepted := moved(f.run("put", pipe, counting(0, 4096), 64))
	if got, want := f.query(pipe), []int32{100, 100, 0, 1}; len(accepted) != 100 || !slices.Equal(got, want) {
		t.Errorf("the pipe took %d packets and says %v, want %v", len(accepted), got, want)
	}
	if got := moved(f.run("get", pipe, make([]int32, 4096), 64)); !slices.Equal(got, accepted) {
		t.Errorf("read %v, wrote %v", got, accepted)
	}
	if got, want := f.query(pipe), []int32{0, 100, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the empty pipe says %v, want %v", got, want)
	}
}

func TestPacketLargerThanThePipesIsRefused(t *testing.T) {
	f := newFixture(t)
	if got := moved(f.run("put", newPipe(f.Env, packetBytes-1, 8), counting(0, 8), 8)); len(got) != 0 {
		t.Errorf("the pipe took %v", got)
	}
}

func TestPipeQueries(t *testing.T) {
	e := cltest.New(t)
	pipe := newPipe(e, 12, 34)
	got := []uint32{
		cltest.Info[uint32](t, "clGetPipeInfo", pipe, cl.PipePacketSize),
		cltest.Info[uint32](t, "clGetPipeInfo", pipe, cl.PipeMaxPackets),
		cltest.Info[uint32](t, "clGetMemObjectInfo", pipe, cl.MemType),
	}
	if want := []uint32{12, 34, uint32(cl.MemObjectPipe)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if code := cltest.Call("clGetPipeInfo", cltest.Zeros[byte](e, 1), cl.PipePacketSize, 0, nil, nil); code != cl.InvalidMemObject {
		t.Errorf("clGetPipeInfo of a buffer: %v", code)
	}
}

func TestBadPipesAreRefused(t *testing.T) {
	e := cltest.New(t)
	for _, c := range []struct {
		flags          cl.MemBits
		bytes, packets uint32
		properties     []uint64
		want           cl.Code
	}{
		{cl.MemReadOnly, 4, 4, nil, cl.InvalidValue},
		{0, 4, 4, []uint64{1, 1, 0}, cl.InvalidValue},
		{0, 0, 4, nil, cl.InvalidPipeSize},
		{0, 4, 0, nil, cl.InvalidPipeSize},
		{0, 1<<20 + 1, 1, nil, cl.InvalidPipeSize},
		{0, 1 << 20, 1<<32 - 1, nil, cl.MemObjectAllocationFailure},
	} {
		if _, code := cltest.Create("clCreatePipe", e.Context, c.flags, c.bytes, c.packets, c.properties); code != c.want {
			t.Errorf("%+v: got %v", c, code)
		}
	}
}

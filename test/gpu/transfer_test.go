package gpu

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestTransfersOfEverySize(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		for _, size := range []int{1, 4097, 64<<10 + 1, 1<<20 + 3, 37<<20 + 5} {
			data, got := noise(size), make([]uint8, size)
			first, second := cltest.Zeros[uint8](e, size+9), cltest.Zeros[uint8](e, size+9)
			cltest.Must(e.T, "clEnqueueWriteBuffer", e.Queue, first, false, 3, size, data, 0, nil, nil)
			cltest.Must(e.T, "clEnqueueCopyBuffer", e.Queue, first, second, 3, 7, size, 0, nil, nil)
			cltest.Must(e.T, "clEnqueueReadBuffer", e.Queue, second, false, 7, size, got, 0, nil, nil)
			cltest.Must(e.T, "clFinish", e.Queue)
			same(e.T, "what came back", got, data)
			same(e.T, "the whole buffer", cltest.Read[uint8](e, second), append(append(make([]uint8, 7), data...), 0, 0))
		}
	})
}

func TestBoxes(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		for _, box := range [][]int{{5, 3, 2}, {1, 700, 3}, {1000, 1, 90}, {3001, 400, 5}} {
			row, slice := box[0]+3, (box[0]+3)*(box[1]+2)
			data, want := noise(box[0]*box[1]*box[2]), make([]uint8, slice*(box[2]+1))
			for i, value := range data {
				want[1+i%box[0]+(2+i/box[0]%box[1])*row+(1+i/box[0]/box[1])*slice] = value
			}
			buffer, got := cltest.Zeros[uint8](e, len(want)), make([]uint8, len(data))
			origin, zero := []int{1, 2, 1}, []int{0, 0, 0}
			cltest.Must(e.T, "clEnqueueWriteBufferRect", e.Queue, buffer, true, origin, zero, box, row, slice, 0, 0, data, 0, nil, nil)
			cltest.Must(e.T, "clEnqueueReadBufferRect", e.Queue, buffer, true, origin, zero, box, row, slice, 0, 0, got, 0, nil, nil)
			same(e.T, fmt.Sprint("the buffer around ", box), cltest.Read[uint8](e, buffer), want)
			same(e.T, fmt.Sprint("the box ", box), got, data)
		}
	})
}

func TestFills(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		for size := 1; size <= 128; size *= 2 {
			for _, count := range []int{1, 9001} {
				pattern, buffer := noise(size + 1)[1:], cltest.Zeros[uint8](e, size*(count+2))
				cltest.Must(e.T, "clEnqueueFillBuffer", e.Queue, buffer, pattern, size, size, size*count, 0, nil, nil)
				want := append(append(make([]uint8, size), bytes.Repeat(pattern, count)...), make([]uint8, size)...)
				same(e.T, fmt.Sprint("a pattern of ", size), cltest.Read[uint8](e, buffer), want)
			}
		}
	})
}

func TestMapping(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		data := noise(3 << 20)
		buffer := cltest.Buffer(e, data)
		address := cltest.MustCreate(e.T, "clEnqueueMapBuffer", e.Queue, buffer, true, cl.MapRead|cl.MapWrite, 100, 2<<20, 0, nil, nil)
		mapped := cltest.View[uint8](address, 2<<20)
		same(e.T, "the mapping", mapped, data[100:][:2<<20])
		mapped[5], data[105] = 77, 77
		cltest.Must(e.T, "clEnqueueUnmapMemObject", e.Queue, buffer, address, 0, nil, nil)
		same(e.T, "the buffer", cltest.Read[uint8](e, buffer), data)
	})
}

func TestQueuesFollowEachOthersEvents(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		data, queues := noise(1<<20), []cltest.Handle{e.Queue, e.NewQueue(cl.QueueProfilingEnable), e.NewQueue(0)}
		gate := e.Own("clReleaseEvent", cltest.MustCreate(e.T, "clCreateUserEvent", e.Context))
		from, last := cltest.Zeros[uint8](e, len(data)), cltest.Handle(0)
		cltest.Must(e.T, "clEnqueueWriteBuffer", e.Queue, from, false, 0, len(data), data, 1, &gate, &last)
		for i := range 30 {
			to, before := cltest.Zeros[uint8](e, len(data)), e.Own("clReleaseEvent", last)
			cltest.Must(e.T, "clEnqueueCopyBuffer", queues[(i+1)%3], from, to, 0, 0, len(data), 1, &before, &last)
			from = to
		}
		e.Own("clReleaseEvent", last)
		cltest.Must(e.T, "clSetUserEventStatus", gate, 0)
		same(e.T, "the last copy", cltest.Read[uint8](e, from), data)
	})
}

func TestBuffersMoveOnlyWhenStale(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		const size = 1 << 20
		envs := together(e.T, devices(e.T, cl.DeviceTypeCPU)[0], e.Device)
		cpu, gpu := envs[0], envs[1]
		buffer, scratch := cltest.Buffer(cpu, noise(size)), cltest.Zeros[uint8](cpu, 4)
		cltest.Must(e.T, "clEnqueueMigrateMemObjects", gpu.Queue, 1, &scratch, 0, 0, nil, nil)
		cltest.Must(e.T, "clFinish", gpu.Queue)
		readOnGPU := func() { cltest.Must(e.T, "clEnqueueCopyBuffer", gpu.Queue, buffer, scratch, 0, 0, 4, 0, nil, nil) }
		migrate := func() { cltest.Must(e.T, "clEnqueueMigrateMemObjects", gpu.Queue, 1, &buffer, 0, 0, nil, nil) }
		fillOnGPU := func() {
			cltest.Must(e.T, "clEnqueueFillBuffer", gpu.Queue, buffer, []int32{7}, 4, 0, 4096, 0, nil, nil)
		}
		readOnCPU := func() { cltest.Read[uint8](cpu, buffer) }
		for i, step := range []struct {
			do       func()
			up, down uintptr
		}{
			{migrate, size, 0}, {migrate, 0, 0}, {readOnGPU, 0, 0}, {readOnCPU, 0, 0},
			{fillOnGPU, 0, 0}, {readOnCPU, 0, 4096}, {readOnCPU, 0, 0},
			{func() { cltest.Write(cpu, buffer, noise(100)) }, 0, 0}, {migrate, 100, 0},
		} {
			up, down := cltest.Raw("stand_in_uploaded"), cltest.Raw("stand_in_downloaded")
			step.do()
			cltest.Must(e.T, "clFinish", gpu.Queue)
			up, down = cltest.Raw("stand_in_uploaded")-up, cltest.Raw("stand_in_downloaded")-down
			if up != step.up || down != step.down {
				e.T.Errorf("step %d moved %d bytes up and %d down, want %d and %d", i, up, down, step.up, step.down)
			}
		}
	})
}

func TestTwoGPUsShareABuffer(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		envs, data := together(e.T, devices(e.T, cl.DeviceTypeGPU)...), noise(5<<20)
		buffer := cltest.Zeros[uint8](envs[0], len(data))
		cltest.Write(envs[0], buffer, data)
		same(e.T, "on the second GPU", cltest.Read[uint8](envs[1], buffer), data)
	})
}

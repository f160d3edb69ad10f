package cuda

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/gpu"
)

type stream struct {
	context *context
	handle  uintptr
}

func (c *context) NewStream(level device.Level) (gpu.Stream, error) {
	var lowest, highest int32 // a higher priority is a smaller number
	if err := c.call(cuCtxGetStreamPriorityRange, uintptr(unsafe.Pointer(&lowest)), uintptr(unsafe.Pointer(&highest))); err != nil {
		return nil, err
	}
	// The driver's default is its lowest level, so ours is the next.
	priority := map[device.Level]int32{device.Low: lowest, device.Medium: max(lowest-1, highest), device.High: highest}[level]
	const nonBlocking = 1
	var handle uintptr
	if err := c.call(cuStreamCreateWithPriority, uintptr(unsafe.Pointer(&handle)), nonBlocking, uintptr(priority)); err != nil {
		return nil, err
	}
	return &stream{c, handle}, nil
}

func (s *stream) Destroy() error { return s.context.call(cuStreamDestroy, s.handle) }

func (s *stream) Synchronise() error { return s.context.call(cuStreamSynchronize, s.handle) }

func (s *stream) Record(e gpu.Event) error {
	return s.context.call(cuEventRecord, uintptr(e), s.handle)
}

func (s *stream) Await(e gpu.Event) error {
	return s.context.call(cuStreamWaitEvent, s.handle, uintptr(e), 0)
}

func (s *stream) Launch(l gpu.Launch) error { return s.context.launch(s.handle, &l) }

func (s *stream) Copy(to, from gpu.End, size uint64) error {
	f := cuMemcpyDtoDAsync
	if to.Host {
		f = cuMemcpyDtoHAsync
	} else if from.Host {
		f = cuMemcpyHtoDAsync
	}
	return s.context.call(f, uintptr(to.Address), uintptr(from.Address), uintptr(size), s.handle)
}

// memory is the part of CUDA_MEMCPY2D and CUDA_MEMCPY3D that says where an end of a copy is.
type memory struct {
	kind         uint64
	host, device uint64
	_            uint64 // array
}

func memoryAt(e gpu.End) memory {
	const onHost, onDevice = 1, 2
	if e.Host {
		return memory{kind: onHost, host: e.Address}
	}
	return memory{kind: onDevice, device: e.Address}
}

func (s *stream) CopyRows(to, from gpu.End, width, rows uint64) error {
	type end struct {
		_      [2]uint64 // x and y
		memory memory
		pitch  uint64
	}
	description := struct { // a CUDA_MEMCPY2D
		from, to    end
		width, rows uint64
	}{end{memory: memoryAt(from), pitch: from.Pitch}, end{memory: memoryAt(to), pitch: to.Pitch}, width, rows}
	return s.context.call(cuMemcpy2DAsync, uintptr(unsafe.Pointer(&description)), s.handle)
}

func (s *stream) FillWords(address uint64, word uint32, count uint64) error {
	return s.context.call(cuMemsetD32Async, uintptr(address), uintptr(word), uintptr(count), s.handle)
}

func (c *context) NewEvent(timed bool) (gpu.Event, error) {
	const disableTiming = 2
	flags := uintptr(disableTiming)
	if timed {
		flags = 0
	}
	var e gpu.Event
	err := c.call(cuEventCreate, uintptr(unsafe.Pointer(&e)), flags)
	return e, err
}

func (c *context) DestroyEvent(e gpu.Event) error { return c.call(cuEventDestroy, uintptr(e)) }

func (c *context) Elapsed(from, to gpu.Event) (int64, error) {
	var milliseconds float32
	err := c.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), uintptr(from), uintptr(to))
	return int64(float64(milliseconds) * 1e6), err
}

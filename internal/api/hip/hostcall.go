package hip

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/heddle-cl/heddle/internal/api/foreign"
	"github.com/heddle-cl/heddle/internal/core"
)

// hostCall is a function of the application, which later work waits for.
type hostCall hipHostNodeParams

func newHostCall(params hipHostNodeParams) (operation, error) {
	if params.fn == 0 {
		return nil, isNull("the function")
	}
	return hostCall(params), nil
}

func (op hostCall) submit(s *stream) error {
	_, err := s.enqueue(s.queue.Call(func() error {
		foreign.Call(uintptr(op.fn), uintptr(op.userData))
		return nil
	}), core.Submission{})
	return err
}

//api:also cuLaunchHostFunc
func hipLaunchHostFunc(_ *call, stream *stream, function hipHostFn_t, userData address) error {
	op, err := newHostCall(hipHostNodeParams{function, userData})
	if err != nil {
		return err
	}
	return stream.do(op)
}

// hipStreamAddCallback differs from hipLaunchHostFunc in that it also calls after a fault.
//
//api:also cuStreamAddCallback
func hipStreamAddCallback(c *call, stream hipStream_t, callback hipStreamCallback_t, userData address, flags uint32) error {
	s, err := stream.resolve(c)
	if err != nil {
		return err
	} else if callback == 0 {
		return isNull("callback")
	}
	if err := cmp.Or(checkFlags(flags, 0), s.checkNotCapturing()); err != nil {
		return err
	}
	called := false
	command := s.queue.Call(func() error {
		called = true
		foreign.Call(uintptr(callback), uintptr(stream), uintptr(hipSuccess), uintptr(userData))
		return nil
	})
	command.OnRelease(func() {
		if !called {
			code := hipErrorLaunchFailure
			if fault := s.context.fault.Load(); fault != nil {
				code = codeOf(*fault)
			}
			foreign.Call(uintptr(callback), uintptr(stream), uintptr(code), uintptr(userData))
		}
	})
	_, err = s.enqueue(command, core.Submission{})
	return err
}

// word checks the place of a value that a stream writes or waits for.
func (s *stream) word(p address, size uint64) (*allocation, error) {
	a := allocationAt(p)
	if a == nil || !a.holds(p, size) || uint64(p)%size != 0 {
		return nil, invalid("%#x is not an aligned word of memory that a device can reach", p)
	}
	return a, s.checkNotCapturing()
}

func (s *stream) writeValue(p address, value, size uint64, flags uint32) error {
	if _, err := s.word(p, size); err != nil {
		return err
	}
	op, err := newFill(end{address: p}, core.Linear(size), value, size)
	if err := cmp.Or(err, checkFlags(flags, 0)); err != nil {
		return err
	}
	return s.start(op)
}

// waitValue polls from a goroutine, since nothing tells of a store to memory.
func (s *stream) waitValue(p address, value, mask, size uint64, flags uint32) error {
	a, err := s.word(p, size)
	if err := cmp.Or(err, checkFlags(flags, hipStreamWaitValueNor)); err != nil {
		return err
	}
	_, err = s.enqueue(s.queue.Call(func() error {
		const shortest, longest = 20 * time.Microsecond, 2 * time.Millisecond
		for pause := shortest; ; pause = min(2*pause, longest) {
			var word [8]byte
			if gpu := a.gpu(); gpu == nil {
				copy(word[:], p.bytes(size))
			} else if data, err := gpu.read(p, size); err == nil {
				copy(word[:], data)
			} else {
				return err
			}
			seen := binary.LittleEndian.Uint64(word[:]) & mask
			if [...]bool{seen >= value, seen == value, seen&value != 0, ^(seen|value)&mask != 0}[flags] {
				return nil
			}
			time.Sleep(pause)
		}
	}), core.Submission{})
	return err
}

//api:only cuStreamWriteValue32
func hipStreamWriteValue32(_ *call, stream *stream, ptr hipDeviceptr_t, value, flags uint32) error {
	return stream.writeValue(ptr, uint64(value), 4, flags)
}

//api:only cuStreamWriteValue64
func hipStreamWriteValue64(_ *call, stream *stream, ptr hipDeviceptr_t, value uint64_t, flags uint32) error {
	return stream.writeValue(ptr, value, 8, flags)
}

//api:only cuStreamWaitValue32
//api:defaults 0xffffffff
func hipStreamWaitValue32(_ *call, stream *stream, ptr hipDeviceptr_t, value, flags, mask uint32) error {
	return stream.waitValue(ptr, uint64(value), uint64(mask), 4, flags)
}

//api:only cuStreamWaitValue64
//api:defaults 0xffffffffffffffff
func hipStreamWaitValue64(_ *call, stream *stream, ptr hipDeviceptr_t, value uint64_t, flags uint32, mask uint64_t) error {
	return stream.waitValue(ptr, value, mask, 8, flags)
}

package opencl

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// A semaphoreFile is the state of a semaphore that processes share: an eventfd that counts its signals.
type semaphoreFile int

func semaphoreHandleTypes[T any](T) value { return uint32Of(cl.SemaphoreHandleOpaqueFDKHR) }

func newSemaphoreFile() (semaphoreFile, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_SEMAPHORE)
	return semaphoreFile(fd), os.NewSyscallError("eventfd", err)
}

// importSemaphoreFile takes the descriptor over if it succeeds.
func importSemaphoreFile(fd int) (semaphoreFile, error) {
	if name, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", fd)); name != "anon_inode:[eventfd]" {
		return 0, fail(cl.InvalidProperty, "descriptor %d is not that of a semaphore that Heddle exported", fd)
	}
	unix.CloseOnExec(fd)
	return semaphoreFile(fd), nil
}

func (f semaphoreFile) close() { _ = unix.Close(int(f)) } // it has no data to lose

func (f semaphoreFile) signal() error { return f.move(unix.Write) }
func (f semaphoreFile) wait() error   { return f.move(unix.Read) }

func (f semaphoreFile) move(call func(int, []byte) (int, error)) error {
	for {
		if _, err := call(int(f), uint64Of(1)); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (f semaphoreFile) signalled() bool {
	state := []unix.PollFd{{Fd: int32(f), Events: unix.POLLIN}}
	_, _ = unix.Poll(state, 0) // it reports a ready file before any interruption
	return state[0].Revents&unix.POLLIN != 0
}

func (q *queue) enqueueOnFiles(semaphores []*semaphore, act func(semaphoreFile) error, after []*core.Event) (*core.Event, error) {
	for _, s := range semaphores {
		s.retainInternal()
	}
	command := q.core.Call(func() (err error) {
		for _, s := range semaphores {
			err = errors.Join(err, act(s.file))
		}
		return err
	})
	command.OnRelease(func() {
		for _, s := range semaphores {
			s.releaseInternal()
		}
	})
	return command.Enqueue(core.Submission{After: after, Event: true})
}

func clGetSemaphoreHandleForTypeKHR(semaObject semaphoreID, device deviceID, handleType cl.Enum, handle reply) error {
	s, err := semaObject.get()
	if err != nil {
		return err
	}
	if _, err := device.among([]*computeDevice{s.device}, "semaphore"); err != nil {
		return err
	}
	if !s.exportable || handleType != cl.SemaphoreHandleOpaqueFDKHR {
		return fail(cl.InvalidValue, "the semaphore was not created to export a handle of type %v", handleType)
	}
	const descriptorBytes = 4
	if err := handle.announce(descriptorBytes); err != nil || handle.value == nil {
		return err
	}
	fd, err := unix.FcntlInt(uintptr(s.file), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("fcntl", err)
	}
	return handle.write(uint32Of(fd))
}

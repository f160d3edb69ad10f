package hip

import (
	"runtime"
	"sync"
)

// configured is a launch that a thread builds up call by call.
type configured struct {
	geometry
	stream *stream
	args   []byte
}

var configuredLaunches sync.Map // by thread

//api:only
//api:defaults 0, 0
func hipConfigureCall(c *call, grid, block dim3, sharedBytes size_t, stream *stream) error {
	configuredLaunches.Store(c.thread(), &configured{geometry: geometry{grid, block, sharedBytes, false}, stream: stream})
	return nil
}

var errNotConfigured = fail(hipErrorMissingConfiguration, "hipConfigureCall must come first")

//api:only
func hipSetupArgument(c *call, value constAddress, size, offset size_t) error {
	const mostBytes = 4096
	found, ok := configuredLaunches.Load(c.thread())
	if !ok {
		return errNotConfigured
	} else if offset > mostBytes || size > mostBytes-offset {
		return invalid("the arguments have at most %d bytes", mostBytes)
	}
	l := found.(*configured)
	l.args = append(l.args, make([]byte, max(int(offset+size)-len(l.args), 0))...)
	copy(l.args[offset:], value.bytes(size))
	return nil
}

//api:only
func hipLaunchByPtr(c *call, kernel hostKernel) error {
	found, ok := configuredLaunches.LoadAndDelete(c.thread())
	if !ok {
		return errNotConfigured
	}
	l, at := found.(*configured), offsets(kernel.description)
	if at[len(at)-1] > uint64(len(l.args)) {
		return invalid("%s has more arguments than were set up", kernel.description.Title())
	}
	parameters := make([]address, len(at))
	for i, offset := range at {
		parameters[i] = addressOf(l.args).plus(offset)
	}
	defer runtime.KeepAlive(l)
	defer runtime.KeepAlive(parameters)
	return l.stream.launch(c, kernel.function, &l.geometry, pointer[address](addressOf(parameters)), runtimeCodes)
}

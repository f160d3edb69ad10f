package opencl

import (
	"bytes"
	"cmp"
	"strings"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

type programID uintptr

type program struct {
	object
	core    *core.Program
	context *context // held
	devices []*computeDevice
	// hasArgInfo says that the application may query the arguments of the kernels.
	hasArgInfo atomic.Bool
}

func (*program) noun() string { return "program" }

func (p *program) dispose() {
	p.core.Release()
	p.context.releaseInternal()
}

func (id programID) get() (*program, error) { return lookup[*program](uintptr(id), cl.InvalidProgram) }

func (c *context) newProgram(inner *core.Program, devices []*computeDevice) (programID, error) {
	c.retainInternal()
	p := &program{core: inner, context: c, devices: devices}
	p.hasArgInfo.Store(inner.Origin() == core.FromBuiltIns)
	return published[programID](p)
}

// checkProgramSize comes before any copy, since running out of Go's heap would end the application.
func checkProgramSize(size uint64) error {
	if size > protocol.MaxSourceBytes {
		return fail(cl.OutOfHostMemory, "the program is over the limit of %d MiB", protocol.MaxSourceBytes>>20)
	}
	return nil
}

func joinSource(pieces []cString, lengths []uint64) (string, error) {
	var source strings.Builder
	for i, piece := range pieces {
		if piece.isNull() {
			return "", fail(cl.InvalidValue, "strings[%d] is NULL", i)
		}
		var length uint64
		if lengths != nil {
			length = lengths[i]
		}
		if length == 0 {
			length = piece.length()
		}
		if err := checkProgramSize(max(length, length+uint64(source.Len()))); err != nil {
			return "", err
		}
		source.Write(bytes.TrimRight(view(piece.first, int(length)), "\x00")) // some applications count the terminator in the length
	}
	return source.String(), nil
}

func clCreateProgramWithSource(context contextID, strings list[cString], lengths *uint64) (programID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	if strings.empty() {
		return 0, emptyList("strings")
	}
	source, err := joinSource(strings.items(), view(lengths, int(strings.count)))
	if err != nil {
		return 0, err
	}
	return c.newProgram(c.core.NewProgram(source), c.devices)
}

func clCreateProgramWithIL(context contextID, il address, length uint64) (programID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	if err := c.require((*computeDevice).hasIL, "intermediate languages"); err != nil {
		return 0, err
	}
	if il == 0 || length == 0 {
		return 0, emptyList("il")
	}
	if err := checkProgramSize(length); err != nil {
		return 0, err
	}
	inner, err := c.core.NewProgramFromIL(bytesAt(il, length))
	if err != nil {
		return 0, err
	}
	return c.newProgram(inner, c.devices)
}

func clCreateProgramWithILKHR(context contextID, il address, length uint64) (programID, error) {
	return clCreateProgramWithIL(context, il, length)
}

// listedDevices resolves a list that must name some of the context's devices.
func (c *context) listedDevices(ids list[deviceID]) ([]*computeDevice, error) {
	if ids.empty() {
		return nil, emptyList("device_list")
	}
	return resolveAll(ids.items(), c.member)
}

func decodeBinary(data address, length uint64) (*build.Binary, error) {
	if data == 0 || length == 0 {
		return nil, emptyList("a binary")
	}
	return build.Decode(bytesAt(data, min(length, protocol.MaxMessageBytes+1)))
}

func clCreateProgramWithBinary(context contextID, deviceList list[deviceID], lengths *uint64, binaries *address, binaryStatus *cl.Code) (programID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	devices, err := c.listedDevices(deviceList)
	if err != nil {
		return 0, err
	}
	if lengths == nil || binaries == nil {
		return 0, isNull("lengths or binaries")
	}
	n := len(devices)
	decoded := make([]*build.Binary, n)
	for i := range devices {
		var failed error
		decoded[i], failed = decodeBinary(view(binaries, n)[i], view(lengths, n)[i])
		if binaryStatus != nil {
			view(binaryStatus, n)[i] = codeOf(failed)
		}
		err = cmp.Or(err, failed)
	}
	if err != nil {
		return 0, err
	}
	inner, err := c.core.NewProgramFromBinaries(coreDevices(devices), decoded)
	if err != nil {
		return 0, err
	}
	return c.newProgram(inner, devices)
}

func clRetainProgram(program programID) error  { return retained(program.get()) }
func clReleaseProgram(program programID) error { return released(cl.InvalidProgram, program.get) }

func clSetProgramReleaseCallback(program programID, _ callback) error {
	if _, err := program.get(); err != nil {
		return err
	}
	return fail(cl.InvalidOperation, "no device supports destructors of program-scope variables")
}

func clSetProgramSpecializationConstant(program programID, specID uint32, specSize uint64, specValue address) error {
	p, err := program.get()
	if err != nil {
		return err
	}
	if err := p.context.require((*computeDevice).hasIL, "intermediate languages"); err != nil {
		return err
	}
	if p.core.Origin() != core.FromIL {
		return fail(cl.InvalidProgram, "the program was not created from an intermediate language")
	}
	const longerThanAny = 9
	return p.core.SetSpecConstant(specID, bytesAt(specValue, min(specSize, longerThanAny)))
}

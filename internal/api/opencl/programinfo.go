package opencl

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// binaries returns what an application can store, for each device; nil where there is none.
func (p *program) binaries() [][]byte {
	encoded := make([][]byte, len(p.devices))
	for i, d := range p.devices {
		if info, err := p.core.BuildInfo(d.core); err == nil && info.Binary != nil && p.core.Origin() != core.FromBuiltIns {
			encoded[i] = info.Binary.Export()
		}
	}
	return encoded
}

func (p *program) binarySizes() value {
	var sizes []uint64
	for _, binary := range p.binaries() {
		sizes = append(sizes, uint64(len(binary)))
	}
	return bytesOf(sizes)
}

// writeBinaries treats param_value as an array of pointers, and skips those that are NULL.
func (p *program) writeBinaries(out reply) error {
	if err := out.announce(wordSize * len(p.devices)); err != nil || out.value == nil {
		return err
	}
	places := view(pointerTo[address](addressOf(out.value)), len(p.devices))
	for i, binary := range p.binaries() {
		copy(bytesAt(places[i], uint64(len(binary))), binary)
	}
	return nil
}

var programInfo = infoTable[*program]{
	{cl.ProgramReferenceCount, func(p *program) value { return uint32Of(p.references()) }},
	{cl.ProgramContext, func(p *program) value { return uint64Of(p.context.handle) }},
	{cl.ProgramNumDevices, func(p *program) value { return uint32Of(len(p.devices)) }},
	{cl.ProgramDevices, func(p *program) value { return bytesOf(handlesOf[deviceID](p.devices)) }},
	{cl.ProgramSource, func(p *program) value { return stringOf(p.core.Source()) }},
	{cl.ProgramIL, func(p *program) value { return p.core.IL() }},
	{cl.ProgramBinarySizes, (*program).binarySizes},
}

// executableInfo is answered from the names of the kernels.
var executableInfo = infoTable[[]string]{
	{cl.ProgramNumKernels, func(names []string) value { return uint64Of(len(names)) }},
	{cl.ProgramKernelNames, func(names []string) value { return stringOf(strings.Join(names, ";")) }},
	{cl.ProgramScopeGlobalCtorsPresent, func([]string) value { return boolOf(false) }},
	{cl.ProgramScopeGlobalDtorsPresent, func([]string) value { return boolOf(false) }},
}

func clGetProgramInfo(program programID, paramName cl.Enum, paramValue reply) error {
	p, err := program.get()
	switch {
	case err != nil:
		return err
	case paramName == cl.ProgramBinaries:
		return p.writeBinaries(paramValue)
	case executableInfo.find(paramName) == nil:
		return programInfo.query(p, paramName, paramValue)
	}
	names, err := p.core.KernelNames()
	if err != nil {
		return err
	}
	return executableInfo.query(names, paramName, paramValue)
}

var buildStatuses = [...]int32{
	core.BuildNone:       cl.BuildNone,
	core.BuildInProgress: cl.BuildInProgress,
	core.BuildFailed:     cl.BuildError,
	core.BuildSucceeded:  cl.BuildSuccess,
}

var binaryTypes = [...]uint32{
	build.Object:     cl.ProgramBinaryTypeCompiledObject,
	build.Library:    cl.ProgramBinaryTypeLibrary,
	build.Executable: cl.ProgramBinaryTypeExecutable,
}

var buildInfo = infoTable[core.BuildInfo]{
	{cl.ProgramBuildStatus, func(b core.BuildInfo) value { return uint32Of(buildStatuses[b.Status]) }},
	{cl.ProgramBuildOptions, func(b core.BuildInfo) value { return stringOf(b.Options) }},
	{cl.ProgramBuildLog, func(b core.BuildInfo) value { return stringOf(b.Log) }},
	{cl.ProgramBinaryType, func(b core.BuildInfo) value { return uint32Of(binaryTypes[b.Binary.Kind]) }},
	{cl.ProgramBuildGlobalVariableTotalSize, func(b core.BuildInfo) value { return uint64Of(b.Binary.Program.VariableBytes) }},
}

func clGetProgramBuildInfo(program programID, device deviceID, paramName cl.Enum, paramValue reply) error {
	p, err := program.get()
	if err != nil {
		return err
	}
	d, err := device.among(p.devices, "program")
	if err != nil {
		return err
	}
	info, err := p.core.BuildInfo(d.core)
	if err != nil {
		return err
	}
	if info.Binary == nil {
		info.Binary = new(build.Binary) // of no type, and with no variables
	}
	return buildInfo.query(info, paramName, paramValue)
}

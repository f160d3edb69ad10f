package opencl

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// Builds end before the call returns, also when there is a callback.

// buildTargets makes the checks that building, compiling and linking share. An empty list means all.
func buildTargets(ids list[deviceID], all []*computeDevice, owner string, notify callback) ([]*computeDevice, error) {
	if !ids.consistent() {
		return nil, inconsistent(cl.InvalidValue, "device_list")
	}
	if err := notify.checkOptional(); err != nil {
		return nil, err
	}
	if ids.empty() {
		return all, nil
	}
	devices, err := resolveAll(ids.items(), func(id deviceID) (*computeDevice, error) { return id.among(all, owner) })
	return distinct(devices), err
}

// noteOptions records the options of a build or a compilation that has succeeded.
func (p *program) noteOptions(options string) {
	parsed, _ := build.ParseOptions(options)
	p.hasArgInfo.Store(parsed.ArgInfo && p.core.Origin() == core.FromSource)
}

// notifyBuilt calls back after a build that took place, whether or not it succeeded.
func notifyBuilt(notify callback, id programID, err error) {
	switch codeOf(err) {
	case cl.Success, cl.BuildProgramFailure:
		notify.call(uintptr(id))
	default:
	}
}

func clBuildProgram(program programID, deviceList list[deviceID], options cString, pfnNotify callback) error {
	p, err := program.get()
	if err != nil {
		return err
	}
	devices, err := buildTargets(deviceList, p.devices, "program", pfnNotify)
	if err != nil {
		return err
	}
	err = p.core.Build(coreDevices(devices), options.text())
	if err == nil {
		p.noteOptions(options.text())
	}
	notifyBuilt(pfnNotify, program, err)
	return err
}

// program resolves a program that must belong to the context.
func (c *context) program(id programID) (*core.Program, error) {
	p, err := id.get()
	if err != nil {
		return nil, err
	}
	return p.core, c.owns(p.context, "an input program")
}

func (c *context) headers(programs list[programID], names *cString) ([]core.Header, error) {
	if !programs.consistent() || programs.empty() != (names == nil) {
		return nil, inconsistent(cl.InvalidValue, "input_headers, like header_include_names,")
	}
	var headers []core.Header
	for i, name := range view(names, int(programs.count)) {
		p, err := c.program(programs.items()[i])
		if err != nil {
			return nil, err
		}
		if name.isNull() {
			return nil, isNull("the name of a header")
		}
		headers = append(headers, core.Header{Name: name.text(), Program: p})
	}
	return headers, nil
}

func clCompileProgram(program programID, deviceList list[deviceID], options cString,
	inputHeaders list[programID], headerIncludeNames *cString, pfnNotify callback) error {
	p, err := program.get()
	if err != nil {
		return err
	}
	devices, err := buildTargets(deviceList, p.devices, "program", pfnNotify)
	if err != nil {
		return err
	}
	headers, err := p.context.headers(inputHeaders, headerIncludeNames)
	if err != nil {
		return err
	}
	err = p.core.Compile(coreDevices(devices), options.text(), headers)
	if err == nil {
		p.noteOptions(options.text())
	}
	notifyBuilt(pfnNotify, program, err)
	return recode(recode(err, core.ErrBuild, cl.CompileProgramFailure), core.ErrOptions, cl.InvalidCompilerOptions)
}

// A link that fails still gives a program, which holds the log.
func clLinkProgram(context contextID, deviceList list[deviceID], options cString, inputPrograms list[programID], pfnNotify callback) (programID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	devices, err := buildTargets(deviceList, c.devices, "context", pfnNotify)
	if err != nil {
		return 0, err
	}
	if inputPrograms.empty() {
		return 0, emptyList("input_programs")
	}
	inputs, err := resolveAll(inputPrograms.items(), c.program)
	if err != nil {
		return 0, err
	}
	linked, failed := c.core.Link(coreDevices(devices), options.text(), inputs)
	if linked == nil {
		return 0, recode(failed, core.ErrOptions, cl.InvalidLinkerOptions)
	}
	id, err := c.newProgram(linked, devices)
	if err != nil {
		return 0, err
	}
	id.inheritArgInfo(inputPrograms.items())
	notifyBuilt(pfnNotify, id, failed)
	return id, recode(recode(failed, core.ErrBuild, cl.LinkProgramFailure), core.ErrNoCompiler, cl.LinkerNotAvailable)
}

func (id programID) inheritArgInfo(inputs []programID) {
	if linked, err := id.get(); err == nil {
		linked.hasArgInfo.Store(slices.ContainsFunc(inputs, func(input programID) bool {
			p, err := input.get()
			return err == nil && p.hasArgInfo.Load()
		}))
	}
}

package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
)

// Header gives a source program a name that #include finds.
type Header struct {
	Name    string
	Program *Program
}

// Build makes an executable for the devices; for all of the program's if there
// are none. It returns when that is done.
func (p *Program) Build(devices []device.Device, options string) error {
	if p.origin == FromLink || p.origin == FromBuiltIns {
		return fmt.Errorf("%w: it has no source, IL or binary to build", ErrProgramState)
	}
	if p.origin != FromBinary {
		return p.translate(devices, p.snapshotInput(), options, build.Build)
	}
	_, optionsErr := build.ParseOptions(options)
	return p.run(devices, options, func(i int) (*build.Binary, string, error) {
		info, _ := p.BuildInfo(p.devices[i]) // the device is the program's
		if optionsErr != nil || info.Binary.Kind == build.Executable {
			return info.Binary, "", optionsErr
		}
		return build.Link([]*build.Binary{info.Binary}, build.LinkOptions{})
	})
}

// Compile makes an object for the devices; for all of the program's if there
// are none. It returns when that is done.
func (p *Program) Compile(devices []device.Device, options string, headers []Header) error {
	if p.origin != FromSource && p.origin != FromIL {
		return fmt.Errorf("%w: it has no source or IL to compile", ErrProgramState)
	}
	input := p.snapshotInput()
	for _, header := range headers {
		if header.Program.origin != FromSource {
			return fmt.Errorf("%w: header %q has no source", ErrProgramState, header.Name)
		}
		input.Headers = append(input.Headers, build.Header{Name: header.Name, Source: header.Program.Source()})
	}
	return p.translate(devices, input, options, build.Compile)
}

func (p *Program) snapshotInput() build.Input {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.input
}

// Link joins compiled programs for the devices; for all of the context's if
// there are none. When the link itself fails, the error wraps ErrBuild and
// comes with a program that holds the log.
func (c *Context) Link(devices []device.Device, options string, inputs []*Program) (*Program, error) {
	if err := checkSubset(devices, c.devices); err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		devices = c.devices
	}
	parsed, err := build.ParseLinkOptions(options)
	if err != nil {
		return nil, err
	}
	objects := make([][]*build.Binary, len(devices))
	var linked []device.Device
	for i, d := range devices {
		objects[i], err = objectsFor(d, inputs)
		if err != nil {
			return nil, err
		}
		if objects[i] != nil {
			linked = append(linked, d)
		}
	}
	if linked == nil {
		return nil, fmt.Errorf("%w: the inputs hold no compiled object or library", ErrProgramState)
	}
	p := c.newProgram(FromLink, slices.Clone(devices), build.Input{})
	return p, p.run(linked, options, func(i int) (*build.Binary, string, error) { return build.Link(objects[i], parsed) })
}

// objectsFor returns a device's binary of every input, or nil if no input has one.
func objectsFor(d device.Device, inputs []*Program) ([]*build.Binary, error) {
	var objects []*build.Binary
	for _, input := range inputs {
		info, err := input.BuildInfo(d)
		if info.Status == BuildInProgress {
			return nil, fmt.Errorf("%w: an input is still being compiled", ErrProgramState)
		}
		if err == nil && info.Binary != nil && info.Binary.Kind != build.Executable {
			objects = append(objects, info.Binary)
		}
	}
	if objects != nil && len(objects) != len(inputs) {
		return nil, fmt.Errorf("%w: only some inputs are compiled for %s", ErrProgramState, d.Info().Name)
	}
	return objects, nil
}

// translate runs the front end once for each language among the devices.
func (p *Program) translate(devices []device.Device, input build.Input, options string,
	frontEnd func(build.Input, build.Options, build.Language) (*build.Binary, string, error),
) error {
	parsed, optionsErr := build.ParseOptions(options)
	var last struct {
		language *build.Language
		binary   *build.Binary
		log      string
		err      error
	}
	return p.run(devices, options, func(i int) (*build.Binary, string, error) {
		if optionsErr != nil {
			return nil, "", optionsErr
		}
		if language := p.devices[i].Info().Language; language != last.language {
			last.language = language
			last.binary, last.log, last.err = frontEnd(input, parsed, *language)
			if last.err == nil {
				last.binary = last.binary.MadeFrom(input, options)
			}
		}
		return last.binary, last.log, last.err
	})
}

// run makes and loads a binary for each of the devices, and returns the first error.
func (p *Program) run(devices []device.Device, options string, produce func(index int) (*build.Binary, string, error)) error {
	indices, err := p.begin(devices, options)
	if err != nil {
		return err
	}
	for _, i := range indices {
		result := deviceBuild{BuildInfo: BuildInfo{Status: BuildSucceeded, Options: options}}
		failure := guarded(func() (err error) {
			result.Binary, result.Log, err = produce(i)
			if err == nil && result.Binary.Kind == build.Executable {
				result.loaded, err = p.load(p.devices[i], result.Binary)
			}
			return err
		})
		if failure != nil {
			result.Status, result.Binary = BuildFailed, nil
			if !strings.Contains(result.Log, "error: ") {
				result.Log += "error: " + failure.Error() + "\n"
			}
			err = cmp.Or(err, failure)
		}
		p.record(i, result)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.building = false
	return err
}

func (p *Program) begin(devices []device.Device, options string) ([]int, error) {
	if err := checkSubset(devices, p.devices); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.building {
		return nil, fmt.Errorf("%w: it is being built", ErrProgramState)
	}
	if p.kernels > 0 {
		return nil, fmt.Errorf("%w: it has kernel objects", ErrProgramState)
	}
	p.building = true
	var indices []int
	for i, d := range p.devices {
		b, named := &p.builds[i], len(devices) == 0 || slices.Contains(devices, d)
		if named || !b.own && p.origin != FromLink && descendsFrom(d, devices) {
			indices = append(indices, i)
			b.Status, b.Options, b.own = BuildInProgress, options, named
		}
	}
	return indices, nil
}

func descendsFrom(d device.Device, ancestors []device.Device) bool {
	parent := d.Info().Parent
	return parent != nil && (slices.Contains(ancestors, parent) || descendsFrom(parent, ancestors))
}

func (p *Program) record(index int, result deviceBuild) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.builds[index]
	if old.loaded != nil {
		old.loaded.release()
	}
	if result.Binary == nil && p.origin == FromBinary {
		result.Binary = old.Binary
	}
	result.own = old.own
	p.builds[index] = result
}

func (p *Program) load(d device.Device, executable *build.Binary) (*instance, error) {
	if err := executable.CheckSubGroupSizes(d.Info().Language); err != nil {
		return nil, err
	}
	program, err := d.Load(executable)
	if err != nil {
		return nil, err
	}
	loaded := &instance{Program: program, description: &executable.Program}
	loaded.refs.Store(1)
	if err := p.construct(d, loaded); err != nil {
		loaded.release()
		return nil, err
	}
	return loaded, nil
}

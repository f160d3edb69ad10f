package core

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/image"
)

// capturedLaunch is a launch that `heddle capture` saves.
type capturedLaunch struct {
	capture.Recording
	name string
	// places has the start of each of the recording's buffers, which reach to their objects' ends.
	places []Place
	// launched is the event of the launch itself, once that is enqueued.
	launched *Event
}

// chooseForCapture counts the launch, and describes it if it is to be saved.
func (b *launchBuilder) chooseForCapture(session *capture.Session, given [3]uint64) {
	k := b.kernelObject
	built, _ := k.program.BuildInfo(b.target.device) // the device is the program's
	name := session.Count(built.Binary.Digest(), k.description.Name)
	if name == "" || b.kernel == nil {
		return
	}
	saved := &capturedLaunch{Recording: capture.Recording{Program: built.Binary}, name: name}
	if err := saved.setLaunch(b, given); err != nil {
		capture.Fail(name, err)
		return
	}
	b.captured = saved
}

func (l *capturedLaunch) setLaunch(b *launchBuilder, given [3]uint64) error {
	r := &b.work.Launch.Range
	sizes := func(all [3]uint64) (used []int) {
		for _, size := range all[:r.Dims] {
			used = append(used, int(size))
		}
		return used
	}
	l.Launch = capture.Launch{Kernel: b.kernel.Name, Global: sizes(r.Global)}
	if given[0] == 0 {
		given = b.kernel.RequiredLocalSize
	}
	if given[0] != 0 {
		l.Launch.Local = sizes(given)
	}
	if r.Offset != [3]uint64{} {
		l.Launch.Offset = sizes(r.Offset)
	}
	for i := range b.kernel.Args {
		arg, err := l.argument(b.queue.context, &b.kernel.Args[i], b.kernelObject.ArgValue(i))
		if err != nil {
			return fmt.Errorf("%s %w", argumentName(i, &b.kernel.Args[i]), err)
		}
		l.Launch.Args = append(l.Launch.Args, arg)
	}
	if len(l.Buffers) == 0 {
		return errors.New("it has no buffer or image, so a replay would have no result to check")
	}
	return nil
}

func (l *capturedLaunch) argument(c *Context, slot *abi.Arg, value ArgValue) (capture.Arg, error) {
	place := Place{Mem: value.Mem}
	switch {
	case slot.Kind == abi.ArgLocal:
		return capture.Arg{Local: int(value.LocalBytes)}, nil
	case slot.Kind == abi.ArgSampler:
		return capture.Arg{Sampler: capture.SamplerOf(image.SamplerOf(binary.LittleEndian.Uint64(value.Bytes)))}, nil
	case slot.Kind == abi.ArgImage && place.Mem != nil:
		if place.Mem.layout.Levels > 1 {
			return capture.Arg{}, errors.New("has mipmaps")
		}
	case slot.Kind != abi.ArgValue && slot.Kind != abi.ArgGlobal && slot.Kind != abi.ArgConstant:
		return capture.Arg{}, fmt.Errorf("has the type %s", slot.TypeName)
	case slot.Kind == abi.ArgValue || place.Mem == nil && binary.LittleEndian.Uint64(value.Bytes) == 0:
		return capture.Arg{Bytes: hex.EncodeToString(value.Bytes)}, nil
	case place.Mem == nil:
		place.Mem, place.Offset = c.directory.find(binary.LittleEndian.Uint64(value.Bytes))
		if place.Mem == nil || place.Offset == place.Mem.size {
			return capture.Arg{}, errors.New("points into no allocation")
		}
	}
	index := slices.Index(l.places, place)
	if index < 0 {
		if slices.ContainsFunc(l.places, func(other Place) bool { return tailsOverlap(place, other) }) {
			return capture.Arg{}, errors.New("shares a part of its memory with another")
		}
		index, l.places = len(l.places), append(l.places, place)
		l.Buffers = append(l.Buffers, capture.Contents{Name: slot.Name, TypeName: slot.BaseTypeName})
		if layout := place.Mem.layout; layout != nil {
			l.Buffers[index].Image = capture.ImageOf(layout.Shape)
		}
	}
	return capture.Arg{Buffer: &index}, nil
}

func tailsOverlap(a, b Place) bool {
	return a.Mem.storage == b.Mem.storage &&
		a.Mem.offset+a.Offset < b.Mem.offset+b.Mem.size && b.Mem.offset+b.Offset < a.Mem.offset+a.Mem.size
}

// enqueueCaptured puts the launch between two reads of its buffers. Its event is that of the
// last step, so that whatever waits for it cannot change them too soon. That event has the launch's times.
func (c *Command) enqueueCaptured(s Submission) (*Event, error) {
	l, q := c.captured, c.queue
	c.captured = nil
	steps, err := l.steps(c)
	if err != nil {
		capture.Fail(l.name, err)
		return c.Enqueue(s)
	}
	failure := errors.New("it has failed, or a command that it waits for; `heddle check` finds most causes")
	save := q.Call(func() error {
		failure = nil
		if err := capture.Open().Save(l.name, &l.Recording); err != nil {
			capture.Fail(l.name, err)
		}
		return nil
	})
	save.OnRelease(func() {
		if failure != nil {
			capture.Fail(l.name, failure)
		}
		l.unmap()
	})
	save.serves = l
	for i, step := range steps {
		isLaunch := step == c
		event, err := step.Enqueue(Submission{After: s.After, Event: true, Timed: s.Timed && isLaunch})
		if err != nil { // Only the wait list can be wrong, so nothing has been enqueued.
			failure = err
			discardAll(append(steps[i+1:], save))
			return nil, err
		}
		if isLaunch {
			l.launched = event
		}
		s.After = []*Event{event}
	}
	return save.Enqueue(s)
}

// lendTimes gives the event of the last step the profile of the launch. It needs scheduler.mu.
func (l *capturedLaunch) lendTimes(to *eventProfile) {
	if launch := l.launched.profile; launch != nil {
		*to = *launch
	}
}

// steps returns the launch with the reads around it.
func (l *capturedLaunch) steps(launch *Command) ([]*Command, error) {
	var before, after []*Command
	for i, place := range l.places {
		extent := Linear(place.Mem.size - place.Offset)
		if layout := place.Mem.layout; layout != nil {
			box := layout.Whole()
			extent, place.RowPitch, place.SlicePitch = box.Extent, box.RowPitch, box.SlicePitch
		}
		size := extent[0] * extent[1] * extent[2]
		read := func(to *[]byte, list *[]*Command) (err error) {
			*to, err = unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
			if err != nil {
				return err
			}
			command, err := launch.queue.Copy(Place{Host: unsafe.Pointer(&(*to)[0])}, place, extent)
			if err == nil {
				command.serves = l
				*list = append(*list, command)
			}
			return err
		}
		if err := errors.Join(read(&l.Buffers[i].Before, &before), read(&l.Buffers[i].After, &after)); err != nil {
			discardAll(append(before, after...))
			l.unmap()
			return nil, err
		}
	}
	return slices.Concat(before, []*Command{launch}, after), nil
}

func (l *capturedLaunch) unmap() {
	for _, contents := range l.Buffers {
		_, _ = unix.Munmap(contents.Before), unix.Munmap(contents.After) // either may be absent
	}
}

func discardAll(commands []*Command) {
	for _, c := range commands {
		c.Discard()
	}
}

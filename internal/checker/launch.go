package checker

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/image"
)

// State says why a kernel may not use all of an object.
type State uint8

// The states.
const (
	Usable State = iota
	ReadOnly
	Mapped
	Released
)

// Object is memory that a kernel can reach.
type Object struct {
	Name          string
	Address, Size uint64
	// Before is how far into the object the argument points.
	Before uint64
	State  State
	// MappedFrom and MappedTo bound the part that the host has mapped.
	MappedFrom, MappedTo uint64
	// Storage is the same for all views of a buffer; with nil, races are not looked for.
	// The buffer has StorageSize bytes, and this view starts at Origin.
	Storage             any
	Origin, StorageSize uint64
	Written             *Written
	// Image is nil for other memory. Its Storage is its own, since races are tracked by pixel.
	Image *image.Layout
}

// Unbounded is an object for a pointer to memory that the runtime knows nothing about.
func Unbounded() Object { return Object{Before: 1 << 62, Size: 1 << 63} }

// Launch is a checked run of one kernel.
type Launch struct {
	Kernel *abi.Kernel
	// Title names the kernel in reports.
	Title string
	// Objects has an entry for each argument, then what else pointers may lead to.
	Objects []Object
}

// Run describes the objects in the table, calls run to launch the kernel, and reports what the kernel found.
func (l *Launch) Run(table *abi.Check, launch *device.Launch, run func() error) error {
	objects := l.Objects[:min(len(l.Objects), abi.CheckedArgs)]
	table.Args = uint32(len(objects))
	for i, o := range objects {
		table.Objects[i] = o.entry()
	}
	launch.Objects = table.Objects[:len(l.Kernel.Args)]
	if Level() == abi.CheckAll {
		cells, err := l.allocateCells(table, launch)
		for _, memory := range cells {
			defer unmap(memory)
		}
		if err != nil {
			return err
		}
	}
	err := run()
	l.report(table, &launch.Range)
	return err
}

func (o *Object) entry() abi.CheckedArg {
	entry := abi.CheckedArg{Address: o.Address, Extent: o.Size, Size: o.Size, Before: o.Before, Origin: o.Origin, Written: o.Written.address(o.Origin)}
	switch o.State {
	case Usable:
	case ReadOnly:
		entry.DenyTo = o.Size
	case Mapped:
		entry.DenyFrom, entry.DenyTo = o.MappedFrom, o.MappedTo
	case Released:
		entry.Size = 0
	}
	return entry
}

// allocateCells allocates the shadow memory in which the kernel looks for data races.
func (l *Launch) allocateCells(table *abi.Check, launch *device.Launch) (map[any][]byte, error) {
	cells := map[any][]byte{}
	objects := l.Objects[:table.Args]
	for i, o := range objects {
		if i < len(l.Kernel.Args) && l.Kernel.Args[i].Kind == abi.ArgLocal {
			table.Objects[i].Cells = launch.ArgLocalBytes - binary.LittleEndian.Uint64(launch.Args[l.Kernel.Args[i].Offset:])
			launch.ArgLocalBytes += (abi.CellBytes + 1) * ((o.Size + abi.ArgBlockAlign - 1) &^ (abi.ArgBlockAlign - 1))
		}
		isWritten := func(view Object) bool { return view.Storage == o.Storage && view.State != ReadOnly }
		if o.Storage == nil || !slices.ContainsFunc(objects, isWritten) {
			continue
		}
		if cells[o.Storage] == nil {
			memory, err := mapZeros((o.StorageSize + 1) * abi.CellBytes)
			if err != nil {
				return cells, fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
			}
			cells[o.Storage] = memory
		}
		table.Objects[i].Cells = addressOf(cells[o.Storage])
	}
	return cells, nil
}

package checker

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

func (l *Launch) report(table *abi.Check, r *device.Range) {
	named := map[uint64]bool{}
	for i := range table.Reports {
		if found := &table.Reports[i]; found.Mistake != 0 {
			l.reportOne(found, r)
			named[found.Object] = true
			*found = abi.Report{}
		}
	}
	// Without checks, a launch with a released argument fails even if the kernel never uses it.
	for i, o := range l.Objects[:len(l.Kernel.Args)] {
		if o.State == Released && o.Address == 0 && !named[uint64(i)] {
			text := fmt.Sprintf("use after release: %s of %s has been released\n", o.Name, l.Title)
			publish(text, text)
		}
	}
}

func (l *Launch) reportOne(found *abi.Report, r *device.Range) {
	var object Object
	switch {
	case found.Mistake == abi.DivergentBarrier:
	case found.Object < uint64(len(l.Objects)):
		object = l.Objects[found.Object]
	default:
		object.Name = textAt(found.Object)
	}
	kind, detail := describe(found, &object, r)
	place, quote, _ := strings.Cut(textAt(found.Place), "\n")
	publish(fmt.Sprintln(l.Title, place, kind, object.Name, quote), fmt.Sprintf("%s: %s\n  in %s, work-item %s\n  %s\n%s",
		cmp.Or(place, "unknown line"), kind, l.Title, tuple(found.GlobalID, r), detail, quote))
}

func describe(found *abi.Report, object *Object, r *device.Range) (kind, detail string) {
	verb := "read"
	if found.Writes != 0 && found.Mistake != abi.Uninitialised {
		verb = "write"
	}
	access := fmt.Sprintf("%s of %s at offset %d of %s", verb, byteCount(found.Bytes), found.Offset, object.Name)
	if object.Image != nil || found.Mistake == abi.OutsideImage {
		access = fmt.Sprintf("%s of %s of %s", verb, pixelName(found, object.Image), object.Name)
	}
	switch found.Mistake {
	case abi.OutsideImage:
		return "out-of-bounds " + verb, access + imageSize(object.Image)
	case abi.OutOfBounds:
		if object.State == Released {
			return "use after release", access + ", which has been released"
		}
		return "out-of-bounds " + verb, fmt.Sprintf("%s, which has %s", access, byteCount(found.Size))
	case abi.DeniedWrite:
		if object.State == Mapped {
			return "write to mapped memory", fmt.Sprintf("%s, which is mapped from %d to %d", access, object.MappedFrom, object.MappedTo)
		}
		return "write to read-only memory", access + ", which was created with CL_MEM_READ_ONLY"
	case abi.Uninitialised:
		if found.Bytes == 0 {
			return "uninitialised read", "use of " + object.Name + ", which has no value yet"
		}
		return "uninitialised read", access + ", where nothing has been written"
	case abi.RaceWithWrite:
		return "data race", access + " races with a write by " + other(found, r)
	case abi.RaceWithRead:
		return "data race", access + " races with a read by " + other(found, r)
	default:
		return "divergent barrier", other(found, r) + " does not come to this barrier"
	}
}

func byteCount(n uint64) string {
	if n == 1 {
		return "1 byte"
	}
	return fmt.Sprint(n, " bytes")
}

// other names the other side of a race or a barrier.
func other(found *abi.Report, r *device.Range) string {
	if found.OtherGroup == abi.Several {
		return "another work-group"
	}
	if found.OtherItem == abi.Several {
		return "another work-item"
	}
	var id [3]uint64
	group, item := uint64(found.OtherGroup), uint64(found.OtherItem)
	for d, local := range r.Local {
		groups := (r.Global[d]-1)/local + 1
		first := group % groups * local
		size := min(local, r.Global[d]-first)
		id[d] = r.Offset[d] + first + item%size
		group, item = group/groups, item/size
	}
	return "work-item " + tuple(id, r)
}

func tuple(id [3]uint64, r *device.Range) string { return parenthesised(id[:r.Dims]) }

func parenthesised[T any](list []T) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ", ") + ")"
}

package gpu

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

// fill writes the pattern at the start of the box, and then doubles what is filled until that is
// the whole: first along the row, then over rows, then over slices.
func (e *executor) fill(f *device.Fill, r *receipt) (finished bool, err error) {
	box := flatten(device.Copy{To: f.To, From: f.To, Extent: f.Extent})
	duplicate := e.copyOnGPU
	filled := device.Extent{0, 1, 1}
	if f.To.Host {
		duplicate = copyOnHost
		err = e.device.drain(e.stream, e.spinTime)
		if err == nil {
			filled[0] = uint64(len(f.Pattern))
			pattern := packed(uint64(uintptr(unsafe.Pointer(&f.Pattern[0]))), filled)
			err = copyOnHost(device.Copy{To: box.To, From: pattern, Extent: filled})
		}
	} else {
		filled[0], err = e.startRow(box.To, box.Extent[0], f.Pattern, r)
	}
	for dim, length := range box.Extent {
		for err == nil && filled[dim] < length {
			var beyond [3]uint64
			more := filled
			beyond[dim], more[dim] = filled[dim], min(filled[dim], length-filled[dim])
			err = duplicate(device.Copy{To: moved(box.To, beyond), From: box.To, Extent: more})
			filled[dim] += more[dim]
		}
	}
	return f.To.Host, err
}

// startRow fills the start of a row on the GPU, and returns how many bytes that is.
func (e *executor) startRow(row device.Place, width uint64, pattern []byte, r *receipt) (filled uint64, err error) {
	const word = 4
	repeated := bytes.Repeat(pattern, word)
	if row.Address%word == 0 && width%word == 0 && bytes.Equal(repeated[word:], repeated[:len(repeated)-word]) {
		return width, e.work.FillWords(row.Address, binary.LittleEndian.Uint32(repeated), width/word)
	}
	size := uint64(len(pattern))
	filled = min(width, largestBuffered/size*size)
	scratch, err := r.borrow(e.device.pinned, filled)
	if err != nil {
		return 0, err
	}
	seed := hostBytes(scratch.address, filled)
	for n := copy(seed, pattern); n < len(seed); {
		n += copy(seed[n:], seed[:n])
	}
	extent := device.Extent{filled, 1, 1}
	return filled, e.copyOnGPU(device.Copy{To: row, From: packed(scratch.address, extent), Extent: extent})
}

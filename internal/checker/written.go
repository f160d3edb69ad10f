package checker

import (
	"bytes"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Written records which bytes of a buffer have been given a value. Nil stands for all of them.
type Written struct {
	marks []byte
	whole atomic.Bool
}

// NewWritten returns the record of a new buffer without content; nil unless uninitialised reads are checked.
func NewWritten(size uint64) (*Written, error) {
	var w *Written
	if Level() != abi.CheckAll {
		return w, nil
	}
	marks, err := mapZeros(size)
	if err != nil {
		return nil, err
	}
	return &Written{marks: marks}, nil
}

var pageOfMarks = bytes.Repeat([]byte{1}, 4096)

// Mark notes a write that no checked kernel makes.
func (w *Written) Mark(offset, size uint64) {
	if w == nil || w.whole.Load() {
		return
	}
	if size == uint64(len(w.marks)) {
		w.whole.Store(true)
		return
	}
	for rest := w.marks[offset:][:size]; len(rest) > 0; {
		rest = rest[copy(rest, pageOfMarks):]
	}
}

// Free is called once, when no kernel uses the buffer.
func (w *Written) Free() {
	if w != nil {
		unmap(w.marks)
	}
}

func (w *Written) address(offset uint64) uint64 {
	if w == nil || w.whole.Load() {
		return 0
	}
	return addressOf(w.marks) + offset
}

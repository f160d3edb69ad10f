// Package printf turns the records that kernels leave in a printf buffer into
// text. It uses no C library, so the host's locale has no effect.
//
// A buffer is a sequence of little-endian 64-bit words. The first counts the
// record words that kernels have asked for, and the second those that fit.
// Eleven words on failed assertions follow, and then the records. A
// record is its length in words, the format's string reference, and for each
// argument a Descriptor and its values. A length of zero ends the records early.
//
// A string that is no literal is copied into a record of its own, which has all
// bits set in place of the format. Its reference has the upper 32 bits set, and
// the record's place in the buffer, in words, below them.
package printf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	// BufferBytes is the size of the buffer that a device gives each launch. A
	// call takes 16 bytes, plus 8 for each argument and 8 for each of its values.
	BufferBytes = 16 << 20
	// HeaderBytes is the size of the part of a buffer that Reset writes.
	HeaderBytes = (2 + assertionWords) * wordBytes

	wordBytes  = 8
	flushBytes = 64 << 10
)

// ErrOverflow says that some calls found the buffer full. They returned -1 and
// their text is missing.
var ErrOverflow = errors.New("the printf buffer is full, so some output is missing")

// Kind says how to read an argument's values.
type Kind uint8

// The kinds of argument.
const (
	Integer Kind = iota + 1 // one zero-extended word per lane
	Float                   // one float64 per lane
	Pointer                 // an address, then a string reference
)

// Descriptor is the word before an argument's values. Bits is an integer's width.
func Descriptor(kind Kind, bits, values int) uint64 {
	return uint64(kind) | uint64(bits)<<8 | uint64(values)<<16
}

// StringReference names an entry of the string table. Zero names no string.
func StringReference(index int) uint64 { return uint64(index+1) << 32 }

// Reset empties a buffer of the given total size. It writes only the first
// HeaderBytes, so header may be the buffer itself or a copy of its start.
func Reset(header []byte, size int) {
	clear(header[:HeaderBytes])
	binary.LittleEndian.PutUint64(header[wordBytes:], uint64((size-HeaderBytes)/wordBytes))
}

// Used is how many bytes from the start of a buffer of the given total size
// Write needs to see.
func Used(header []byte, size int) int {
	return HeaderBytes + wordBytes*int(min(word(header, 0), uint64((size-HeaderBytes)/wordBytes)))
}

// Write formats a buffer's records with the kernel's string table. It never
// splits the text of one call between writes. A buffer that a kernel has
// scribbled on gives an error.
func Write(w io.Writer, buffer []byte, table []string) error {
	records := buffer[HeaderBytes:Used(buffer, len(buffer))]
	var result error
	if word(buffer, 0) > uint64(len(records)/wordBytes) {
		result = ErrOverflow
	}
	var text []byte
	for len(records) > 0 && word(records, 0) != 0 {
		length := word(records, 0)
		if length < 2 || length > uint64(len(records)/wordBytes) {
			result = fmt.Errorf("the printf buffer is damaged: a record claims %d words", length)
			break
		}
		call := record{words: records[2*wordBytes : length*wordBytes], table: table, buffer: buffer}
		format, _ := call.text(word(records, 1)) // A copied string names no format, and prints nothing.
		text = call.format(text, format)
		records = records[length*wordBytes:]
		if len(text) >= flushBytes {
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	if len(text) > 0 {
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return result
}

func word(b []byte, index int) uint64 { return binary.LittleEndian.Uint64(b[index*wordBytes:]) }

package build

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Kind says how far a binary has been linked. The values are part of the stored format.
type Kind uint32

// The kinds of binary.
const (
	Object Kind = 1 + iota
	Library
	Executable
)

// Binary is a compiled program. It suits every device, and never changes.
type Binary struct {
	Kind Kind
	// Program is empty unless Kind is Executable.
	Program abi.Program

	bitcode []byte
	digest  protocol.Digest // of bitcode
}

// The stored format, which docs/building.md describes. Every later release must read it.
const (
	binaryMagic   = "HEDDLE\x00\x1a"
	binaryVersion = 1

	versionAt     = 8
	kindAt        = 12
	bitcodeSizeAt = 16
	bitcodeAt     = 24
)

// IsBinary reports whether data starts as a program binary does.
func IsBinary(data []byte) bool { return bytes.HasPrefix(data, []byte(binaryMagic)) }

// IsIL reports whether data starts as a SPIR-V module does, in either byte order.
func IsIL(data []byte) bool {
	return bytes.HasPrefix(data, []byte{3, 2, 0x23, 7}) || bytes.HasPrefix(data, []byte{7, 0x23, 2, 3})
}

// Encode returns the program binary that applications store.
func (b *Binary) Encode() []byte {
	out := append(make([]byte, 0, len(b.bitcode)+1024), binaryMagic...)
	out = binary.LittleEndian.AppendUint32(out, binaryVersion)
	out = binary.LittleEndian.AppendUint32(out, uint32(b.Kind))
	out = binary.LittleEndian.AppendUint64(out, uint64(len(b.bitcode)))
	out = append(out, b.bitcode...)
	producer := installed().identity
	out = protocol.Append(append(out, producer[:]...), &b.Program)
	sum := sha256.Sum256(out)
	return append(out, sum[:]...)
}

// Decode reads a program binary, and keeps no reference to data. An executable that another
// installation wrote is described anew, by the compiler.
func Decode(data []byte) (*Binary, error) {
	b, shortcut, err := unpack(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidBinary, err)
	}
	if b.Kind != Executable {
		return b, nil
	}
	producer := installed().identity
	if description, ok := bytes.CutPrefix(shortcut, producer[:]); ok && protocol.Decode(description, &b.Program) == nil {
		return b, nil
	}
	b, _, err = Link([]*Binary{b}, LinkOptions{})
	if errors.Is(err, ErrFailed) {
		return nil, fmt.Errorf("%w: %s", ErrInvalidBinary, err.Error())
	}
	return b, err
}

func unpack(data []byte) (b *Binary, shortcut []byte, err error) {
	if !IsBinary(data) {
		return nil, nil, errors.New("it was not written by Heddle")
	}
	end := len(data) - sha256.Size
	if end < bitcodeAt || len(data) > protocol.MaxMessageBytes || sha256.Sum256(data[:end]) != protocol.Digest(data[end:]) {
		return nil, nil, errors.New("it is damaged or cut short")
	}
	if version := binary.LittleEndian.Uint32(data[versionAt:]); version != binaryVersion {
		return nil, nil, fmt.Errorf("its format is version %d, and this release reads version %d", version, binaryVersion)
	}
	kind := Kind(binary.LittleEndian.Uint32(data[kindAt:]))
	size := binary.LittleEndian.Uint64(data[bitcodeSizeAt:])
	if kind < Object || kind > Executable || size == 0 || size > uint64(end-bitcodeAt) {
		return nil, nil, errors.New("its header is malformed")
	}
	body := bytes.Clone(data[bitcodeAt:end])
	return &Binary{Kind: kind, bitcode: body[:size], digest: sha256.Sum256(body[:size])}, body[size:], nil
}

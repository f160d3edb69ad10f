package build

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Kind says how far a binary has been linked.
type Kind = protocol.Kind

// The kinds of binary.
const (
	Object     = protocol.Object
	Library    = protocol.Library
	Executable = protocol.Executable
)

// Binary is a compiled program. It suits every device, and never changes.
type Binary struct {
	Kind Kind
	// Program is empty unless Kind is Executable.
	Program abi.Program

	bitcode  []byte
	digest   protocol.Digest // of bitcode
	included []protocol.File // not stored
	recipe   func() Recipe   // may be nil
}

// Digest identifies the binary's code.
func (b *Binary) Digest() protocol.Digest { return b.digest }

// IsBinary reports whether data starts as a program binary does.
func IsBinary(data []byte) bool { return bytes.HasPrefix(data, []byte(protocol.BinaryMagic)) }

// IsIL reports whether data starts as a SPIR-V module does, in either byte order.
func IsIL(data []byte) bool {
	return bytes.HasPrefix(data, []byte{3, 2, 0x23, 7}) || bytes.HasPrefix(data, []byte{7, 0x23, 2, 3})
}

// Encode returns the program binary that applications store.
func (b *Binary) Encode() []byte {
	return protocol.EncodeBinary(b.Kind, b.bitcode, installed().identity, &b.Program)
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
	kind, bitcode, shortcut, err := protocol.DecodeBinary(data)
	digest := sha256.Sum256(bitcode)
	recipe := sync.OnceValue(func() Recipe { return cachedRecipe(digest) })
	return &Binary{Kind: kind, bitcode: bitcode, digest: digest, recipe: recipe}, shortcut, err
}

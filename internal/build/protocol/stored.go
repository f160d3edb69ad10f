package protocol

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
)

// This file holds the formats that users store, which docs/building.md describes. Every later
// release must read them.

// Kind says how far a binary has been linked. The values are stored.
type Kind uint32

// The kinds of binary.
const (
	Object Kind = 1 + iota
	Library
	Executable
)

// The layout of a program binary.
const (
	BinaryMagic   = "HEDDLE\x00\x1a"
	binaryVersion = 1

	versionAt     = 8
	kindAt        = 12
	bitcodeSizeAt = 16
	bitcodeAt     = 24
)

// EncodeBinary makes a program binary. Its shortcut is the description, for the producer alone to read.
func EncodeBinary(kind Kind, bitcode []byte, producer Digest, description *abi.Program) []byte {
	out := append(make([]byte, 0, len(bitcode)+1024), BinaryMagic...)
	out = binary.LittleEndian.AppendUint32(out, binaryVersion)
	out = binary.LittleEndian.AppendUint32(out, uint32(kind))
	out = binary.LittleEndian.AppendUint64(out, uint64(len(bitcode)))
	out = append(out, bitcode...)
	out = Append(append(out, producer[:]...), description)
	sum := sha256.Sum256(out)
	return append(out, sum[:]...)
}

// DecodeBinary returns copies of a program binary's parts.
func DecodeBinary(data []byte) (kind Kind, bitcode, shortcut []byte, err error) {
	if !bytes.HasPrefix(data, []byte(BinaryMagic)) {
		return 0, nil, nil, errors.New("it was not written by Heddle")
	}
	end := len(data) - sha256.Size
	if end < bitcodeAt || len(data) > MaxMessageBytes || sha256.Sum256(data[:end]) != Digest(data[end:]) {
		return 0, nil, nil, errors.New("it is damaged or cut short")
	}
	if version := binary.LittleEndian.Uint32(data[versionAt:]); version != binaryVersion {
		return 0, nil, nil, fmt.Errorf("its format is version %d, and this release reads version %d", version, binaryVersion)
	}
	kind = Kind(binary.LittleEndian.Uint32(data[kindAt:]))
	size := binary.LittleEndian.Uint64(data[bitcodeSizeAt:])
	if kind < Object || kind > Executable || size == 0 || size > uint64(end-bitcodeAt) {
		return 0, nil, nil, errors.New("its header is malformed")
	}
	body := bytes.Clone(data[bitcodeAt:end])
	return kind, body[:size], body[size:], nil
}

// The layout of a device image.
const (
	ImageMagic   = "HEDDLE\x00\x1b"
	imageVersion = 1

	architectureAt = 12
	binarySizesAt  = 16
	// ImageHeaderBytes is how much of an image tells its size.
	ImageHeaderBytes = 32
)

// Image is the device code of a HIP or CUDA source.
type Image struct {
	// Architecture is the compute capability that the source was told of, such as 75.
	Architecture uint32
	// Binary is a program binary. Debug is empty, or the same program built for a debugger.
	Binary, Debug []byte
}

// Encode returns the image as an executable holds it.
func (i *Image) Encode() []byte {
	header := binary.LittleEndian.AppendUint32([]byte(ImageMagic), imageVersion)
	header = binary.LittleEndian.AppendUint32(header, i.Architecture)
	header = binary.LittleEndian.AppendUint64(header, uint64(len(i.Binary)))
	header = binary.LittleEndian.AppendUint64(header, uint64(len(i.Debug)))
	return slices.Concat(header, i.Binary, i.Debug)
}

// ImageSize returns the size of the image that starts with these bytes, if one does.
func ImageSize(header []byte) (size uint64, ok bool) {
	if len(header) < ImageHeaderBytes || !bytes.HasPrefix(header, []byte(ImageMagic)) {
		return 0, false
	}
	first, second := binary.LittleEndian.Uint64(header[binarySizesAt:]), binary.LittleEndian.Uint64(header[binarySizesAt+8:])
	return ImageHeaderBytes + first + second, max(first, second) <= MaxMessageBytes
}

// DecodeImage returns an image that shares memory with data, which may go on after it.
func DecodeImage(data []byte) (Image, error) {
	size, ok := ImageSize(data)
	if !ok {
		return Image{}, errors.New("it is not device code from Heddle's compilers")
	}
	if size > uint64(len(data)) {
		return Image{}, errors.New("it is cut short")
	}
	if version := binary.LittleEndian.Uint32(data[versionAt:]); version != imageVersion {
		return Image{}, fmt.Errorf("its format is version %d, and this release reads version %d", version, imageVersion)
	}
	split := ImageHeaderBytes + binary.LittleEndian.Uint64(data[binarySizesAt:])
	return Image{binary.LittleEndian.Uint32(data[architectureAt:]), data[ImageHeaderBytes:split], data[split:size]}, nil
}

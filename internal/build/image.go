package build

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// ImageHeaderBytes is how much of a device image tells its size.
const ImageHeaderBytes = protocol.ImageHeaderBytes

// Image is the device code of a HIP or CUDA source.
type Image struct {
	// Architecture is the compute capability that the source was told of, such as 75.
	Architecture uint32
	// Binary is an Object if the code is relocatable.
	Binary *Binary
}

// ImageSize returns the size of the device image that starts with these bytes, if one does.
func ImageSize(header []byte) (size uint64, ok bool) { return protocol.ImageSize(header) }

// DecodeImage reads a device image, and keeps no reference to data. Of two builds it takes the
// debugger's if the settings ask for -g or for checks.
func DecodeImage(data []byte) (*Image, error) {
	stored, err := protocol.DecodeImage(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidBinary, err)
	}
	wanted, err := ParseOptions("")
	if err != nil {
		return nil, err
	}
	if (wanted.Debug || wanted.Checked) && len(stored.Debug) > 0 {
		stored.Binary = stored.Debug
	}
	binary, err := Decode(stored.Binary)
	if err != nil {
		return nil, err
	}
	return &Image{stored.Architecture, binary}, nil
}

// LinkImages joins relocatable images into one that can be loaded.
func LinkImages(images [][]byte) (linked []byte, log string, err error) {
	var result protocol.Image
	binaries := make([]*Binary, len(images))
	for i, data := range images {
		image, err := DecodeImage(data)
		if err != nil {
			return nil, "", err
		}
		binaries[i], result.Architecture = image.Binary, max(result.Architecture, image.Architecture)
	}
	executable, log, err := Link(binaries, LinkOptions{})
	if err != nil {
		return nil, log, err
	}
	result.Binary = executable.Encode()
	return result.Encode(), log, nil
}

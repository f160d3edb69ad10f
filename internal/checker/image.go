package checker

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/image"
)

// pixelName words the place of an access. The layout is nil for an image that is no argument.
func pixelName(found *abi.Report, layout *image.Layout) string {
	place, level := found.Pixel()
	dimensions := len(place)
	if layout != nil {
		dimensions = layout.Kind.Dimensions()
	}
	name := "pixel " + parenthesised(place[:dimensions])
	if layout != nil && layout.Kind.IsArray() && place[2] != 0 {
		name += fmt.Sprint(" in layer ", place[2])
	}
	if level != 0 {
		name += fmt.Sprint(" at level ", level)
	}
	return name
}

func imageSize(layout *image.Layout) string {
	if layout == nil {
		return ""
	}
	text := fmt.Sprint(", which has ", layout.Width)
	for _, size := range []uint64{layout.Height, layout.Depth}[:layout.Kind.Dimensions()-1] {
		text += fmt.Sprint(" x ", size)
	}
	text += " pixels"
	if layout.Kind.IsArray() {
		text += fmt.Sprintf(" in each of %d layers", layout.Layers)
	}
	if layout.Levels > 1 {
		text += fmt.Sprintf(" at the first of %d levels", layout.Levels)
	}
	return text
}

package gpu

import (
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
)

// Language lists what programs for a GPU can use.
var Language = sync.OnceValue(func() *build.Language { return device.NewLanguage(nil, abi.WarpSize) })

package loader

import (
	"debug/elf"
	"fmt"
	"os"
	"syscall"

	"github.com/heddle-cl/heddle/internal/settings"
)

func perfMapPath() string { return fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()) }

// tellPerf appends the image's functions to the file where perf looks for them. Of several
// names for one address it keeps the first, which is a local one if there is any.
// A profile without names is no reason to fail a launch, so errors are dropped.
func tellPerf(img *image) {
	if !settings.PerfMap.Get() {
		return
	}
	var lines []byte
	named := map[uint64]bool{}
	for i, sym := range img.file.symbols {
		if address := img.addresses[i]; elf.ST_TYPE(sym.Info) == elf.STT_FUNC && img.defines(sym) && !named[address] {
			named[address] = true
			lines = fmt.Appendf(lines, "%x %x %s\n", address, sym.Size, sym.Name)
		}
	}
	f, err := os.OpenFile(perfMapPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return
	}
	_, _ = f.Write(lines)
	_ = f.Close()
}

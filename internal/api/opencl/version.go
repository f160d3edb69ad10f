package opencl

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/release"
)

// apiVersion is a version of OpenCL as __OPENCL_VERSION__ spells it, such as 310.
type apiVersion uint32

func (v apiVersion) numeric() uint32 { return cl.Version(uint32(v/100), uint32(v/10%10), 0) }

func (v apiVersion) text() string {
	return fmt.Sprintf("OpenCL %d.%d Heddle %s", v/100, v/10%10, release.Version)
}

func (d *computeDevice) version() apiVersion { return apiVersion(d.info.Language.Version) }

func platformVersion() apiVersion {
	var version apiVersion
	for _, d := range possibleRoots() {
		version = max(version, d.version())
	}
	return cmp.Or(version, 300)
}

// buildStamp changes with every build, since clients key their caches on the driver's version.
var buildStamp = sync.OnceValue(func() uint64 {
	stamp := fnv.New64a()
	fmt.Fprint(stamp, checker.On()) // an ordinary binary has no source lines
	_ = filepath.WalkDir(host.directory.text()+"/", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if file, err := entry.Info(); err == nil && !entry.IsDir() {
			fmt.Fprintln(stamp, file.Name(), file.Size(), file.ModTime().UnixNano())
		}
		return nil
	})
	return stamp.Sum64()
})

func driverVersion() string { return fmt.Sprintf("%s+%08x", release.Version, uint32(buildStamp())) }

func driverUUID() value {
	sum := fnv.New128a()
	fmt.Fprint(sum, "Heddle ", driverVersion())
	return sum.Sum(nil)
}

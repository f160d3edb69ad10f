package doctor

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	systemVendors = "/etc/OpenCL/vendors"
	register      = "install Heddle's package, or run: eval \"$(heddle env)\""
)

// checkLoader asks the loader as a program would, and repeats the loader's search to find the cause if Heddle is missing.
func checkLoader() Finding {
	library, vendors := findLoader()
	names, err := platformNames(library)
	if err != nil {
		return Finding{"loader", Problem, err.Error(), "install an OpenCL loader, such as Debian's ocl-icd-libopencl1"}
	}
	if slices.Contains(names, "Heddle") {
		return Finding{"loader", OK, "OpenCL programs see " + strings.Join(names, ", "), ""}
	}
	return Finding{"loader", Problem, "OpenCL programs do not see Heddle: " + whyUnlisted(vendors), register}
}

// findLoader returns the loader of the programs that are installed with this one, and its folder of drivers.
func findLoader() (library, vendors string) {
	const name = "libOpenCL.so.1"
	self, _ := os.Executable() // Without it, only the system's loader is found.
	prefix := filepath.Join(self, "../..")
	if conda := filepath.Join(prefix, "lib", name); exists(conda) && exists(filepath.Join(prefix, "conda-meta")) {
		return conda, filepath.Join(prefix, systemVendors)
	}
	// Beside Heddle's wheel may lie PyOpenCL's, whose loader needs the variable that PyOpenCL sets.
	pyopencl := filepath.Join(prefix, "../pyopencl")
	if bundled, _ := fs.Glob(os.DirFS(pyopencl), ".libs/libOpenCL*"); bundled != nil && os.Setenv("PYOPENCL_HOME", pyopencl) == nil {
		return filepath.Join(pyopencl, bundled[0]), systemVendors
	}
	return name, systemVendors
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func whyUnlisted(defaultVendors string) string {
	override := os.Getenv("OCL_ICD_VENDORS")
	vendors := cmp.Or(override, os.Getenv("OPENCL_VENDOR_PATH"), defaultVendors)
	where := vendors
	if override != "" {
		where = "OCL_ICD_VENDORS=" + vendors
	}
	if strings.Contains(filepath.Base(vendors), "libheddle") {
		return whyUnusable(where, vendors)
	}
	files := []string{vendors}
	if entries, err := os.ReadDir(vendors); err == nil {
		for _, entry := range entries {
			files = append(files, filepath.Join(vendors, entry.Name()))
		}
	} else if os.IsNotExist(err) || os.IsPermission(err) {
		return fmt.Sprintf("the loader cannot read %s (%v)", where, err)
	}
	for _, file := range files {
		if filepath.Ext(file) != ".icd" {
			continue
		}
		contents, err := os.ReadFile(file)
		if err != nil && strings.Contains(filepath.Base(file), "heddle") {
			return err.Error()
		}
		if library := strings.TrimSpace(string(contents)); strings.Contains(library, "libheddle") {
			return whyUnusable(file, library)
		}
	}
	return "no .icd file in " + where + " names libheddle.so"
}

func whyUnusable(source, library string) string {
	if _, err := open(library); err != nil {
		return fmt.Sprintf("%s names a library that does not load: %v", source, err)
	}
	cores, _ := filepath.Glob(filepath.Join(filepath.Dir(library), "heddle", "libheddle*.so"))
	if len(cores) == 0 {
		return fmt.Sprintf("%s has no folder heddle beside it with the rest of the driver", library)
	}
	return fmt.Sprintf("%s loads but offers no platform; run a program with HEDDLE_LOG=1 for the reason", library)
}

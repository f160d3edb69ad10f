package install

import (
	"debug/elf"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// glibcLibraries are all that a package may need of the machine. With no libstdc++ among them, it
// can need no version of that.
var glibcLibraries = []string{"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}

// expectPortable requires that the programs and libraries under prefix ask for no more than RHEL 8 has.
func expectPortable(t *testing.T, prefix string) {
	t.Helper()
	var names []string
	err := filepath.WalkDir(prefix, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if file, err := elf.Open(path); err == nil {
			defer file.Close()
			names = append(names, entry.Name())
			if needs := tooNewIn(t, file); needs != nil {
				t.Errorf("%s needs %v", path, needs)
			}
		}
		return nil
	})
	for _, want := range []string{"heddle", "heddle-compiler", "libheddle.so", "libheddle-core.so", "libheddle-hip.so", "libsleef.so.3", "libomp.so.5"} {
		if !slices.Contains(names, want) {
			t.Errorf("found no %s (%v)", want, err)
		}
	}
}

func tooNewIn(t *testing.T, file *elf.File) (needs []string) {
	const relr, abiTag = elf.DynTag(36), ".note.ABI-tag"
	if note := file.Section(abiTag); note != nil {
		if data, err := note.Data(); err != nil || slices.Compare([]byte{data[20], data[24]}, []byte{4, 18}) > 0 {
			needs = append(needs, "a later Linux than 4.18")
		}
	}
	if file.SectionByType(elf.SHT_DYNAMIC) == nil {
		return needs
	}
	if packed, _ := file.DynValue(relr); packed != nil {
		needs = append(needs, "DT_RELR")
	}
	libraries, err := file.DynamicVersionNeeds()
	if err != nil {
		t.Fatal(err)
	}
	for _, library := range libraries {
		for _, version := range library.Needs {
			number, _, _ := strings.Cut(strings.TrimPrefix(version.Dep, "GLIBC_2."), ".")
			if minor, err := strconv.Atoi(number); err != nil || minor > 28 {
				needs = append(needs, version.Dep)
			}
		}
	}
	imported, err := file.ImportedLibraries()
	if err != nil {
		t.Fatal(err)
	}
	return append(needs, slices.DeleteFunc(imported, func(name string) bool { return slices.Contains(glibcLibraries, name) })...)
}

func TestAnOrdinaryBuildIsNotPortable(t *testing.T) {
	file, err := elf.Open(cltest.InBuild("lib/libheddle.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if needs := tooNewIn(t, file); !slices.Contains(needs, "GLIBC_2.34") {
		t.Errorf("the check finds only %v", needs)
	}
}

// checkOnOldGlibc runs the installation under prefix on glibc 2.28 itself, and changes its tool for that.
// The conda environment has that glibc, and programs and a C++ library that run on it.
func checkOnOldGlibc(t *testing.T, prefix, conda string) {
	t.Helper()
	output := sh(t, t.TempDir(), `
		glibc=$(echo "$2"/*-conda-linux-gnu/sysroot/lib64)
		ln -s "$glibc" glibc
		linker=$PWD/glibc/ld-2.28.so
		libraries=$glibc:$2/lib
		"$1/bin/heddle" nvcc -Xcompiler -fopenmp "$3/test/install/testdata/threads.cu" -o threads
		"$4" "$PWD"
		for program in "$1/bin/heddle" threads; do
			patchelf --set-interpreter "$linker" "$program"
		done
		eval "$(LD_LIBRARY_PATH=$libraries "$1/bin/heddle" env)"
		old() { LD_LIBRARY_PATH=$libraries LD_BIND_NOW=1 LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded "$@"; }
		old "$1/bin/heddle" doctor
		old "$1/bin/heddle" profile -- "$linker" "$2/bin/python" "$3/examples/python/softmax.py"
		old "$linker" "$2/bin/python" "$3/test/install/testdata/fork.py"
		old ./threads
		grep -h 'calling init' loaded.* | cut -f2 | sort -u`, prefix, conda, cltest.Root(), oldglibc(t))
	expect(t, output, "Heddle agrees with NumPy", "the sum is 360", "glibc 2.28: parent and child agree", "sysroot/lib64/libc.so.6", "libsleef.so.3", "libomp.so.5")
	if strings.Contains(output, "init: /lib") || strings.Contains(output, "init: /usr") {
		t.Errorf("a library of this machine was loaded:\n%s", output)
	}
}

// oldglibc builds the packages' converter, for programs that are linked on this machine.
func oldglibc(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "oldglibc")
	sh(t, t.TempDir(), `go -C "$1" build -o "$2" ./packaging/oldglibc`, cltest.Root(), path)
	return path
}

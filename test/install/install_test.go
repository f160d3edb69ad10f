// Package install tests the ways to install Heddle. They start from the checkout's build
// or, under -clone (`make test-clone`), from a fresh clone that is gone before anything runs.
package install

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var (
	clone = flag.Bool("clone", false, "build the packages in a fresh clone")
	full  = flag.Bool("full", false, "also test the conda package, more programs, and a run on glibc 2.28")
)

// sh runs a script that must succeed, in a folder, with no trace of the checkout in its
// environment. It returns the output.
func sh(t *testing.T, folder, script string, args ...string) string {
	t.Helper()
	settings := []string{"OCL_ICD_VENDORS", "MAKEFLAGS", "MAKELEVEL", "XDG_CACHE_HOME=" + t.TempDir()}
	cmd := cltest.Command(t, settings, "bash", append([]string{"-euo", "pipefail", "-c", script, "script"}, args...)...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func TestInstallations(t *testing.T) {
	work := t.TempDir()
	source := cltest.Root()
	if *clone {
		source = filepath.Join(work, "clone")
		sh(t, work, `git clone -q "file://$1" clone && make -C clone -j"$(nproc)"`, cltest.Root())
	}
	// Other tests are using the build, so make must not touch it.
	const build = `make -s -j3 -o all -o native-tool -C "$1" LEVEL=1 PACKAGES="$PWD" DESTDIR="$PWD/staged" PREFIX="$PWD/my prefix" `
	sh(t, work, build+"wheel deb dist install", source)
	var conda string
	if *full {
		sh(t, work, build+"conda", source)
		conda = newConda(t, work)
	}
	if *clone {
		sh(t, work, "rm -rf clone")
	}

	t.Run("deb", func(t *testing.T) {
		t.Parallel()
		depends := sh(t, work, "dpkg-deb --field heddle_*.deb Depends")
		for _, tool := range []string{"llvm", "clang", "lld", "binutils", "-dev"} {
			if strings.Contains(depends, tool) {
				t.Errorf("the package depends on %s", depends)
			}
		}
		const dpkg = "PATH=$PATH:/usr/sbin:/sbin dpkg --root=root --log=/dev/null --force-depends,not-root"
		sh(t, work, "mkdir -p root/var/lib/dpkg root/etc/OpenCL/vendors; echo other.so >root/etc/OpenCL/vendors/other.icd; "+dpkg+" -i heddle_*.deb")
		check(t, work+"/root/usr", `export OCL_ICD_VENDORS="$1$(cat "$1"/etc/OpenCL/vendors/heddle.icd)"`, work+"/root")
		sh(t, work, dpkg+" --remove heddle; rm -r root/var")
		expectOnly(t, work+"/root", "other.icd")
	})
	t.Run("dist", func(t *testing.T) {
		t.Parallel()
		sh(t, work, `tar xf heddle-*.tar.gz; mv heddle-*-x86_64 "it's moved"`)
		check(t, work+"/it's moved", `eval "$("$1"/bin/heddle env)"`, work+"/it's moved")
		expectPortable(t, work+"/it's moved")
	})
	t.Run("wheel", func(t *testing.T) {
		t.Parallel()
		testWheel(t, work)
	})
	if *full {
		t.Run("glibc 2.28", func(t *testing.T) {
			tree := t.TempDir()
			sh(t, work, `tar xf heddle-*.tar.gz --strip-components=1 -C "$1"`, tree)
			checkOnOldGlibc(t, tree, conda)
		})
		t.Run("conda", func(t *testing.T) { testConda(t, work, conda) })
	}
	t.Run("install", func(t *testing.T) {
		t.Parallel()
		prefix := work + "/my prefix"
		sh(t, work, `mv "staged$1" "$1"; touch "$1/lib/other.so"`, prefix)
		expectOnly(t, work+"/staged")
		check(t, prefix, `export OCL_ICD_VENDORS="$1/etc/OpenCL/vendors/"`, prefix)
		sh(t, work, `make -s -C "$1" uninstall PREFIX="$2"`, cltest.Root(), prefix)
		expectOnly(t, prefix, "other.so")
	})
}

// check tries the installation under prefix, after the commands that select it.
func check(t *testing.T, prefix, selection, argument string) {
	t.Helper()
	output := sh(t, t.TempDir(), selection+`
		"$2/bin/heddle" doctor
		export LD_DEBUG=files LD_DEBUG_OUTPUT=loaded
		clinfo --list
		PATH= /usr/bin/python3 "$3/examples/python/softmax.py"
		"$2/bin/heddle" hipcc "$3/examples/hip/histogram.hip" -MD -o histogram
		./histogram
		cat loaded.* histogram.d`, argument, prefix, cltest.Root())
	expect(t, output, "Platform #0: Heddle\n", "Heddle agrees with NumPy", "40000 times", prefix+"/lib/heddle/heddle-compiler")
	for _, unwanted := range []string{cltest.Root() + "/build", "libLLVM", "libclang"} {
		if strings.Contains(output, unwanted) {
			t.Errorf("the installation uses %s", unwanted)
		}
	}
	sh(t, prefix, "ls include/CL/cl_heddle.h share/man/man1/heddle-run.1* share/bash-completion/completions/heddle share/doc/heddle/licences/{llvm-22-dev,libsleef3,go}.txt")
	megabytes, _, _ := strings.Cut(sh(t, prefix, "du -s --block-size=MB"), "MB")
	if n, err := strconv.Atoi(megabytes); err != nil || n >= 150 {
		t.Errorf("the installation takes %s MB", megabytes)
	}
	t.Logf("%s MB", megabytes)
}

func expect(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in the output, which begins:\n%.3000s", want, output)
		}
	}
}

// expectOnly requires that a tree holds no files but those named.
func expectOnly(t *testing.T, tree string, want ...string) {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS(tree), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && (!entry.IsDir() || strings.Contains(entry.Name(), "heddle")) {
			names = append(names, entry.Name())
		}
		return err
	})
	if err != nil || strings.Join(names, " ") != strings.Join(want, " ") {
		t.Errorf("%s holds %v, want %v (%v)", tree, names, want, err)
	}
}

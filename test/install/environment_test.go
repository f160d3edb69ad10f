package install

import (
	"os"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// addOtherDriver registers a second platform, named Other, in an environment.
func addOtherDriver(t *testing.T, environment string) {
	sh(t, environment, `
		cc -Wall -Wextra -Werror -Wno-unused-parameter -shared -fPIC -Wl,-Bsymbolic "$1/test/install/testdata/other.c" -o other.so
		mkdir -p etc/OpenCL/vendors
		echo "$PWD/other.so" >etc/OpenCL/vendors/other.icd`, cltest.Root())
}

const listPlatforms = `python -c 'import pyopencl; print(sorted(p.name for p in pyopencl.get_platforms()))'`

// checkEnvironment uses an environment with nothing but its bin on PATH.
func checkEnvironment(t *testing.T, environment, prefix string) {
	t.Helper()
	output := sh(t, t.TempDir(), `
		PATH=$1/bin:/usr/bin:/bin
		heddle doctor
		python -c 'import subprocess; subprocess.run(["clinfo", "--list"])'
		PYOPENCL_CTX=Heddle python "$2/examples/python/softmax.py"
		eval "$(heddle env --compilers | grep -v OCL_ICD)"
		nvcc -Xcompiler -fopenmp "$2/test/install/testdata/threads.cu" -lcudart -o threads
		./threads`, environment, cltest.Root())
	expect(t, output, prefix+"/lib/heddle/heddle-compiler", ": Heddle\n", ": Other\n", "Heddle agrees with NumPy", "the sum is 360")
	if n := strings.Count(output, ": Heddle\n"); n != 1 {
		t.Errorf("Heddle is listed %d times:\n%s", n, output)
	}
	if !*full {
		return
	}
	output = sh(t, t.TempDir(), `
		go -C "$2" build -o "$PWD/pi" ./examples/go
		PATH=$1/bin:/usr/bin:/bin
		./pi
		heddle profile -- python "$2/examples/python/softmax.py"
		heddle hipcc "$2/examples/hip/histogram.hip" -o histogram
		./histogram
		eval "$(heddle env --compilers)"
		cmake -S "$2/test/hip/testdata/project" -B out -DLANGUAGE=CUDA && cmake --build out && out/main`, environment, cltest.Root())
	expect(t, output, "pi is about 3.14", "Heddle agrees with NumPy", "softmax ", "40000 times", "\n149\n")
}

// filesIn lists a tree, without what Python and conda keep of their own.
func filesIn(t *testing.T, tree string) string {
	return sh(t, tree, `find . -path ./conda-meta -prune -o ! -type d ! -name '*.pyc' -print -o -ipath '*heddle*' -print | sort`)
}

func expectFiles(t *testing.T, tree, want string) {
	t.Helper()
	for line := range strings.Lines(filesIn(t, tree)) {
		if !strings.Contains(want, line) {
			t.Errorf("the removal leaves %s", line)
		}
	}
}

func testWheel(t *testing.T, work string) {
	venv := work + "/my venv"
	sh(t, work, `/usr/bin/python3 -m venv --without-pip --system-site-packages "$1"`, venv)
	addOtherDriver(t, venv)
	before := filesIn(t, venv)
	sh(t, work, `test "$(stat -c %s heddle_cl-*.whl)" -lt 100000000; "$1/bin/python" -m pip install -q --no-index heddle_cl-*-manylinux_2_28_*.whl`, venv)
	prefix := sh(t, work, `printf %s "$1"/lib/python*/site-packages/heddle_cl`, venv)

	// Python's view of the drivers, after some commands.
	platforms := func(commands string) string {
		return sh(t, work, `PATH=$1/bin:$PATH; `+commands+" "+listPlatforms, venv, prefix)
	}
	if os.Geteuid() == 0 {
		temporary := t.TempDir()
		expect(t, platforms(`chown 1 "$2"; TMPDIR='`+temporary+`'`), "'Heddle'", "'Other'")
		sh(t, prefix, `ls "$1"/heddle-0/*/1.icd; test -z "$(find . -name '*.icd')"; chown 0 .`, temporary)
	}
	// With a file in the folder's place, no start can write it.
	sh(t, prefix, `"$1/bin/python" -c pass; f=$(echo heddle-vendors-*); rm -r "$f"; touch "$f"; listed=$(cat ../heddle_cl-*/RECORD)
		TMPDIR=$2 "$1/bin/python" -c pass; rm "$f"; test "$(cat ../heddle_cl-*/RECORD)" = "$listed"`, venv, t.TempDir())
	expectPortable(t, prefix)
	checkEnvironment(t, venv, prefix)
	expect(t, platforms(`OCL_ICD_VENDORS=$1/other.so`), "['Other']")
	expect(t, platforms(`OCL_ICD_VENDORS=/gone/heddle-vendors-0/`), "'Heddle'", "'Other'")

	sh(t, work, `"$1/bin/python" -O -c pass; "$1/bin/python" -m pip uninstall -q -y heddle-cl`, venv)
	expectFiles(t, venv, before)
}

// newConda returns an environment with PyOpenCL and glibc 2.28.
func newConda(t *testing.T, work string) string {
	conda := work + "/my conda"
	sh(t, work, `micromamba create -q -y -p "$1" -c conda-forge pyopencl clinfo ocl-icd-system sysroot_linux-64=2.28`, conda)
	return conda
}

func testConda(t *testing.T, work, conda string) {
	addOtherDriver(t, conda)
	before := filesIn(t, conda)
	sh(t, work, `micromamba install -q -y -p "$1" -c "$PWD/conda" -c conda-forge heddle-cl`, conda)
	expect(t, sh(t, conda, "cat conda-meta/heddle-cl-*.json"), `"ocl-icd-system"`, `"__glibc >=2.28"`)
	// Only Heddle's files are held to its rules.
	own := t.TempDir()
	sh(t, conda, `cp -R --parents bin/heddle lib/heddle* lib/libheddle* "$1"`, own)
	expectPortable(t, own)
	checkEnvironment(t, conda, conda)
	sh(t, work, `micromamba remove -q -y -p "$1" heddle-cl`, conda)
	expectFiles(t, conda, before)
}

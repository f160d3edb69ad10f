package hip

import (
	"path/filepath"
	"testing"
)

func TestLibrariesComeAndGoAndChildrenStartAfresh(t *testing.T) {
	t.Parallel()
	plugin, host := compile(t, "testdata/plugin.hip", "-shared", "-fPIC"), filepath.Join(t.TempDir(), "host")
	run(t, "", nil, "g++", "testdata/lifetime.cpp", "-ldl", "-o", host)
	run(t, "", onCPU, host, plugin)
}

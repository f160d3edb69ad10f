package gpu

import (
	"path/filepath"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// The stand-in has two GPUs, and faults if the host touches their memory.
func TestHIPMovesMemoryAmongDevices(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "program")
	if output, err := cltest.Command(t, nil, cltest.InBuild("bin/heddle"), "hipcc", "testdata/devices.hip", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, peers := range []string{"STAND_IN_PEERS", "STAND_IN_PEERS=1"} {
		if output, err := cltest.Command(t, withStandIn(t, "HEDDLE_DEVICES", peers), program).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", peers, err, output)
		}
	}
}

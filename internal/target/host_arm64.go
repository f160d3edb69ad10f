package target

import (
	"errors"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// HostTriple names the host's processor family and system to clang, and HostCharIsUnsigned is from its C ABI.
const HostTriple, HostCharIsUnsigned = "aarch64-linux-gnu", true

// sveBytes is the length of an SVE register, or 0. Each thread may change its own, so it is read as
// the library loads, where the worker pool reads it too.
var sveBytes = func() int {
	setting, err := unix.PrctlRetInt(unix.PR_SVE_GET_VL, 0, 0, 0, 0)
	if err != nil || !cpu.ARM64.HasSVE {
		return 0
	}
	return setting & unix.PR_SVE_VL_LEN_MASK
}()

// armCores holds Arm's own designs by the "CPU part" of /proc/cpuinfo. Each Cortex core is tuned as its Neoverse twin.
var armCores = map[string]struct{ name, tune string }{
	"0xd03": {"Cortex-A53", ""}, "0xd05": {"Cortex-A55", ""}, "0xd08": {"Cortex-A72", ""},
	"0xd0c": {"Neoverse-N1", "neoverse-n1"}, "0xd0b": {"Cortex-A76", "neoverse-n1"},
	"0xd49": {"Neoverse-N2", "neoverse-n2"}, "0xd47": {"Cortex-A710", "neoverse-n2"},
	"0xd8e": {"Neoverse-N3", "neoverse-n3"},
	"0xd40": {"Neoverse-V1", "neoverse-v1"}, "0xd44": {"Cortex-X1", "neoverse-v1"},
	"0xd4f": {"Neoverse-V2", "neoverse-v2"}, "0xd4e": {"Cortex-X3", "neoverse-v2"},
	"0xd84": {"Neoverse-V3", "neoverse-v3"},
}

func (p Processor) armCore() (name, tune string) {
	const arm = "0x41"
	if p.Facts["CPU implementer"] != arm {
		return "", ""
	}
	core := armCores[p.Facts["CPU part"]]
	return core.name, core.tune
}

// Name is what the processor's maker calls it, or "".
func (p Processor) Name() string {
	name, _ := p.armCore()
	return name
}

// hostTargets lists the targets that the processor runs, narrowest first. Linux reports only the
// features that all cores have.
func hostTargets(p Processor) ([]Target, error) {
	has := &cpu.ARM64
	if !has.HasFP || !has.HasASIMD {
		return nil, errors.New("the processor lacks Advanced SIMD")
	}
	core := ARM64Core{LSE: has.HasATOMICS, RCpc: has.HasLRCPC, Half: has.HasFPHP && has.HasASIMDHP, Dot: has.HasASIMDDP, SVE2: has.HasSVE2}
	_, core.Tune = p.armCore()
	targets := []Target{NEON(core)}
	// The vectoriser has at most 16 lanes to a register, and no processor has more.
	if Sizes(16 | 32 | 64).Has(uint64(sveBytes)) {
		targets = append(targets, SVE(sveBytes, core))
	}
	return targets, nil
}

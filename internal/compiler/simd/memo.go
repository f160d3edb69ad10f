package simd

import (
	"crypto/sha256"
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// memoBytes bounds the machine code in a Memo.
const memoBytes = 32 << 20

// Memo holds machine code by the optimised work-item that it was made from. Tuners and code
// generators build many programs that differ in nothing that a given kernel uses; the disk cache
// tells those apart, and the steps that a Memo saves are most of a build.
// The zero Memo is empty. It serves one goroutine at a time.
type Memo struct {
	code  map[fingerprint]abi.CPUCode
	bytes int
}

type fingerprint [sha256.Size]byte

// fingerprintOf covers all that lowering reads. Bitcode would also list what the module once used.
func fingerprintOf(job *frame.Job) fingerprint {
	settled := []any{job.Generate, job.LocalBytes, job.Structs, job.PrivateCopies, job.InLockStep}
	return sha256.Sum256(fmt.Appendf(nil, "%#v\n%s", settled, job.Module))
}

func (m *Memo) add(key fingerprint, code abi.CPUCode) {
	if m.code == nil || m.bytes > memoBytes {
		*m = Memo{code: map[fingerprint]abi.CPUCode{}}
	}
	m.code[key] = code
	m.bytes += len(code.Object)
}

package nvptx

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// signalEnd has the first thread write the ticket, after all that the block has written.
const signalEnd = `{
	.reg .pred p;
	.reg .b32 x, y, z;
	setp.eq.u64 p, $0, 0;
	@p bra DONE;
	barrier.sync 0;
	mov.u32 x, %tid.x;
	mov.u32 y, %tid.y;
	mov.u32 z, %tid.z;
	or.b32 x, x, y;
	or.b32 x, x, z;
	setp.eq.u32 p, x, 0;
	@p st.release.sys.global.u64 [$0], $1;
DONE:
	}`

// addSignal lets a small launch tell the host of its end. A kernel with barriers or warp functions
// cannot: those count on a thread that returns to be gone. It runs late, so that no store moves past it.
func (c *compilation) addSignal() error {
	if !c.code.Signals {
		return nil
	}
	entry := c.module.Function(abi.GPUEntry)
	for _, block := range entry.Blocks() {
		if end := block.Terminator(); end.Opcode() == llvm.Ret {
			c.Before(end)
			c.AssemblyWithEffects(c.module.Context().Void(), signalEnd, "l,l,~{memory}",
				c.launchField(entry, unsafe.Offsetof(layout.Signal), c.i64), c.launchField(entry, unsafe.Offsetof(layout.Ticket), c.i64))
		}
	}
	return nil
}

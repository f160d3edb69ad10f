package nvptx

import (
	"unsafe"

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

// addSignal lets a launch of one block tell the host of its end, sooner than an event would. Only
// launches that are small enough for programmatic dependent launch are worth it.
//
// Every thread waits at the signal's barrier when it returns. So the kernel must not synchronise:
// its own barriers and votes count on a thread that returns to be gone. The barrier orders the block's
// writes before the release. The pass runs after the optimiser, so that no store moves past it.
func (u *Unit) addSignal() {
	if !u.Schedule.DependentLaunch || u.Summary.Synchronises {
		return
	}
	u.Code.Signals = true
	for _, block := range u.Entry().Blocks() {
		end := block.Terminator()
		if end.Opcode() == llvm.Ret {
			u.Before(end)
			u.AssemblyWithEffects(u.Module.Context().Void(), signalEnd, "l,l",
				u.LaunchField(unsafe.Offsetof(launch.Signal), u.I64), u.LaunchField(unsafe.Offsetof(launch.Ticket), u.I64))
		}
	}
}

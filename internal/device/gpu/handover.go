package gpu

import "github.com/heddle-cl/heddle/internal/device"

// When two queues wait for each other in turn, every command would wait for an event of another stream,
// which costs both the host and the GPU more than the command. So the executors swap streams, and the work
// stays on one.
//
// A command may take the stream of the one that it waits for if that is the last there, and itself comes
// after all that the taker has issued. Neither executor gains a dependency: each stream still holds only
// work that its owner's next command has to follow. The giver loses one, on its own last command, and
// makes up for that with an event before it issues more.

// handover is guarded by executor.mu.
type handover struct {
	priority device.Level
	// followed is the latest command of another executor that this one has waited for.
	followed device.Fence
	// displaced says that the last command is on a stream that has been given away. It has a mark.
	displaced bool
}

// The methods below need mu.

// takeStream reports whether the next command now needs no fence.
func (e *executor) takeStream(command *device.Command) bool {
	if len(command.After) != 1 || e.unmarked {
		return false
	}
	fence := command.After[0]
	giver := fence.Executor.(*executor)
	if !giver.mu.TryLock() { // which cannot deadlock
		return false
	}
	defer giver.mu.Unlock()
	isLast := giver.issued == fence.Ticket && giver.submitted == fence.Ticket && giver.ended < fence.Ticket
	isBehind := giver.followed == device.Fence{Executor: e, Ticket: e.issued}
	if !isLast || !isBehind || giver.unmarked || giver.displaced || giver.skips(fence.Ticket) || giver.priority != e.priority {
		return false
	}
	e.stream, giver.stream = giver.stream, e.stream
	e.work, giver.work = e.stream, giver.stream
	e.displaced, giver.displaced = false, true
	return true
}

// rejoin puts the stream behind the executor's last command.
func (e *executor) rejoin() (err error) {
	if e.displaced && len(e.marks) > 0 {
		err = e.stream.Await(e.marks[len(e.marks)-1].handle)
	}
	e.displaced = e.displaced && err != nil
	return err
}

package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// dispatchConfig is cl_mutable_dispatch_config_khr.
type dispatchConfig struct {
	command                                dispatchID
	argCount, svmArgCount, infoCount, dims uint32
	args, svmArgs, infos                   *dispatchSetting
	offset, global, local                  *uint64
}

// dispatchSetting is cl_mutable_dispatch_arg_khr and cl_mutable_dispatch_exec_info_khr.
type dispatchSetting struct {
	key  uint32
	size uint64
	data address
}

// An update collects the changes of one call, so that none is applied if any is invalid.
type update struct {
	buffer *commandBuffer
	drafts map[*dispatch]*draft
}

type draft struct {
	launchState
	command *core.Command
}

func (c *dispatchConfig) check(d *dispatch) error {
	if (c.argCount == 0) != (c.args == nil) || (c.svmArgCount == 0) != (c.svmArgs == nil) || (c.infoCount == 0) != (c.infos == nil) {
		return inconsistent(cl.InvalidValue, "each list of a config")
	}
	if c.dims != 0 && c.dims != d.ndRange.Dims {
		return fail(cl.InvalidOperation, "work_dim cannot change from %d to %d", d.ndRange.Dims, c.dims)
	}
	changed := uint64(when(c.offset != nil, cl.MutableGlobalOffset) | when(c.global != nil, cl.MutableGlobalSize) |
		when(c.local != nil, cl.MutableLocalSize) | when(c.args != nil || c.svmArgs != nil, cl.MutableArguments) |
		when(c.infos != nil, cl.MutableExecInfo))
	if fixed := changed &^ d.updatable; fixed != 0 {
		return fail(cl.InvalidOperation, "the fields %#x were not recorded as updatable", fixed)
	}
	return nil
}

func (c *dispatchConfig) setArguments(in *context, k *core.Kernel) error {
	for _, s := range view(c.args, int(c.argCount)) {
		if err := in.setArg(k, int(s.key), s.size, s.data); err != nil {
			return err
		}
	}
	for _, s := range view(c.svmArgs, int(c.svmArgCount)) {
		if err := k.SetPointer(int(s.key), s.data.pointer()); err != nil {
			return err
		}
	}
	for _, s := range view(c.infos, int(c.infoCount)) {
		if err := in.setExecInfo(k, cl.Enum(s.key), s.size, s.data); err != nil {
			return err
		}
	}
	return nil
}

func (c *dispatchConfig) setRange(r *core.Range) error {
	given, err := rangeOf(r.Dims, c.offset, c.global, c.local)
	if c.offset != nil {
		r.Offset = given.Offset
	}
	if c.global != nil {
		r.Global = given.Global
	}
	if c.local != nil {
		r.Local = given.Local
	}
	return err
}

func (u *update) add(kind uint32, config *dispatchConfig) error {
	if kind != cl.StructureTypeMutableDispatchConfig || config == nil {
		return fail(cl.InvalidValue, "a config is NULL, or its type is unknown")
	}
	d, err := config.command.get()
	if err != nil {
		return err
	}
	if d.buffer != u.buffer {
		return fail(cl.InvalidMutableCommandKHR, "the command belongs to another command-buffer")
	}
	if err := config.check(d); err != nil {
		return err
	}
	if u.drafts[d] == nil {
		u.drafts[d] = &draft{launchState: launchState{arguments: d.arguments.Clone(), ndRange: d.ndRange}}
	}
	if err := config.setArguments(u.buffer.queue.context, u.drafts[d].arguments); err != nil {
		return err
	}
	return config.setRange(&u.drafts[d].ndRange)
}

func (u *update) commit() (err error) {
	for d, next := range u.drafts {
		if d.asserts != 0 && groupsIn(next.ndRange) > d.maxGroups {
			return fail(cl.InvalidOperation, "the command was recorded with the promise of at most %d work-groups", d.maxGroups)
		}
		next.command, err = d.prepare(&next.launchState)
		if err != nil {
			return err
		}
	}
	for d, next := range u.drafts {
		err, next.command = u.buffer.core.Replace(d.index, next.command), nil
		if err != nil {
			return err
		}
		d.launchState, next.launchState = next.launchState, d.launchState
	}
	return nil
}

// close drops what the drafts hold: after a commit, the old arguments.
func (u *update) close() {
	for _, next := range u.drafts {
		next.arguments.Release()
		if next.command != nil {
			next.command.Discard()
		}
	}
}

func clUpdateMutableCommandsKHR(commandBuffer commandBufferID, configTypes list[uint32], configs **dispatchConfig) error {
	b, err := commandBuffer.get()
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.finalized || b.flags&cl.CommandBufferMutable == 0 {
		return fail(cl.InvalidOperation, "only a finalized command-buffer with CL_COMMAND_BUFFER_MUTABLE_KHR can be updated")
	}
	if !configTypes.consistent() || configTypes.empty() != (configs == nil) {
		return inconsistent(cl.InvalidValue, "config_types, like configs,")
	}
	u := update{buffer: b, drafts: map[*dispatch]*draft{}}
	defer u.close()
	for i, config := range view(configs, int(configTypes.count)) {
		if err := u.add(configTypes.items()[i], config); err != nil {
			return err
		}
	}
	return u.commit()
}

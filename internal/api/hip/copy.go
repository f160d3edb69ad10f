package hip

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/core"
)

// An end is the first byte of a box in memory. A pitch of zero leaves no gap.
type end struct {
	address              address
	rowPitch, slicePitch uint64
}

// locate checks that a box lies within its allocation, and returns that; nil for pageable memory.
func (e end) locate(extent core.Extent) (*allocation, error) {
	if e.address == 0 {
		return nil, isNull("a pointer")
	}
	rowPitch := cmp.Or(e.rowPitch, extent[0])
	slicePitch := cmp.Or(e.slicePitch, product(rowPitch, extent[1]))
	const most = 1 << 56
	length := min(extent[0], most) + min(product(extent[1]-1, rowPitch), most) + min(product(extent[2]-1, slicePitch), most)
	a := allocationAt(e.address)
	if a != nil && !a.holds(e.address, length) {
		return nil, invalid("%d bytes from offset %d do not fit an allocation of %d", length, e.address-a.address, a.size)
	} else if length >= most {
		return nil, invalid("the region is larger than any memory")
	}
	return a, nil
}

func (e end) place() core.Place {
	p := placeOf(e.address)
	p.RowPitch, p.SlicePitch = e.rowPitch, e.slicePitch
	return p
}

func isEmpty(extent core.Extent) bool { return min(extent[0], extent[1], extent[2]) == 0 }

// A transfer is a copy of a box. Addresses say where memory is, so the kind of a copy is only checked.
type transfer struct {
	to, from       end
	extent         core.Extent
	target, source *allocation // nil for pageable memory
	// staged says that the ends are on GPUs which cannot reach each other.
	staged bool
	// params is the copy as a graph's node describes it.
	params hipMemcpy3DParms
}

func checkKind(kind hipMemcpyKind) error {
	if checkEnum(kind, hipMemcpyHostToHost, hipMemcpyDefault) != nil && kind != hipMemcpyDeviceToDeviceNoCU {
		return fail(hipErrorInvalidMemcpyDirection, "there is no kind of copy %d", kind)
	}
	return nil
}

func newTransfer(to, from end, extent core.Extent, kind hipMemcpyKind) (t *transfer, err error) {
	t = &transfer{to: to, from: from, extent: extent}
	t.params = hipMemcpy3DParms{
		dstPtr: hipPitchedPtr{to.address, cmp.Or(to.rowPitch, extent[0]), extent[0], extent[1]},
		srcPtr: hipPitchedPtr{from.address, cmp.Or(from.rowPitch, extent[0]), extent[0], extent[1]},
		extent: hipExtent{extent[0], extent[1], extent[2]}, kind: kind,
	}
	if err := checkKind(kind); err != nil || isEmpty(extent) {
		return t, err
	}
	if t.target, err = to.locate(extent); err == nil {
		t.source, err = from.locate(extent)
	}
	if first, second := t.source.gpu(), t.target.gpu(); first != nil && second != nil && first != second {
		t.staged = second.connect(first) != nil
	}
	return t, err
}

func linear(to, from address, size uint64, kind hipMemcpyKind) (*transfer, error) {
	return newTransfer(end{address: to}, end{address: from}, core.Linear(size), kind)
}

func (t *transfer) runsOn(s *stream) *context {
	return cmp.Or(t.target.gpu(), t.source.gpu(), s.context)
}

func isStaged(w deviceWork) bool {
	t, ok := w.(*transfer)
	return ok && t.staged
}

// stage runs the copy as two, by way of pinned memory.
func (t *transfer) stage(s *stream, how core.Submission) (*core.Event, error) {
	between, err := s.context.allocate(pinnedMemory, product(t.extent[:]...), 0)
	if err != nil {
		return nil, err
	}
	defer func() { after(s.queue.Last(), between.free) }()
	middle := end{address: between.address}
	if err := s.start(&transfer{to: middle, from: t.from, extent: t.extent, target: between, source: t.source}); err != nil {
		return nil, err
	}
	return s.run(&transfer{to: t.to, from: middle, extent: t.extent, target: t.target, source: between}, how)
}

func (t *transfer) command(q *core.Queue) (*core.Command, error) {
	if isEmpty(t.extent) || t.to == t.from {
		return q.Marker(), nil
	}
	if t.target != nil && t.target.released.Load() || t.source != nil && t.source.released.Load() {
		return nil, invalid("memory that the copy names has been freed")
	}
	return q.Copy(t.to.place(), t.from.place(), t.extent)
}

func (t *transfer) submit(s *stream) error { return s.start(t) }

// isDeviceMemory reports whether the application has no business with the memory on the host.
func isDeviceMemory(a *allocation) bool { return a != nil && !a.onHost() }

// needNotWait reports whether a call without a stream may return before its work on this memory is done.
func needNotWait(a *allocation) bool { return isDeviceMemory(a) && a.syncMemops.Load() == 0 }

// earlyWrite is a small copy to device memory that takes its pageable source at once.
type earlyWrite struct{ *transfer }

const mostEarlyBytes = 64 << 10

func (w earlyWrite) command(q *core.Queue) (*core.Command, error) {
	return q.Write(w.to.place(), w.from.place(), w.extent)
}

// copy is for the calls that take a stream. It is done with pageable memory when it returns.
func (s *stream) copy(t *transfer, err error) error {
	if err != nil || isEmpty(t.extent) {
		return err
	}
	if captured, err := s.tryCapture(t); captured {
		return err
	}
	switch {
	// A host function that is still to run may write the source.
	case t.source == nil && isDeviceMemory(t.target) && product(t.extent[:]...) <= mostEarlyBytes && !s.queue.Blocked():
		return s.start(earlyWrite{t})
	case t.source == nil || t.target == nil:
		return s.finish(t)
	}
	return s.start(t)
}

// copyNow returns early only from a copy within device memory.
func (s *stream) copyNow(t *transfer, err error) error {
	if err != nil || isEmpty(t.extent) {
		return err
	}
	if err := s.checkNotCapturing(); err != nil {
		return err
	}
	if needNotWait(t.target) && needNotWait(t.source) {
		return s.start(t)
	}
	return s.finish(t)
}

// copy is for the calls that take no stream.
func (c *call) copy(t *transfer, err error) error {
	s, streamErr := c.defaultStream()
	if streamErr != nil {
		return streamErr
	}
	return s.copyNow(t, err)
}

func hipMemcpy(c *call, dst address, src constAddress, size size_t, kind hipMemcpyKind) error {
	return c.copy(linear(dst, src, size, kind))
}

func hipMemcpyAsync(_ *call, dst address, src constAddress, size size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(linear(dst, src, size, kind))
}

//api:only
func hipMemcpyWithStream(_ *call, dst address, src constAddress, size size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copyNow(linear(dst, src, size, kind))
}

//api:only cuMemcpyHtoD
func hipMemcpyHtoD(c *call, dst hipDeviceptr_t, src constAddress, size size_t) error {
	return c.copy(linear(dst, src, size, hipMemcpyHostToDevice))
}

//api:only cuMemcpyDtoH
func hipMemcpyDtoH(c *call, dst address, src hipDeviceptr_t, size size_t) error {
	return c.copy(linear(dst, src, size, hipMemcpyDeviceToHost))
}

//api:only cuMemcpyDtoD cuMemcpy
func hipMemcpyDtoD(c *call, dst, src hipDeviceptr_t, size size_t) error {
	return c.copy(linear(dst, src, size, hipMemcpyDeviceToDevice))
}

//api:only cuMemcpyHtoDAsync
func hipMemcpyHtoDAsync(_ *call, dst hipDeviceptr_t, src constAddress, size size_t, stream *stream) error {
	return stream.copy(linear(dst, src, size, hipMemcpyHostToDevice))
}

//api:only cuMemcpyDtoHAsync
func hipMemcpyDtoHAsync(_ *call, dst address, src hipDeviceptr_t, size size_t, stream *stream) error {
	return stream.copy(linear(dst, src, size, hipMemcpyDeviceToHost))
}

//api:only cuMemcpyDtoDAsync cuMemcpyAsync
func hipMemcpyDtoDAsync(_ *call, dst, src hipDeviceptr_t, size size_t, stream *stream) error {
	return stream.copy(linear(dst, src, size, hipMemcpyDeviceToDevice))
}

func hipMemcpyPeer(c *call, dst address, dstDevice *context, src constAddress, srcDevice *context, size size_t) error {
	return c.copy(linear(dst, src, size, hipMemcpyDeviceToDevice))
}

func hipMemcpyPeerAsync(_ *call, dst address, dstDevice *context, src constAddress, srcDevice *context, size size_t, stream *stream) error {
	return stream.copy(linear(dst, src, size, hipMemcpyDeviceToDevice))
}

func (v variable) part(size, offset uint64, kind, wrongWay hipMemcpyKind) (address, error) {
	if kind == hipMemcpyHostToHost || kind == wrongWay {
		return 0, fail(hipErrorInvalidMemcpyDirection, "the symbol's end of the copy is on the device")
	} else if offset > v.size || size > v.size-offset {
		return 0, invalid("%d bytes from offset %d do not fit a variable of %d", size, offset, v.size)
	}
	return v.address.plus(offset), nil
}

func toSymbol(v variable, src address, size, offset uint64, kind hipMemcpyKind) (*transfer, error) {
	dst, err := v.part(size, offset, kind, hipMemcpyDeviceToHost)
	if err != nil {
		return nil, err
	}
	return linear(dst, src, size, kind)
}

func fromSymbol(dst address, v variable, size, offset uint64, kind hipMemcpyKind) (*transfer, error) {
	src, err := v.part(size, offset, kind, hipMemcpyHostToDevice)
	if err != nil {
		return nil, err
	}
	return linear(dst, src, size, kind)
}

//api:defaults 0, hipMemcpyHostToDevice
func hipMemcpyToSymbol(c *call, symbol variable, src constAddress, size, offset size_t, kind hipMemcpyKind) error {
	return c.copy(toSymbol(symbol, src, size, offset, kind))
}

func hipMemcpyToSymbolAsync(_ *call, symbol variable, src constAddress, size, offset size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(toSymbol(symbol, src, size, offset, kind))
}

//api:defaults 0, hipMemcpyDeviceToHost
func hipMemcpyFromSymbol(c *call, dst address, symbol variable, size, offset size_t, kind hipMemcpyKind) error {
	return c.copy(fromSymbol(dst, symbol, size, offset, kind))
}

func hipMemcpyFromSymbolAsync(_ *call, dst address, symbol variable, size, offset size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(fromSymbol(dst, symbol, size, offset, kind))
}

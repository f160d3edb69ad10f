package hip

import (
	"cmp"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
)

// A physical is memory without an address. It is guarded by virtual.mu.
type physical struct {
	device.Physical
	handle     hipMemGenericAllocationHandle_t
	context    *context
	properties hipMemAllocationProp
	size       uint64
	// It lives while the application holds it or it is mapped.
	holds, mapped int
}

// A reservation is addresses without memory. While any of them are mapped, they are all one allocation,
// so that a copy can cross from one mapping to the next.
type reservation struct {
	addressRange
	owner    device.Virtual
	mappings []*mapping // by address
	listed   *allocation
}

type mapping struct {
	addressRange
	memory *physical
	access map[*context]hipMemAccessFlags
}

type addressRange struct {
	start address
	size  uint64
}

func (r addressRange) end() address { return r.start.plus(r.size) }

func (r addressRange) covers(other addressRange) bool {
	return other.start >= r.start && other.start < r.end() && other.size <= uint64(r.end()-other.start)
}

var (
	physicals = newTable[hipMemGenericAllocationHandle_t, physical]("memory")
	virtual   struct {
		mu           sync.Mutex
		reservations []*reservation
	}
)

func (h hipMemGenericAllocationHandle_t) resolve(*call) (*physical, error) {
	return physicals.find(h, hipErrorInvalidValue)
}

func (x *context) virtual() device.Virtual { return x.device.(device.Virtual) }

// checkGranular returns the granularity too.
func (x *context) checkGranular(values ...uint64) (uint64, error) {
	granularity, err := x.virtual().Granularity()
	if err == nil && slices.ContainsFunc(values, func(v uint64) bool { return v%granularity != 0 }) {
		err = invalid("sizes and addresses must be multiples of %d", granularity)
	}
	return granularity, err
}

func (p *hipMemAllocationProp) context(c *call) (*context, error) {
	if p.allocFlags.compressionType != 0 || p.allocFlags.gpuDirectRDMACapable != 0 {
		return nil, fail(hipErrorNotSupported, "memory cannot be compressed, or shared with other hardware")
	}
	return (&hipMemPoolProps{allocType: p.type_, handleTypes: p.requestedHandleType, location: p.location}).context(c)
}

//api:only cuMemGetAllocationGranularity
func hipMemGetAllocationGranularity(c *call, granularity out[size_t], properties in[hipMemAllocationProp], option hipMemAllocationGranularity_flags) error {
	x, err := properties.target().context(c)
	if err := cmp.Or(err, checkEnum(option, hipMemAllocationGranularityMinimum, hipMemAllocationGranularityRecommended)); err != nil {
		return err
	}
	size, err := x.checkGranular()
	granularity.set(size)
	return err
}

//api:only cuMemCreate
func hipMemCreate(c *call, handle out[hipMemGenericAllocationHandle_t], size size_t, properties in[hipMemAllocationProp], flags uint64) error {
	x, err := properties.target().context(c)
	if err := cmp.Or(err, checkFlags(flags, 0)); err != nil {
		return err
	} else if _, err := x.checkGranular(size); err != nil || size == 0 {
		return cmp.Or(err, invalid("the size is 0"))
	}
	p := &physical{context: x, properties: properties.get(), size: size, holds: 1}
	if p.Physical, err = x.virtual().NewPhysical(size); err != nil {
		return err
	}
	return handle.give(physicals.handleOf(p, &p.handle))
}

// freeIfUnused needs virtual.mu.
func (p *physical) freeIfUnused() {
	if p.holds == 0 && p.mapped == 0 {
		physicals.remove(p.handle)
		p.Free()
	}
}

//api:only cuMemRelease
func hipMemRelease(_ *call, handle *physical) error {
	virtual.mu.Lock()
	defer virtual.mu.Unlock()
	if handle.holds == 0 {
		return invalid("the memory has been released")
	}
	handle.holds--
	handle.freeIfUnused()
	return nil
}

//api:only cuMemGetAllocationPropertiesFromHandle
func hipMemGetAllocationPropertiesFromHandle(_ *call, properties out[hipMemAllocationProp], handle *physical) error {
	return properties.give(handle.properties)
}

//api:only cuMemAddressReserve
func hipMemAddressReserve(c *call, ptr out[hipDeviceptr_t], size, alignment size_t, hint hipDeviceptr_t, flags uint64) error {
	const pageBytes = 4096
	x, err := c.current()
	if err := cmp.Or(err, checkFlags(flags, 0)); err != nil {
		return err
	} else if size == 0 || size%pageBytes != 0 || size > 1<<56 || alignment&(alignment-1) != 0 {
		return fail(c.either(hipErrorOutOfMemory, hipErrorInvalidValue), "%d bytes aligned to %d are not whole pages", size, alignment)
	}
	// A GPU's addresses serve every device, but come in its own units.
	owner := x.pinning()
	if _, err := owner.checkGranular(size); err != nil {
		owner = x
	}
	start, err := owner.virtual().Reserve(size, alignment, uint64(hint))
	if err != nil {
		return err
	}
	virtual.mu.Lock()
	defer virtual.mu.Unlock()
	virtual.reservations = append(virtual.reservations, &reservation{addressRange: addressRange{address(start), size}, owner: owner.virtual()})
	return ptr.give(address(start))
}

// withReservation calls f under the lock.
func withReservation(part addressRange, f func(r *reservation) error) error {
	virtual.mu.Lock()
	defer virtual.mu.Unlock()
	i := slices.IndexFunc(virtual.reservations, func(r *reservation) bool { return r.covers(part) })
	if i < 0 || part.size == 0 {
		return invalid("%d bytes at %#x are not a part of one reservation", part.size, part.start)
	}
	return f(virtual.reservations[i])
}

//api:only cuMemAddressFree
func hipMemAddressFree(_ *call, ptr hipDeviceptr_t, size size_t) error {
	return withReservation(addressRange{ptr, size}, func(r *reservation) error {
		if r.size != size || len(r.mappings) > 0 {
			return invalid("only a whole reservation without mappings can be freed")
		}
		virtual.reservations = without(virtual.reservations, r)
		return r.owner.Unreserve(uint64(ptr), size)
	})
}

//api:only cuMemMap
func hipMemMap(_ *call, ptr hipDeviceptr_t, size, offset size_t, handle *physical, flags uint64) error {
	m, x := &mapping{addressRange{ptr, size}, handle, map[*context]hipMemAccessFlags{}}, handle.context
	_, err := x.checkGranular(uint64(ptr), size)
	if err := cmp.Or(err, checkFlags(flags, 0)); err != nil || offset != 0 || size > handle.size {
		return cmp.Or(err, invalid("a mapping starts at the start of its memory, and cannot be larger"))
	}
	return withReservation(m.addressRange, func(r *reservation) error {
		switch {
		case slices.ContainsFunc(r.mappings, func(other *mapping) bool { return other.start < m.end() && m.start < other.end() }):
			return invalid("some of the addresses are mapped already")
		case r.listed != nil && r.listed.context.info.HostMemory != x.info.HostMemory:
			return fail(hipErrorNotSupported, "one reservation cannot have both the CPU's memory and a GPU's")
		}
		if err := handle.Map(uint64(ptr), size); err != nil {
			return err
		}
		if r.listed == nil {
			r.listed = x.adopt(internalMemory, r.start, r.size)
		}
		handle.mapped++
		r.mappings = append(r.mappings, m)
		slices.SortFunc(r.mappings, func(a, b *mapping) int { return cmp.Compare(a.start, b.start) })
		return nil
	})
}

// withMappings calls f for each of those that make up a range.
func withMappings(part addressRange, f func(r *reservation, m *mapping) error) error {
	return withReservation(part, func(r *reservation) (err error) {
		inside, covered := slices.DeleteFunc(slices.Clone(r.mappings), func(m *mapping) bool { return !part.covers(m.addressRange) }), uint64(0)
		for _, m := range inside {
			covered += m.size
		}
		if covered != part.size {
			return invalid("%d bytes at %#x are not whole mappings", part.size, part.start)
		}
		for _, m := range inside {
			err = cmp.Or(err, f(r, m))
		}
		return err
	})
}

//api:only cuMemUnmap
func hipMemUnmap(c *call, ptr hipDeviceptr_t, size size_t) error {
	var fault error
	if a := allocationAt(ptr); a != nil {
		fault = a.awaitUsers(c)
	}
	return cmp.Or(withMappings(addressRange{ptr, size}, func(r *reservation, m *mapping) error {
		if r.mappings = without(r.mappings, m); len(r.mappings) == 0 {
			r.listed.free()
			r.listed = nil
		}
		m.memory.mapped--
		defer m.memory.freeIfUnused()
		return m.memory.Unmap(uint64(m.start), m.size)
	}), fault)
}

//api:only cuMemSetAccess
func hipMemSetAccess(c *call, ptr hipDeviceptr_t, size size_t, accesses constPointer[hipMemAccessDesc], count size_t) error {
	if count == 0 {
		return invalid("there are no accesses")
	}
	return withMappings(addressRange{ptr, size}, func(_ *reservation, m *mapping) error {
		for _, d := range accesses.list(count) {
			x, err := d.location.context(c)
			if err != nil || !d.flags.isValid() || x != m.memory.context && !x.reaches(m.memory.context) {
				return invalid("device %d cannot have the access %d", d.location.id, d.flags)
			}
			if err := x.virtual().Protect(uint64(m.start), m.size, device.Access(d.flags)); err != nil {
				return err
			}
			m.access[x] = d.flags
		}
		return nil
	})
}

func withMappingAt(p address, f func(m *mapping) error) error {
	return withReservation(addressRange{p, 1}, func(r *reservation) error {
		i := slices.IndexFunc(r.mappings, func(m *mapping) bool { return m.covers(addressRange{p, 1}) })
		if i < 0 {
			return invalid("%#x is not mapped", p)
		}
		return f(r.mappings[i])
	})
}

//api:only cuMemGetAccess
func hipMemGetAccess(c *call, flags out[uint64], location in[hipMemLocation], ptr hipDeviceptr_t) error {
	x, err := location.get().context(c)
	if err != nil {
		return invalid("%v", err)
	}
	return withMappingAt(ptr, func(m *mapping) error { return flags.give(uint64(m.access[x])) })
}

//api:only cuMemRetainAllocationHandle
func hipMemRetainAllocationHandle(_ *call, handle out[hipMemGenericAllocationHandle_t], ptr address) error {
	return withMappingAt(ptr, func(m *mapping) error {
		m.memory.holds++
		return handle.give(m.memory.handle)
	})
}

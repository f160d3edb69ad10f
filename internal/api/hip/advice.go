package hip

import (
	"cmp"
	"slices"

	"github.com/heddle-cl/heddle/internal/round"
)

// Managed memory stays in the host's, where every device reaches it. So advice and prefetches are hints:
// they are checked, and kept for those who ask.

// adviceKey is an attribute, with the device if that is hipMemRangeAttributeAccessedBy.
type adviceKey struct {
	attribute hipMemRangeAttribute
	device    int32
}

// pageValues is an attribute's value over ranges of pages that do not overlap.
type pageValues []pageValue

type pageValue struct {
	pages
	value int32
}

type pages struct{ first, end uint64 }

func (v pageValues) without(p pages) (rest pageValues) {
	for _, old := range v {
		if old.first < p.first {
			rest = append(rest, pageValue{pages{old.first, min(old.end, p.first)}, old.value})
		}
		if old.end > p.end {
			rest = append(rest, pageValue{pages{max(old.first, p.end), old.end}, old.value})
		}
	}
	return rest
}

// over returns the value that all the pages have, or else the fallback.
func (v pageValues) over(p pages, fallback int32) int32 {
	covered, value := uint64(0), fallback
	for _, part := range v {
		if first, end := max(part.first, p.first), min(part.end, p.end); first < end && (covered == 0 || part.value == value) {
			covered, value = covered+end-first, part.value
		}
	}
	if covered < p.end-p.first {
		return fallback
	}
	return value
}

func managedRange(p address, size uint64) (*allocation, pages, error) {
	const pageBytes = 4096
	a := knownAt(p)
	if a == nil || a.kind != managedMemory || size == 0 || !a.holds(p, size) {
		return nil, pages{}, invalid("%d bytes at %#x are not a range of managed memory", size, p)
	}
	offset := uint64(p - a.address)
	return a, pages{offset / pageBytes, round.DivideUp(offset+size, pageBytes)}, nil
}

func (a *allocation) advise(key adviceKey, p pages, set bool, value int32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.advice == nil {
		a.advice = map[adviceKey]pageValues{}
	}
	a.advice[key] = a.advice[key].without(p)
	if set {
		a.advice[key] = append(a.advice[key], pageValue{p, value})
	}
}

func checkLocation(c *call, device int32) (err error) {
	if device != hipCpuDeviceId {
		_, err = deviceOrdinal(device).resolve(c)
	}
	return err
}

//api:also cuMemAdvise
func hipMemAdvise(c *call, ptr constDevicePointer, size size_t, advice hipMemoryAdvise, device int32) error {
	a, p, err := managedRange(ptr, size)
	if err != nil {
		return err
	}
	key, value := adviceKey{}, device
	switch advice {
	case hipMemAdviseSetReadMostly, hipMemAdviseUnsetReadMostly:
		key.attribute, value = hipMemRangeAttributeReadMostly, 1
	case hipMemAdviseSetPreferredLocation:
		err = checkLocation(c, device)
		fallthrough
	case hipMemAdviseUnsetPreferredLocation:
		key.attribute = hipMemRangeAttributePreferredLocation
	case hipMemAdviseSetAccessedBy, hipMemAdviseUnsetAccessedBy:
		key, err = adviceKey{hipMemRangeAttributeAccessedBy, device}, checkLocation(c, device)
	case hipMemAdviseSetCoarseGrain, hipMemAdviseUnsetCoarseGrain:
		key.attribute, value = hipMemRangeAttributeCoherencyMode, int32(hipMemRangeCoherencyModeCoarseGrain)
	default:
		err = invalid("there is no advice %d", advice)
	}
	if err == nil {
		setting := []hipMemoryAdvise{hipMemAdviseSetReadMostly, hipMemAdviseSetPreferredLocation, hipMemAdviseSetAccessedBy, hipMemAdviseSetCoarseGrain}
		a.advise(key, p, slices.Contains(setting, advice), value)
	}
	return err
}

//api:also cuMemPrefetchAsync
func hipMemPrefetchAsync(c *call, ptr constDevicePointer, size size_t, device int32, stream *stream) error {
	a, p, err := managedRange(ptr, size)
	if err := cmp.Or(err, checkLocation(c, device)); err != nil {
		return err
	}
	a.advise(adviceKey{attribute: hipMemRangeAttributeLastPrefetchLocation}, p, true, device)
	return nil
}

func hipMemRangeGetAttribute(_ *call, data address, dataSize size_t, attribute hipMemRangeAttribute, ptr constAddress, size size_t) error {
	if data == 0 || dataSize == 0 || dataSize%4 != 0 || dataSize != 4 && attribute != hipMemRangeAttributeAccessedBy {
		return invalid("the answer cannot go to %d bytes at %#x", dataSize, data)
	}
	answer := pointer[int32](data).list(dataSize / 4)
	a, p, err := managedRange(ptr, size)
	if other := allocationAt(ptr); err != nil && other != nil && attribute == hipMemRangeAttributeCoherencyMode {
		answer[0] = truth[int32](!other.onHost() || other.flags&hipHostMallocNonCoherent != 0)
		return nil
	} else if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch attribute {
	case hipMemRangeAttributeReadMostly, hipMemRangeAttributeCoherencyMode:
		answer[0] = a.advice[adviceKey{attribute: attribute}].over(p, 0)
	case hipMemRangeAttributePreferredLocation, hipMemRangeAttributeLastPrefetchLocation:
		answer[0] = a.advice[adviceKey{attribute: attribute}].over(p, hipInvalidDeviceId)
	case hipMemRangeAttributeAccessedBy:
		var devices []int32
		for device := range int32(len(theMachine().contexts)) {
			devices = append(devices, a.advice[adviceKey{attribute, device}].over(p, hipInvalidDeviceId))
		}
		devices = without(append(devices, a.advice[adviceKey{attribute, hipCpuDeviceId}].over(p, hipInvalidDeviceId)), hipInvalidDeviceId)
		for i := copy(answer, devices); i < len(answer); i++ {
			answer[i] = hipInvalidDeviceId
		}
	default:
		return invalid("there is no attribute %d", attribute)
	}
	return nil
}

func hipMemRangeGetAttributes(c *call, data pointer[address], dataSizes pointer[size_t], attributes pointer[hipMemRangeAttribute], numAttributes size_t,
	ptr constAddress, size size_t,
) error {
	if numAttributes == 0 {
		return invalid("there are no attributes")
	}
	for i, attribute := range attributes.list(numAttributes) {
		if err := hipMemRangeGetAttribute(c, data.list(numAttributes)[i], dataSizes.list(numAttributes)[i], attribute, ptr, size); err != nil {
			return err
		}
	}
	return nil
}

// hipStreamAttachMemAsync promises who will use managed memory, and all can at any time.
//
//api:also cuStreamAttachMemAsync
//api:defaults 0, hipMemAttachSingle
func hipStreamAttachMemAsync(_ *call, stream *stream, ptr hipDeviceptr_t, size size_t, flags uint32) error {
	switch a := knownAt(ptr); {
	case a == nil || a.kind != managedMemory || size != 0 && size != a.size:
		return invalid("%d bytes at %#x are not a whole managed allocation", size, ptr)
	case flags != hipMemAttachGlobal && flags != hipMemAttachHost && (flags != hipMemAttachSingle || stream.legacy):
		return invalid("memory cannot be attached to this stream with the flags %#x", flags)
	}
	return nil
}

package hip

import "sync"

const (
	// heapVariable tells device code where its malloc takes memory from. heddle/libc.h declares it.
	heapVariable = "__hip_device_heap"
	// heapHeaderBytes must start as zeros.
	heapHeaderBytes = 4096
)

// heap is a device's memory for malloc and new in kernels. All modules share it.
type heap struct {
	mu        sync.Mutex
	memory    *allocation // nil until a module needs it
	variables []*allocation
}

func (h *heap) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.memory, h.variables = nil, nil
}

func (x *context) attachHeap(variable *allocation) error {
	x.heap.mu.Lock()
	defer x.heap.mu.Unlock()
	x.heap.variables = append(x.heap.variables, variable)
	if x.heap.memory == nil {
		return x.makeHeap()
	}
	return x.announceHeap(variable)
}

// growHeap applies a new limit. Kernels must have freed what they took before.
func (x *context) growHeap() error {
	x.heap.mu.Lock()
	old := x.heap.memory
	x.heap.mu.Unlock()
	if old == nil || old.size >= x.heapBytes() {
		return nil
	}
	if err := x.synchronise(); err != nil {
		return err
	}
	x.heap.mu.Lock()
	defer x.heap.mu.Unlock()
	if err := x.makeHeap(); err != nil {
		return err
	}
	old.free()
	return nil
}

// heapBytes allows for blocks that are rounded up to powers of two.
func (x *context) heapBytes() uint64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	limit, _ := x.limit(hipLimitMallocHeapSize)
	return 2*limit + heapHeaderBytes
}

// The methods below need heap.mu.

func (x *context) makeHeap() error {
	a, err := x.allocate(internalMemory, x.heapBytes(), 0)
	if err != nil {
		return err
	}
	x.heap.memory = a
	if err := x.write(a.address, make([]byte, heapHeaderBytes)); err != nil {
		return err
	}
	for _, v := range x.heap.variables {
		if err := x.announceHeap(v); err != nil {
			return err
		}
	}
	return nil
}

func (x *context) announceHeap(variable *allocation) error {
	if !variable.live.Load() {
		return nil
	}
	return x.write(variable.address, bytesOf(&[2]uint64{uint64(x.heap.memory.address), x.heap.memory.size}))
}

package hip

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// A handle is a kind and a serial number. None is used twice, so a stale one is always known for that.
const (
	kindShift   = 40
	serialShift = 4
	firstKind   = 0x4800
)

var kindNames []string

// A table holds the objects of one kind.
type table[H ~uintptr, T any] struct {
	mu      sync.RWMutex
	last    H
	objects map[H]*T
}

func newTable[H ~uintptr, T any](kind string) *table[H, T] {
	kindNames = append(kindNames, kind)
	return &table[H, T]{last: H(firstKind+len(kindNames)-1) << kindShift, objects: map[H]*T{}}
}

func (t *table[H, T]) add(object *T) (h H) { return t.handleOf(object, &h) }

// handleOf gives an object its handle when the application first sees it.
func (t *table[H, T]) handleOf(object *T, own *H) H {
	t.mu.Lock()
	defer t.mu.Unlock()
	if *own == 0 {
		t.last += 1 << serialShift
		*own, t.objects[t.last] = t.last, object
	}
	return *own
}

// find returns the object, or else an error with the code.
func (t *table[H, T]) find(h H, code hipError_t) (*T, error) {
	t.mu.RLock()
	object := t.objects[h]
	t.mu.RUnlock()
	if object == nil {
		return nil, fail(code, "%s is not a live %s", handleName(uintptr(h)), t.kind())
	}
	return object, nil
}

// take is find, and also ends the handle.
func (t *table[H, T]) take(h H, code hipError_t) (*T, error) {
	t.mu.Lock()
	object := t.objects[h]
	delete(t.objects, h)
	t.mu.Unlock()
	if object == nil {
		return t.find(h, code)
	}
	return object, nil
}

func (t *table[H, T]) remove(h H) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.objects, h)
}

// takeAll ends the handles of the objects that match, and returns those.
func (t *table[H, T]) takeAll(matches func(*T) bool) (taken []*T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, h := range slices.Sorted(maps.Keys(t.objects)) {
		if matches(t.objects[h]) {
			taken = append(taken, t.objects[h])
			delete(t.objects, h)
		}
	}
	return taken
}

func (t *table[H, T]) kind() string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return kindNames[t.last>>kindShift-firstKind]
}

// handleName numbers the objects of each kind in the order of their making: stream1, stream2.
func handleName(h uintptr) string {
	switch kind := h>>kindShift - firstKind; {
	case h == 0:
		return "NULL"
	case kind < uintptr(len(kindNames)):
		return fmt.Sprint(kindNames[kind], h%(1<<kindShift)>>serialShift)
	}
	return fmt.Sprintf("%#x", h)
}

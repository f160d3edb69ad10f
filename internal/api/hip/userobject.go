package hip

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/api/foreign"
)

// A userObject is something of the application's that graphs keep alive.
type userObject struct {
	handle     hipUserObject_t
	value      address
	destructor hipHostFn_t
	refs       atomic.Int64
}

var userObjects = newTable[hipUserObject_t, userObject]("object")

func (h hipUserObject_t) resolve(*call) (*userObject, error) {
	return userObjects.find(h, hipErrorInvalidValue)
}

func (o *userObject) release(count uint64) {
	if o.refs.Add(-int64(count)) <= 0 {
		if _, err := userObjects.take(o.handle, hipErrorInvalidValue); err == nil {
			foreign.Call(uintptr(o.destructor), uintptr(o.value))
		}
	}
}

func checkCount(count uint32) error {
	if count == 0 || count > math.MaxInt32 {
		return invalid("%d is no count of references", count)
	}
	return nil
}

func hipUserObjectCreate(_ *call, object out[hipUserObject_t], value address, destructor hipHostFn_t, count, flags uint32) error {
	if err := checkCount(count); err != nil || destructor == 0 || flags != uint32(hipUserObjectNoDestructorSync) {
		return cmp.Or(err, invalid("a user object needs a destructor, and the flag NoDestructorSync"))
	}
	o := &userObject{value: value, destructor: destructor}
	o.refs.Store(int64(count))
	return object.give(userObjects.handleOf(o, &o.handle))
}

//api:defaults 1
func hipUserObjectRetain(_ *call, object *userObject, count uint32) error {
	err := checkCount(count)
	if err == nil {
		object.refs.Add(int64(count))
	}
	return err
}

//api:defaults 1
func hipUserObjectRelease(_ *call, object *userObject, count uint32) error {
	err := checkCount(count)
	if err == nil && int64(count) <= object.refs.Load() {
		object.release(uint64(count))
	}
	return err
}

//api:defaults 1, 0
func hipGraphRetainUserObject(_ *call, graph *graph, object *userObject, count, flags uint32) error {
	if err := cmp.Or(checkCount(count), checkFlags(flags, uint32(hipGraphUserObjectMove))); err != nil {
		return err
	}
	if flags == 0 {
		object.refs.Add(int64(count))
	}
	if graph.objects == nil {
		graph.objects = map[*userObject]uint64{}
	}
	graph.objects[object] += uint64(count)
	return nil
}

//api:defaults 1
func hipGraphReleaseUserObject(_ *call, graph *graph, object *userObject, count uint32) error {
	if err := checkCount(count); err != nil || graph.objects[object] == 0 {
		return err
	}
	released := min(uint64(count), graph.objects[object])
	if graph.objects[object] -= released; graph.objects[object] == 0 {
		delete(graph.objects, object)
	}
	object.release(released)
	return nil
}

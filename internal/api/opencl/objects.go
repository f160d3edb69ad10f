package opencl

import "github.com/heddle-cl/heddle/internal/cl"

// handled is a pointer to anything that starts with an object.
type handled interface {
	disposer
	header() *object
}

func (o *object) header() *object { return o }

// published returns the new handle of an object.
func published[ID ~uintptr](h handled) (ID, error) {
	o := h.header()
	if err := o.publish(h); err != nil {
		return 0, err
	}
	return ID(o.handle), nil
}

func retained[T handled](h T, err error) error {
	if err == nil {
		h.header().retain()
	}
	return err
}

func released[T handled](invalid cl.Code, get func() (T, error)) error {
	h, err := get()
	if err != nil {
		return err
	}
	return h.header().release(invalid)
}

func handlesOf[ID ~uintptr, T handled](objects []T) []ID {
	ids := make([]ID, len(objects))
	for i, h := range objects {
		ids[i] = ID(h.header().handle)
	}
	return ids
}

// resolveAll grows its result as it goes, so that a wild count allocates nothing.
func resolveAll[ID, T any](ids []ID, get func(ID) (T, error)) ([]T, error) {
	var objects []T
	for _, id := range ids {
		found, err := get(id)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found)
	}
	return objects, nil
}

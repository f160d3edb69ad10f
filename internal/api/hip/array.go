package hip

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/core"
)

// An array is rows of elements without gaps, in device memory.
type array struct {
	arrayShape
	handle hipArray_t
	memory *allocation
	// isLevel says that it belongs to a mipmap.
	isLevel bool
}

type arrayShape struct {
	format hipChannelFormatDesc
	// extent is in elements, with 0 for dimensions that it lacks. Layers and faces are its depth.
	extent hipExtent
	flags  uint32
}

type mipmap struct{ levels []*array }

// A constArray was named by a pointer to const.
type constArray struct{ *array }

var (
	arrays  = newTable[hipArray_t, array]("array")
	mipmaps = newTable[hipMipmappedArray_t, mipmap]("mipmap")
)

func (h hipArray_t) resolve(*call) (*array, error) { return arrays.find(h, hipErrorInvalidHandle) }

func (h hipArray_const_t) resolve(c *call) (constArray, error) {
	a, err := hipArray_t(h).resolve(c)
	return constArray{a}, err
}

func (h hipMipmappedArray_const_t) resolve(*call) (*mipmap, error) {
	return mipmaps.find(hipMipmappedArray_t(h), hipErrorInvalidHandle)
}

func (f hipChannelFormatDesc) channels() uint32 {
	return truth[uint32](f.x != 0) + truth[uint32](f.y != 0) + truth[uint32](f.z != 0) + truth[uint32](f.w != 0)
}

func (f hipChannelFormatDesc) bytes() uint64 { return uint64(f.x+f.y+f.z+f.w) / 8 }

// formats has the driver's name for each kind of channel.
var formats = map[hipArray_Format]hipChannelFormatDesc{
	HIP_AD_FORMAT_UNSIGNED_INT8: {x: 8, f: hipChannelFormatKindUnsigned}, HIP_AD_FORMAT_SIGNED_INT8: {x: 8, f: hipChannelFormatKindSigned},
	HIP_AD_FORMAT_UNSIGNED_INT16: {x: 16, f: hipChannelFormatKindUnsigned}, HIP_AD_FORMAT_SIGNED_INT16: {x: 16, f: hipChannelFormatKindSigned},
	HIP_AD_FORMAT_UNSIGNED_INT32: {x: 32, f: hipChannelFormatKindUnsigned}, HIP_AD_FORMAT_SIGNED_INT32: {x: 32, f: hipChannelFormatKindSigned},
	HIP_AD_FORMAT_HALF: {x: 16, f: hipChannelFormatKindFloat}, HIP_AD_FORMAT_FLOAT: {x: 32, f: hipChannelFormatKindFloat},
}

// with returns a format that check refuses if there is no such one.
func (format hipArray_Format) with(channels uint32) hipChannelFormatDesc {
	f := formats[format]
	switch channels {
	case 4:
		f.z, f.w = f.x, f.x
		fallthrough
	case 2:
		f.y = f.x
		fallthrough
	case 1:
		return f
	}
	return hipChannelFormatDesc{}
}

// channel returns 0 unless the format is valid.
func (f hipChannelFormatDesc) channel() hipArray_Format {
	for format := range formats {
		if f.x != 0 && format.with(f.channels()) == f {
			return format
		}
	}
	return 0
}

func (f hipChannelFormatDesc) check(c *call) error {
	if f.channel() == 0 {
		return fail(c.either(hipErrorInvalidValue, hipErrorInvalidChannelDescriptor), "a format has 1, 2 or 4 equal channels of 8, 16 or 32 bits")
	}
	return nil
}

// box is in bytes, rows and slices.
func (s *arrayShape) box() core.Extent {
	return core.Extent{s.extent.width * s.format.bytes(), max(s.extent.height, 1), max(s.extent.depth, 1)}
}

func (s *arrayShape) hasLayers() bool { return s.flags&(hipArrayLayered|hipArrayCubemap) != 0 }

func (s *arrayShape) check(c *call) error {
	if err := cmp.Or(s.format.check(c), checkFlags(s.flags, hipArrayLayered|hipArraySurfaceLoadStore|hipArrayCubemap|hipArrayTextureGather)); err != nil {
		return err
	}
	e, most := s.extent, hipExtent{most1D, 0, 0}
	switch {
	case s.hasLayers():
		most = hipExtent{mostLayered, mostLayered, mostLayers}
	case e.depth > 0:
		most = hipExtent{most3D, most3D, most3D}
	case e.height > 0:
		most = hipExtent{most2D, most2D, 0}
	}
	switch {
	case e.width == 0 || e.width > most.width || e.height > most.height || e.depth > most.depth,
		s.hasLayers() && e.depth == 0, !s.hasLayers() && e.height == 0 && e.depth > 0:
		return invalid("an array with the flags %#x cannot have the extent %v", s.flags, e)
	case s.flags&hipArrayCubemap != 0 && (e.width != e.height || e.depth%6 != 0 || e.depth > 6 && s.flags&hipArrayLayered == 0):
		return invalid("a cubemap has six square faces, and not the extent %v", e)
	case s.flags&hipArrayTextureGather != 0 && (e.height == 0 || e.depth > 0):
		return invalid("only an array of two dimensions can be gathered from")
	}
	return nil
}

func newArray(c *call, shape arrayShape) (*array, error) {
	x, err := c.current()
	if err := cmp.Or(err, shape.check(c), c.checkSafe()); err != nil {
		return nil, err
	}
	a, box := &array{arrayShape: shape}, shape.box()
	if a.memory, err = x.allocate(internalMemory, product(box[:]...), 0); err != nil {
		return nil, err
	}
	arrays.handleOf(a, &a.handle)
	return a, nil
}

func (a *array) free() {
	arrays.remove(a.handle)
	a.memory.free()
}

func (c *call) createArray(created out[hipArray_t], shape arrayShape) error {
	a, err := newArray(c, shape)
	if err != nil {
		return err
	}
	return created.give(a.handle)
}

//api:defaults 0
func hipMalloc3DArray(c *call, array out[hipArray_t], format in[hipChannelFormatDesc], extent hipExtent, flags uint32) error {
	return c.createArray(array, arrayShape{format.get(), extent, flags})
}

//api:defaults 0, 0
func hipMallocArray(c *call, array out[hipArray_t], format in[hipChannelFormatDesc], width, height size_t, flags uint32) error {
	return c.createArray(array, arrayShape{format.get(), hipExtent{width, height, 0}, flags})
}

func (d HIP_ARRAY3D_DESCRIPTOR) shape() arrayShape {
	return arrayShape{d.Format.with(d.NumChannels), hipExtent{d.Width, d.Height, d.Depth}, d.Flags}
}

//api:only cuArray3DCreate
func hipArray3DCreate(c *call, array out[hipArray_t], descriptor in[HIP_ARRAY3D_DESCRIPTOR]) error {
	return c.createArray(array, descriptor.get().shape())
}

//api:only cuArrayCreate
func hipArrayCreate(c *call, array out[hipArray_t], descriptor in[HIP_ARRAY_DESCRIPTOR]) error {
	d := descriptor.get()
	return c.createArray(array, arrayShape{d.Format.with(d.NumChannels), hipExtent{d.Width, d.Height, 0}, 0})
}

// freeArrays waits for their device.
func (c *call) freeArrays(list ...*array) error {
	if err := c.checkSafe(); err != nil {
		return err
	}
	fault := list[0].memory.awaitUsers(c)
	for _, a := range list {
		a.free()
	}
	return fault
}

//api:also hipArrayDestroy cuArrayDestroy
func hipFreeArray(c *call, array hipArray_t) error {
	if array == 0 && c.dialect == dialectCUDA {
		return nil
	} else if array == 0 {
		return isNull("array")
	}
	a, err := arrays.find(array, hipErrorContextIsDestroyed)
	if err != nil || a.isLevel { // A level goes with its mipmap.
		return err
	}
	return c.freeArrays(a)
}

func hipGetChannelDesc(_ *call, format out[hipChannelFormatDesc], array constArray) error {
	return format.give(array.format)
}

func hipArrayGetInfo(_ *call, format pointer[hipChannelFormatDesc], extent pointer[hipExtent], flags pointer[uint32], array *array) error {
	format.set(array.format)
	extent.set(array.extent)
	return flags.give(array.flags)
}

//api:only cuArrayGetDescriptor
func hipArrayGetDescriptor(_ *call, descriptor out[HIP_ARRAY_DESCRIPTOR], array *array) error {
	return descriptor.give(HIP_ARRAY_DESCRIPTOR{array.extent.width, array.extent.height, array.format.channel(), array.format.channels()})
}

//api:only cuArray3DGetDescriptor
func hipArray3DGetDescriptor(_ *call, descriptor out[HIP_ARRAY3D_DESCRIPTOR], array *array) error {
	e := array.extent
	return descriptor.give(HIP_ARRAY3D_DESCRIPTOR{e.width, e.height, e.depth, array.format.channel(), array.format.channels(), array.flags})
}

func (c *call) createMipmap(created out[hipMipmappedArray_t], shape arrayShape, levels uint32) error {
	halve := func(size *uint64) { *size = max(*size/2, min(*size, 1)) }
	sizes := []*uint64{&shape.extent.width, &shape.extent.height, &shape.extent.depth}
	if shape.hasLayers() {
		sizes = sizes[:2]
	}
	largest := slices.MaxFunc(sizes, func(a, b *uint64) int { return cmp.Compare(*a, *b) })
	if int(levels) > bits.Len64(*largest) && c.dialect == dialectHIP { // CUDA makes as many as it can.
		return invalid("the extent %v has no %d levels", shape.extent, levels)
	}
	m := new(mipmap)
	for range max(min(int(levels), bits.Len64(*largest)), 1) {
		a, err := newArray(c, shape)
		if err != nil {
			for _, level := range m.levels {
				level.free()
			}
			return err
		}
		a.isLevel, m.levels = true, append(m.levels, a)
		for _, size := range sizes {
			halve(size)
		}
	}
	return created.give(mipmaps.add(m))
}

//api:defaults 0
func hipMallocMipmappedArray(c *call, mipmap out[hipMipmappedArray_t], format in[hipChannelFormatDesc], extent hipExtent, levels, flags uint32) error {
	return c.createMipmap(mipmap, arrayShape{format.get(), extent, flags}, levels)
}

//api:only cuMipmappedArrayCreate
func hipMipmappedArrayCreate(c *call, mipmap out[hipMipmappedArray_t], descriptor in[HIP_ARRAY3D_DESCRIPTOR], levels uint32) error {
	return c.createMipmap(mipmap, descriptor.get().shape(), levels)
}

//api:also hipMipmappedArrayDestroy cuMipmappedArrayDestroy
func hipFreeMipmappedArray(c *call, mipmap hipMipmappedArray_t) error {
	if mipmap == 0 && c.dialect == dialectCUDA {
		return nil
	} else if mipmap == 0 {
		return isNull("mipmap")
	}
	m, err := mipmaps.take(mipmap, hipErrorContextIsDestroyed)
	if err != nil {
		return err
	}
	return c.freeArrays(m.levels...)
}

//api:also hipMipmappedArrayGetLevel cuMipmappedArrayGetLevel
func hipGetMipmappedArrayLevel(_ *call, array out[hipArray_t], mipmap *mipmap, level uint32) error {
	if int(level) >= len(mipmap.levels) {
		return invalid("the mipmap has %d levels", len(mipmap.levels))
	}
	return array.give(mipmap.levels[level].handle)
}

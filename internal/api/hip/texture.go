package hip

import (
	"cmp"
	"math"

	"github.com/heddle-cl/heddle/internal/core"
)

// A texture is a texture or surface object. Its handle is the address of its descriptor on the device.
type texture struct {
	memory   *allocation
	resource hipResourceDesc
	sampler  hipTextureDesc
	view     hipResourceViewDesc
}

// descriptor mirrors struct texture in builtins/hip_texture.cl. No program sees its layout.
type descriptor struct {
	kind                                          hipChannelFormatKind
	channels, channelBytes                        uint32
	normalisedValues, normalisedCoordinates, sRGB uint32
	linear, linearLevels                          uint32
	addressing                                    [3]hipTextureAddressMode
	levelCount                                    uint32
	levelBias, leastLevel, mostLevel, _           float32
	border                                        [4]float32
	levels                                        [mostLevels]level
}

const mostLevels = 18

type level struct {
	start                        address
	rowPitch, slicePitch         uint64
	width, height, depth, unused uint32
}

func (a *array) level() level {
	box := a.box()
	return level{a.memory.address, box[0], box[0] * box[1], uint32(a.extent.width), uint32(box[1]), uint32(box[2]), 0}
}

// levelsOf returns the memory of a resource, and the format of its elements.
func levelsOf(c *call, r *hipResourceDesc) (levels []level, format hipChannelFormatDesc, err error) {
	switch r.resType {
	case hipResourceTypeArray:
		a, err := arrays.find(r.res.array().array, c.either(hipErrorInvalidValue, hipErrorInvalidHandle))
		if err != nil {
			return nil, format, err
		}
		return []level{a.level()}, a.format, nil
	case hipResourceTypeMipmappedArray:
		m, err := mipmaps.find(r.res.mipmap().mipmap, c.either(hipErrorInvalidValue, hipErrorInvalidHandle))
		if err != nil {
			return nil, format, err
		}
		for _, a := range m.levels {
			levels = append(levels, a.level())
		}
		return levels, m.levels[0].format, nil
	case hipResourceTypeLinear:
		l := r.res.linear()
		if err := l.desc.check(c); err != nil {
			return nil, format, err
		}
		return flatLevel(c, &hipPitch2DResource{l.devPtr, l.desc, l.sizeInBytes / l.desc.bytes(), 1, 0}, mostLinear)
	case hipResourceTypePitch2D:
		p := r.res.pitch2D()
		if p.pitchInBytes%texturePitchAlignment != 0 || p.pitchInBytes > mostPitch || p.pitchInBytes < product(p.width, p.desc.bytes()) {
			return nil, format, invalid("rows of %d elements cannot have the pitch %d", p.width, p.pitchInBytes)
		}
		return flatLevel(c, p, most2D)
	}
	return nil, format, invalid("there is no type of resource %d", r.resType)
}

func flatLevel(c *call, p *hipPitch2DResource, mostWidth uint64) ([]level, hipChannelFormatDesc, error) {
	if err := p.desc.check(c); err != nil {
		return nil, p.desc, err
	}
	if p.width == 0 || p.width > mostWidth || p.height == 0 || p.height > most2D || p.devPtr%texturePitchAlignment != 0 {
		return nil, p.desc, invalid("%d by %d elements at %#x cannot be a texture", p.width, p.height, p.devPtr)
	}
	_, err := end{address: p.devPtr, rowPitch: p.pitchInBytes}.locate(core.Extent{p.width * p.desc.bytes(), p.height, 1})
	return []level{{start: p.devPtr, rowPitch: p.pitchInBytes, width: uint32(p.width), height: uint32(p.height), depth: 1}}, p.desc, err
}

// viewFormats is in the order of hipResourceViewFormat, in which each has 1, 2 and 4 channels.
var viewFormats = []hipArray_Format{
	HIP_AD_FORMAT_UNSIGNED_INT8, HIP_AD_FORMAT_SIGNED_INT8, HIP_AD_FORMAT_UNSIGNED_INT16, HIP_AD_FORMAT_SIGNED_INT16,
	HIP_AD_FORMAT_UNSIGNED_INT32, HIP_AD_FORMAT_SIGNED_INT32, HIP_AD_FORMAT_HALF, HIP_AD_FORMAT_FLOAT,
}

// apply narrows a resource to some levels and layers, in another format of the same size.
func (v *hipResourceViewDesc) apply(levels []level, format hipChannelFormatDesc) ([]level, hipChannelFormatDesc, error) {
	if err := checkEnum(v.format, hipResViewFormatNone, hipResViewFormatFloat4); err != nil {
		return nil, format, err
	}
	seen := format
	if i := v.format - 1; i >= 0 {
		seen = viewFormats[i/3].with(1 << (i % 3))
	}
	if seen.bytes() != format.bytes() || v.firstMipmapLevel > v.lastMipmapLevel || int(v.lastMipmapLevel) >= len(levels) ||
		v.firstLayer > v.lastLayer || v.lastLayer >= levels[0].depth {
		return nil, format, invalid("the view does not fit its resource")
	}
	levels = levels[v.firstMipmapLevel : v.lastMipmapLevel+1]
	for i := range levels {
		if l := &levels[i]; v.lastLayer > 0 {
			l.start, l.depth = l.start.plus(uint64(v.firstLayer)*l.slicePitch), v.lastLayer-v.firstLayer+1
		}
	}
	return levels, seen, nil
}

func (t *texture) describe(c *call, hasView bool) (*descriptor, error) {
	levels, format, err := levelsOf(c, &t.resource)
	if err == nil && hasView {
		if t.resource.resType > hipResourceTypeMipmappedArray {
			return nil, invalid("only an array has views")
		}
		levels, format, err = t.view.apply(levels, format)
	}
	if err != nil {
		return nil, err
	}
	s := &t.sampler
	d := &descriptor{
		kind: format.f, channels: format.channels(), channelBytes: uint32(format.x / 8), levelCount: uint32(len(levels)),
		normalisedValues:      truth[uint32](s.readMode == hipReadModeNormalizedFloat && format.f != hipChannelFormatKindFloat && format.x < 32),
		normalisedCoordinates: truth[uint32](s.normalizedCoords != 0), linearLevels: truth[uint32](s.mipmapFilterMode == hipFilterModeLinear),
		addressing: s.addressMode, border: s.borderColor,
		levelBias: s.mipmapLevelBias, leastLevel: s.minMipmapLevelClamp, mostLevel: s.maxMipmapLevelClamp,
	}
	copy(d.levels[:], levels)
	d.sRGB = truth[uint32](s.sRGB != 0 && format.f == hipChannelFormatKindUnsigned && format.x == 8) & d.normalisedValues
	givesFloats := format.f == hipChannelFormatKindFloat || d.normalisedValues != 0
	if s.filterMode == hipFilterModeLinear && !givesFloats && c.dialect != dialectHIP && t.resource.resType != hipResourceTypeLinear {
		return nil, fail(cudaErrorInvalidFilterSetting, "integers cannot be filtered")
	}
	d.linear, d.linearLevels = truth[uint32](s.filterMode == hipFilterModeLinear && givesFloats), d.linearLevels&truth[uint32](givesFloats)
	if c.dialect == dialectHIP && d.mostLevel == 0 { // HIP's programs leave it out to mean no bound.
		d.mostLevel = math.MaxFloat32
	}
	for i, mode := range d.addressing {
		if s.normalizedCoords == 0 && (mode == hipAddressModeWrap || mode == hipAddressModeMirror) {
			d.addressing[i] = hipAddressModeClamp
		}
		err = cmp.Or(err, checkEnum(mode, hipAddressModeWrap, hipAddressModeBorder))
	}
	return d, cmp.Or(err, checkEnum(s.filterMode, hipFilterModePoint, hipFilterModeLinear), checkEnum(s.readMode, hipReadModeElementType, hipReadModeNormalizedFloat))
}

func (t *texture) create(c *call, handle out[address], hasView bool) error {
	x, err := c.current()
	if err != nil {
		return err
	}
	d, err := t.describe(c, hasView)
	if err != nil {
		return err
	}
	if t.memory, err = x.allocate(internalMemory, uint64(len(bytesOf(d))), 0); err != nil {
		return err
	}
	if err := x.write(t.memory.address, bytesOf(d)); err != nil {
		t.memory.free()
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.textures[t.memory.address] = t
	return handle.give(t.memory.address)
}

func findTexture(handle address) (*texture, error) {
	if a := allocationAt(handle); a != nil {
		a.context.mu.Lock()
		defer a.context.mu.Unlock()
		if t := a.context.textures[handle]; t != nil {
			return t, nil
		}
	}
	return nil, invalid("%#x is no texture or surface object", handle)
}

func (h hipTextureObject_t) resolve(*call) (*texture, error) { return findTexture(address(h)) }

// destroyTexture does not wait. The descriptor stays until the kernels that could be reading it have ended.
func destroyTexture(handle address) error {
	if handle == 0 {
		return nil
	}
	t, err := findTexture(handle)
	if err != nil {
		return err
	}
	x := t.memory.context
	x.mu.Lock()
	delete(x.textures, handle)
	x.mu.Unlock()
	theMachine().core.WhenIdle(x.device, t.memory.free)
	return nil
}

func hipCreateTextureObject(c *call, object out[hipTextureObject_t], resource in[hipResourceDesc], sampler in[hipTextureDesc],
	view constPointer[hipResourceViewDesc],
) error {
	t := &texture{resource: resource.get(), sampler: sampler.get()}
	if view != 0 {
		t.view = view.get()
	}
	return t.create(c, out[address](object), view != 0)
}

//api:also hipTexObjectDestroy cuTexObjectDestroy
func hipDestroyTextureObject(_ *call, object hipTextureObject_t) error {
	return destroyTexture(address(object))
}

func hipGetTextureObjectResourceDesc(_ *call, resource out[hipResourceDesc], object *texture) error {
	return resource.give(object.resource)
}

func hipGetTextureObjectTextureDesc(_ *call, sampler out[hipTextureDesc], object *texture) error {
	return sampler.give(object.sampler)
}

func hipGetTextureObjectResourceViewDesc(_ *call, view out[hipResourceViewDesc], object *texture) error {
	return view.give(object.view)
}

func (c *call) createSurface(object out[hipSurfaceObject_t], resource hipResourceDesc) error {
	if resource.resType != hipResourceTypeArray {
		return invalid("a surface is made of an array")
	}
	return (&texture{resource: resource}).create(c, out[address](object), false)
}

func hipCreateSurfaceObject(c *call, object out[hipSurfaceObject_t], resource in[hipResourceDesc]) error {
	return c.createSurface(object, resource.get())
}

//api:also cuSurfObjectDestroy
func hipDestroySurfaceObject(_ *call, object hipSurfaceObject_t) error {
	return destroyTexture(address(object))
}

func cudaGetSurfaceObjectResourceDesc(_ *call, resource out[hipResourceDesc], object hipSurfaceObject_t) error {
	t, err := findTexture(address(object))
	if err != nil {
		return err
	}
	return resource.give(t.resource)
}

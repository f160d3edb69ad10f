package hip

// The driver API's descriptions of textures, in the runtime's terms and back.

func (d HIP_RESOURCE_DESC) resource() hipResourceDesc {
	r := hipResourceDesc{resType: hipResourceType(d.resType)}
	switch l, p := d.res.linear(), d.res.pitch2D(); r.resType {
	case hipResourceTypeLinear:
		*r.res.linear() = hipLinearResource{l.devPtr, l.format.with(l.numChannels), l.sizeInBytes}
	case hipResourceTypePitch2D:
		*r.res.pitch2D() = hipPitch2DResource{p.devPtr, p.format.with(p.numChannels), p.width, p.height, p.pitchInBytes}
	default:
		r.res[0] = d.res[0] // either handle
	}
	return r
}

func (d HIP_TEXTURE_DESC) sampler() hipTextureDesc {
	s := hipTextureDesc{
		filterMode: hipTextureFilterMode(d.filterMode), mipmapFilterMode: hipTextureFilterMode(d.mipmapFilterMode),
		readMode:         hipTextureReadMode(truth[int32](d.flags&HIP_TRSF_READ_AS_INTEGER == 0)),
		normalizedCoords: truth[int32](d.flags&HIP_TRSF_NORMALIZED_COORDINATES != 0), sRGB: truth[int32](d.flags&HIP_TRSF_SRGB != 0),
		borderColor: d.borderColor, maxAnisotropy: d.maxAnisotropy,
		mipmapLevelBias: d.mipmapLevelBias, minMipmapLevelClamp: d.minMipmapLevelClamp, maxMipmapLevelClamp: d.maxMipmapLevelClamp,
	}
	for i, mode := range d.addressMode {
		s.addressMode[i] = hipTextureAddressMode(mode)
	}
	return s
}

//api:only cuTexObjectCreate
func hipTexObjectCreate(c *call, object out[hipTextureObject_t], resource in[HIP_RESOURCE_DESC], sampler in[HIP_TEXTURE_DESC],
	view constPointer[HIP_RESOURCE_VIEW_DESC],
) error {
	t := &texture{resource: resource.get().resource(), sampler: sampler.get().sampler()}
	if view != 0 {
		t.view = pointer[hipResourceViewDesc](view).get() // It starts with the same members.
	}
	return t.create(c, out[address](object), view != 0)
}

func cuSurfObjectCreate(c *call, object out[hipSurfaceObject_t], resource in[HIP_RESOURCE_DESC]) error {
	return c.createSurface(object, resource.get().resource())
}

//api:only cuTexObjectGetResourceDesc
func hipTexObjectGetResourceDesc(_ *call, resource out[HIP_RESOURCE_DESC], object *texture) error {
	r := &object.resource
	d := HIP_RESOURCE_DESC{resType: HIPresourcetype(r.resType)}
	switch l, p := r.res.linear(), r.res.pitch2D(); r.resType {
	case hipResourceTypeLinear:
		*d.res.linear() = HIPlinearResource{l.devPtr, l.desc.channel(), l.desc.channels(), l.sizeInBytes}
	case hipResourceTypePitch2D:
		*d.res.pitch2D() = HIPpitch2DResource{p.devPtr, p.desc.channel(), p.desc.channels(), p.width, p.height, p.pitchInBytes}
	default:
		d.res[0] = r.res[0]
	}
	return resource.give(d)
}

//api:only cuTexObjectGetTextureDesc
func hipTexObjectGetTextureDesc(_ *call, sampler out[HIP_TEXTURE_DESC], object *texture) error {
	s := &object.sampler
	d := HIP_TEXTURE_DESC{
		filterMode: HIPfilter_mode(s.filterMode), mipmapFilterMode: HIPfilter_mode(s.mipmapFilterMode),
		flags: HIP_TRSF_READ_AS_INTEGER*truth[uint32](s.readMode == hipReadModeElementType) |
			HIP_TRSF_NORMALIZED_COORDINATES*truth[uint32](s.normalizedCoords != 0) | HIP_TRSF_SRGB*truth[uint32](s.sRGB != 0),
		borderColor: s.borderColor, maxAnisotropy: s.maxAnisotropy,
		mipmapLevelBias: s.mipmapLevelBias, minMipmapLevelClamp: s.minMipmapLevelClamp, maxMipmapLevelClamp: s.maxMipmapLevelClamp,
	}
	for i, mode := range s.addressMode {
		d.addressMode[i] = HIPaddress_mode(mode)
	}
	return sampler.give(d)
}

//api:only cuTexObjectGetResourceViewDesc
func hipTexObjectGetResourceViewDesc(_ *call, view out[HIP_RESOURCE_VIEW_DESC], object *texture) error {
	view.set(HIP_RESOURCE_VIEW_DESC{})
	return pointer[hipResourceViewDesc](view).give(object.view)
}

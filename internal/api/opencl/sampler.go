package opencl

import (
	"math"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/image"
)

type samplerID uintptr

type sampler struct {
	object
	image.Sampler
	context    *context // held
	properties []uint64
}

func (*sampler) noun() string { return "sampler" }
func (s *sampler) dispose()   { s.context.releaseInternal() }

func (id samplerID) get() (*sampler, error) { return lookup[*sampler](uintptr(id), cl.InvalidSampler) }

func (s *sampler) set(name cl.Enum, v uint64) error {
	isFilter := v == uint64(cl.FilterNearest) || v == uint64(cl.FilterLinear)
	valid := true
	switch name {
	case cl.SamplerNormalizedCoords:
		s.Normalized, valid = v == cl.True, v <= cl.True
	case cl.SamplerAddressingMode:
		s.Addressing, valid = image.Addressing(v), v >= uint64(cl.AddressNone) && v <= uint64(cl.AddressMirroredRepeat)
	case cl.SamplerFilterMode:
		s.Linear, valid = v == uint64(cl.FilterLinear), isFilter
	case cl.SamplerMipFilterMode:
		s.LinearLevels, valid = v == uint64(cl.FilterLinear), isFilter
	case cl.SamplerLodMin:
		s.MinLevel = math.Float32frombits(uint32(v))
	case cl.SamplerLodMax:
		s.MaxLevel = math.Float32frombits(uint32(v))
	default:
		return unknownProperty(cl.InvalidValue, name)
	}
	return checkProperty(valid, cl.InvalidValue, name, v)
}

// newSampler keeps the property list for queries only if the application gave one.
func newSampler(in contextID, list []uint64, given bool) (samplerID, error) {
	c, err := in.get()
	if err != nil {
		return 0, err
	}
	if err := c.require((*computeDevice).hasImages, "images"); err != nil {
		return 0, err
	}
	s := &sampler{
		Sampler:    image.Sampler{Normalized: true, Addressing: image.AddressClamp, MaxLevel: math.MaxFloat32},
		context:    c,
		properties: when(given, list),
	}
	if err := eachProperty(list, cl.InvalidValue, s.set); err != nil {
		return 0, err
	}
	c.retainInternal()
	return published[samplerID](s)
}

func clCreateSampler(context contextID, normalizedCoords boolean, addressingMode, filterMode cl.Enum) (samplerID, error) {
	return newSampler(context, []uint64{
		uint64(cl.SamplerNormalizedCoords), uint64(normalizedCoords),
		uint64(cl.SamplerAddressingMode), uint64(addressingMode),
		uint64(cl.SamplerFilterMode), uint64(filterMode),
	}, false)
}

func clCreateSamplerWithProperties(context contextID, samplerProperties properties) (samplerID, error) {
	return newSampler(context, samplerProperties.pairs(), true)
}

func clRetainSampler(sampler samplerID) error  { return retained(sampler.get()) }
func clReleaseSampler(sampler samplerID) error { return released(cl.InvalidSampler, sampler.get) }

func filterOf(linear bool) value {
	return uint32Of(cl.FilterNearest + when(linear, cl.FilterLinear-cl.FilterNearest))
}

var samplerInfo = infoTable[*sampler]{
	{cl.SamplerReferenceCount, func(s *sampler) value { return uint32Of(s.references()) }},
	{cl.SamplerContext, func(s *sampler) value { return uint64Of(s.context.handle) }},
	{cl.SamplerNormalizedCoords, func(s *sampler) value { return boolOf(s.Normalized) }},
	{cl.SamplerAddressingMode, func(s *sampler) value { return uint32Of(s.Addressing) }},
	{cl.SamplerFilterMode, func(s *sampler) value { return filterOf(s.Linear) }},
	{cl.SamplerMipFilterMode, func(s *sampler) value { return filterOf(s.LinearLevels) }},
	{cl.SamplerLodMin, func(s *sampler) value { return bytesOf([]float32{s.MinLevel}) }},
	{cl.SamplerLodMax, func(s *sampler) value { return bytesOf([]float32{s.MaxLevel}) }},
	{cl.SamplerProperties, func(s *sampler) value { return bytesOf(s.properties) }},
}

func clGetSamplerInfo(sampler samplerID, paramName cl.Enum, paramValue reply) error {
	s, err := sampler.get()
	if err != nil {
		return err
	}
	return samplerInfo.query(s, paramName, paramValue)
}

func (c *context) setSamplerArg(k *core.Kernel, index int, id samplerID) error {
	s, err := id.get()
	if err != nil {
		return err
	}
	if err := c.owns(s.context, "the sampler"); err != nil {
		return err
	}
	return k.SetSampler(index, s.Argument())
}

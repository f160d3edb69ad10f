package replay

import (
	"bytes"
	"fmt"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
)

// Device is a device with a context.
type Device struct{ ID, Context Handle }

// Open loads a driver, and opens one of the devices of some types.
func Open(library string, types cl.DeviceTypeBits, index int) (Device, error) {
	platform, err := firstPlatform(library)
	if err != nil {
		return Device{}, err
	}
	devices, count := make([]Handle, 64), new(uint32)
	if err := platform.call("clGetDeviceIDs", types, len(devices), devices, count); err != nil {
		return Device{}, fmt.Errorf("%s has no such device: %w", library, err)
	}
	if index < 0 || index >= min(int(*count), len(devices)) {
		return Device{}, fmt.Errorf("%s has no device %d: expected a number below %d", library, index, *count)
	}
	properties := []uintptr{uintptr(cl.ContextPlatform), uintptr(platform), 0}
	context, err := platform.createWith("clCreateContext", properties, 1, devices[index:], nil, nil)
	return Device{devices[index], context}, err
}

// Name is the device's name.
func (d Device) Name() string {
	name := make([]byte, 1024)
	_ = d.ID.call("clGetDeviceInfo", cl.DeviceName, len(name), name, nil) // The name is then empty.
	return string(bytes.TrimRight(name, "\x00 "))
}

// NewImage makes an image of one level.
func (d Device) NewImage(s image.Shape) (Handle, error) {
	var buffer Handle
	if s.Kind == image.Kind1DBuffer {
		var err error
		if buffer, err = d.Context.create("clCreateBuffer", cl.MemReadWrite, s.Width*s.Format.PixelBytes(), nil); err != nil {
			return 0, err
		}
		defer buffer.release("clReleaseMemObject") // The image keeps it.
	}
	description := []uint64{uint64(s.Kind), s.Width, s.Height, s.Depth, s.Layers, 0, 0, 0, uint64(buffer)}
	return d.Context.create("clCreateImage", cl.MemReadWrite, &s.Format, description, nil)
}

// Region returns all of an image, as the API's transfers take it.
func Region(s image.Shape) []uint64 {
	if s.Kind == image.Kind1DArray {
		return []uint64{s.Width, s.Layers, 1}
	}
	return []uint64{s.Width, max(s.Height, 1), max(s.Depth, s.Layers, 1)}
}

// NewSampler makes a sampler.
func (d Device) NewSampler(s *capture.Sampler) (Handle, error) {
	addressing, filter, err := s.Modes()
	if err != nil {
		return 0, err
	}
	normalized := cl.False
	if s.Normalized {
		normalized = cl.True
	}
	return d.Context.create("clCreateSampler", normalized, addressing, filter)
}

func (h Handle) release(function string) {
	if h != 0 {
		_ = h.call(function) // Nothing depends on it.
	}
}

package opencl

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
)

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                         image.Kind
	width, height, depth, layers uint64
	rowPitch, slicePitch         uint64
	levels, samples              uint32
	memObject                    memID
}

func (d *imageDesc) shape(format image.Format) image.Shape {
	return image.Shape{
		Kind: d.kind, Format: format, Width: d.width, Height: d.height, Depth: d.depth, Layers: d.layers,
		RowPitch: d.rowPitch, SlicePitch: d.slicePitch, Levels: d.levels,
	}
}

// check validates the fields that do not depend on the sizes.
func (d *imageDesc) check(hostPtr address) error {
	var reason string
	switch {
	case !d.kind.Valid():
		reason = "image_type is not a type of image"
	case d.samples != 0:
		reason = "num_samples must be 0"
	case hostPtr == 0 && d.memObject == 0 && d.rowPitch|when(d.kind.HasSlices(), d.slicePitch) != 0:
		reason = "the pitches must be 0 without host_ptr"
	case d.levels > 1 && (hostPtr != 0 || d.memObject != 0):
		reason = "an image with mipmaps takes neither host_ptr nor mem_object"
	case d.kind == image.Kind1DBuffer && d.memObject == 0:
		reason = "CL_MEM_OBJECT_IMAGE1D_BUFFER needs a buffer"
	case d.memObject != 0 && d.kind != image.Kind1DBuffer && d.kind != image.Kind2D:
		reason = "mem_object must be NULL for this type of image"
	default:
		return nil
	}
	return fail(cl.InvalidImageDescriptor, "%s", reason)
}

func clCreateImage(context contextID, flags cl.MemBits, imageFormat *image.Format, imageDesc *imageDesc, hostPtr address) (memID, error) {
	return clCreateImageWithProperties(context, properties{}, flags, imageFormat, imageDesc, hostPtr)
}

func clCreateImageWithProperties(context contextID, properties properties, flags cl.MemBits,
	imageFormat *image.Format, imageDesc *imageDesc, hostPtr address) (memID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	if err := c.require((*computeDevice).hasImages, "images"); err != nil {
		return 0, err
	}
	m := &memory{context: c, flags: flags, properties: properties.pairs()}
	if len(m.properties) > 1 {
		return 0, unknownProperty(cl.InvalidProperty, cl.Enum(m.properties[0]))
	}
	if err := checkMemFlags(flags); err != nil {
		return 0, err
	}
	if imageFormat == nil {
		return 0, fail(cl.InvalidImageFormatDescriptor, "image_format is NULL")
	}
	if imageDesc == nil {
		return 0, fail(cl.InvalidImageDescriptor, "image_desc is NULL")
	}
	m.kind = cl.Enum(imageDesc.kind)
	if imageDesc.memObject != 0 {
		err = m.makeImageView(*imageDesc, *imageFormat, hostPtr)
	} else {
		err = m.makeImage(*imageDesc, *imageFormat, hostPtr)
	}
	if err != nil {
		return 0, err
	}
	return m.register()
}

// makeImage gives the image the pitches of host_ptr, with CL_MEM_COPY_HOST_PTR too.
func (m *memory) makeImage(desc imageDesc, format image.Format, hostPtr address) (err error) {
	if err := checkHostPtr(m.flags, hostPtr); err != nil {
		return err
	}
	if err := desc.check(hostPtr); err != nil {
		return err
	}
	m.layout, err = image.NewLayout(desc.shape(format))
	if err != nil {
		return err
	}
	if err := m.context.checkAllocation(m.layout.Bytes, cl.MemObjectAllocationFailure); err != nil {
		return err
	}
	m.hostPtr = when(m.flags&cl.MemUseHostPtr != 0, hostPtr)
	m.core, err = m.context.core.NewImage(m.layout, bufferOptions(m.flags, 0, hostPtr), m.layout.RowPitch, m.layout.SlicePitch)
	return err
}

// makeImageView makes an image over a buffer, or over a 2D image with another order of channels.
func (m *memory) makeImageView(desc imageDesc, format image.Format, hostPtr address) (err error) {
	if err := desc.check(hostPtr); err != nil {
		return err
	}
	parent, err := m.context.memory(desc.memObject)
	if err != nil || parent.kind != cl.MemObjectBuffer && (parent.kind != m.kind || desc.kind != image.Kind2D) {
		return fail(cl.InvalidImageDescriptor, "mem_object is no buffer or 2D image of this context")
	}
	if parent.flags&^m.flags&cl.MemImmutableEXT != 0 {
		return fail(cl.InvalidValue, "mem_object is immutable, so flags must have CL_MEM_IMMUTABLE_EXT")
	}
	m.flags, err = parent.viewFlags(m.flags)
	if err != nil {
		return err
	}
	if hostPtr != 0 {
		return fail(cl.InvalidHostPtr, "host_ptr must be NULL when there is a mem_object")
	}
	if old := parent.layout; old != nil {
		desc.rowPitch = orDefault(desc.rowPitch, old.RowPitch)
		if desc.width != old.Width || desc.height != old.Height || desc.rowPitch != old.RowPitch {
			return fail(cl.InvalidImageDescriptor, "the size and the pitch must be those of mem_object")
		}
		if !format.CanView(old.Format) {
			return fail(cl.InvalidImageFormatDescriptor, "%v cannot be a view of %v", format, old.Format)
		}
	}
	m.layout, err = image.NewLayout(desc.shape(format))
	if err != nil {
		return err
	}
	if m.layout.Bytes > parent.core.Size() {
		return fail(cl.InvalidImageSize, "the image takes %d bytes, and the buffer has %d", m.layout.Bytes, parent.core.Size())
	}
	m.parent, m.hostPtr = parent, parent.hostPtr
	m.core, err = parent.core.NewImageView(m.layout, m.flags&constantBits != 0)
	return err
}

// oldImage serves clCreateImage2D and clCreateImage3D, which cannot return CL_INVALID_IMAGE_DESCRIPTOR.
func oldImage(context contextID, flags cl.MemBits, format *image.Format, desc imageDesc, hostPtr address) (memID, error) {
	id, err := clCreateImage(context, flags, format, &desc, hostPtr)
	if codeOf(err) == cl.InvalidImageDescriptor {
		return 0, fail(cl.InvalidImageSize, "%v", err)
	}
	return id, err
}

func clCreateImage2D(context contextID, flags cl.MemBits, imageFormat *image.Format,
	imageWidth, imageHeight, imageRowPitch uint64, hostPtr address) (memID, error) {
	desc := imageDesc{kind: image.Kind2D, width: imageWidth, height: imageHeight, rowPitch: imageRowPitch}
	return oldImage(context, flags, imageFormat, desc, hostPtr)
}

func clCreateImage3D(context contextID, flags cl.MemBits, imageFormat *image.Format,
	imageWidth, imageHeight, imageDepth, imageRowPitch, imageSlicePitch uint64, hostPtr address) (memID, error) {
	desc := imageDesc{kind: image.Kind3D, width: imageWidth, height: imageHeight, rowPitch: imageRowPitch, slicePitch: imageSlicePitch}
	desc.depth = when(imageDepth > 1, imageDepth) // this call refuses a single slice
	return oldImage(context, flags, imageFormat, desc, hostPtr)
}

func clGetSupportedImageFormats(context contextID, flags cl.MemBits, imageType cl.Enum, imageFormats results[image.Format]) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	if err := checkMemFlags(flags &^ cl.MemKernelReadAndWrite); err != nil {
		return err
	}
	if !image.Kind(imageType).Valid() {
		return fail(cl.InvalidValue, "%v is not a type of image", imageType)
	}
	if imageFormats.first != nil && imageFormats.count == 0 {
		return fail(cl.InvalidValue, "image_formats is set, but num_entries is 0")
	}
	imageFormats.write(when(c.anyDevice((*computeDevice).hasImages), image.Formats(image.Kind(imageType))))
	return nil
}

func (m *memory) mustBeImage() error {
	if m.layout == nil {
		return fail(cl.InvalidMemObject, "expected an image, got a %v", m.kind)
	}
	return nil
}

var imageInfo = infoTable[*memory]{
	{cl.ImageFormat, func(m *memory) value { return bytesOf([]image.Format{m.layout.Format}) }},
	{cl.ImageElementSize, func(m *memory) value { return uint64Of(m.layout.Format.PixelBytes()) }},
	{cl.ImageRowPitch, func(m *memory) value { return uint64Of(m.layout.RowPitch) }},
	{cl.ImageSlicePitch, func(m *memory) value { return uint64Of(m.layout.SlicePitch) }},
	{cl.ImageWidth, func(m *memory) value { return uint64Of(m.layout.Width) }},
	{cl.ImageHeight, func(m *memory) value { return uint64Of(m.layout.Height) }},
	{cl.ImageDepth, func(m *memory) value { return uint64Of(m.layout.Depth) }},
	{cl.ImageArraySize, func(m *memory) value { return uint64Of(m.layout.Layers) }},
	{cl.ImageBuffer, (*memory).parentHandle},
	{cl.ImageNumMipLevels, func(m *memory) value { return uint32Of(m.layout.Levels) }},
	{cl.ImageNumSamples, func(*memory) value { return uint32Of(0) }},
}

func clGetImageInfo(image memID, paramName cl.Enum, paramValue reply) error {
	m, err := image.get()
	if err != nil {
		return err
	}
	if err := m.mustBeImage(); err != nil {
		return err
	}
	return imageInfo.query(m, paramName, paramValue)
}

// imageKindOf returns 0 for a type whose name does not tell, as that of a typedef.
func imageKindOf(typeName string) image.Kind {
	switch strings.Replace(typeName, "_depth", "", 1) {
	case "image1d_t":
		return image.Kind1D
	case "image1d_array_t":
		return image.Kind1DArray
	case "image1d_buffer_t":
		return image.Kind1DBuffer
	case "image2d_t":
		return image.Kind2D
	case "image2d_array_t":
		return image.Kind2DArray
	case "image3d_t":
		return image.Kind3D
	}
	return 0
}

func (m *memory) checkImageArg(arg *abi.Arg) error {
	if err := m.mustBeImage(); err != nil {
		return err
	}
	if kind := imageKindOf(arg.TypeName); kind != 0 && kind != m.layout.Kind {
		return m.mustBe(cl.Enum(kind))
	}
	if arg.Access == abi.AccessRead && m.flags&cl.MemWriteOnly != 0 || arg.Access == abi.AccessWrite && m.flags&constantBits != 0 ||
		arg.Access == abi.AccessReadWrite && m.flags&cl.MemImmutableEXT != 0 {
		return fail(cl.InvalidArgValue, "the access qualifier of %s does not suit an image with %v", arg.Name, m.flags&(kernelAccessBits|constantBits))
	}
	return nil
}

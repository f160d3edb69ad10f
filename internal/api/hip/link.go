package hip

import (
	"os"
	"slices"

	"github.com/heddle-cl/heddle/internal/build"
)

// A linker joins relocatable device images.
type linker struct {
	logs   linkLogs
	images [][]byte
	linked []byte // lent to the application
}

var linkers = newTable[hiprtcLinkState, linker]("linker")

func (h hiprtcLinkState) resolve(*call) (*linker, error) {
	return linkers.find(h, hipErrorInvalidValue)
}

// linkLogs are the application's buffers for what a link has to say.
type linkLogs struct{ info, errors []char }

// readLinkOptions takes the logs. The other options are hints for a compiler that does not run then.
func readLinkOptions[Option ~int32](options []Option, values []address) linkLogs {
	buffer := func(start, size hipJitOption) []char {
		i, j := slices.Index(options, Option(start)), slices.Index(options, Option(size))
		if i < 0 || j < 0 || values[i] == 0 {
			return nil
		}
		return values[i].bytes(uint64(uint32(values[j])))
	}
	return linkLogs{
		buffer(hipJitOptionInfoLogBuffer, hipJitOptionInfoLogBufferSizeBytes), buffer(hipJitOptionErrorLogBuffer, hipJitOptionErrorLogBufferSizeBytes),
	}
}

func (l linkLogs) report(log string, err error) {
	putText(l.info, log)
	if putText(l.errors, ""); err != nil {
		putText(l.errors, err.Error())
	}
}

//api:only
func hiprtcLinkCreate(_ *call, numOptions uint32, options pointer[hiprtcJIT_option], optionValues pointer[address], state out[hiprtcLinkState]) error {
	return state.give(linkers.add(&linker{logs: readLinkOptions(options.list(uint64(numOptions)), optionValues.list(uint64(numOptions)))}))
}

func (l *linker) add(data []byte) error {
	size, ok := build.ImageSize(data)
	if !ok || size > uint64(len(data)) {
		l.logs.report("", errForeignImage)
		return errForeignImage
	}
	l.images = append(l.images, slices.Clone(data[:size]))
	return nil
}

// An image says itself what it is, so the type of an input is not needed.

//api:only
func hiprtcLinkAddData(_ *call, state *linker, kind hiprtcJITInputType, image address, size size_t, name cString, numOptions uint32,
	options pointer[hiprtcJIT_option], optionValues pointer[address],
) error {
	if image == 0 || size == 0 {
		return invalid("there is no image")
	}
	return state.add(image.bytes(size))
}

//api:only
func hiprtcLinkAddFile(_ *call, state *linker, kind hiprtcJITInputType, path cString, numOptions uint32,
	options pointer[hiprtcJIT_option], optionValues pointer[address],
) error {
	data, err := os.ReadFile(path.text())
	if err != nil {
		return fail(hipErrorFileNotFound, "%v", err)
	}
	return state.add(data)
}

//api:only
func hiprtcLinkComplete(_ *call, state *linker, image out[address], size pointer[size_t]) error {
	if len(state.images) == 0 {
		return invalid("there is nothing to link")
	}
	state.linked = state.images[0]
	var log string
	first, err := build.DecodeImage(state.linked)
	if err == nil && (len(state.images) > 1 || first.Binary.Kind != build.Executable) {
		if state.linked, log, err = build.LinkImages(state.images); err != nil {
			err = fail(hipErrorSharedObjectSymbolNotFound, "%v\n%s", err, log)
		}
	}
	if state.logs.report(log, err); err != nil {
		return err
	}
	image.set(addressOf(state.linked))
	return size.give(uint64(len(state.linked)))
}

//api:only
func hiprtcLinkDestroy(_ *call, state hiprtcLinkState) error {
	_, err := linkers.take(state, hipErrorInvalidValue)
	return err
}

// A driverLinker was named in the driver API.
type driverLinker struct{ *linker }

func (h CUlinkState) resolve(*call) (driverLinker, error) {
	l, err := linkers.find(hiprtcLinkState(h), hipErrorInvalidHandle)
	return driverLinker{l}, err
}

func cuLinkCreate(c *call, numOptions uint32, options pointer[hipJitOption], optionValues pointer[address], state out[CUlinkState]) error {
	return hiprtcLinkCreate(c, numOptions, pointer[hiprtcJIT_option](options), optionValues, out[hiprtcLinkState](state))
}

// cuLinkAddData goes by the image's own size, since programs measure what they take for text.
func cuLinkAddData(_ *call, state driverLinker, kind CUjitInputType, image address, size size_t, name cString, numOptions uint32,
	options pointer[hipJitOption], optionValues pointer[address],
) error {
	data, err := imageAt(image)
	if err != nil {
		state.logs.report("", err)
		return err
	}
	return state.add(data)
}

func cuLinkAddFile(c *call, state driverLinker, kind CUjitInputType, path cString, numOptions uint32, options pointer[hipJitOption],
	optionValues pointer[address],
) error {
	return hiprtcLinkAddFile(c, state.linker, 0, path, 0, 0, 0)
}

func cuLinkComplete(c *call, state driverLinker, image out[address], size pointer[size_t]) error {
	return hiprtcLinkComplete(c, state.linker, image, size)
}

func cuLinkDestroy(c *call, state CUlinkState) error {
	return hiprtcLinkDestroy(c, hiprtcLinkState(state))
}

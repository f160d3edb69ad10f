package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/offload"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// deviceCode returns the executables of a HIP or CUDA source, or of what was built from some.
func (f *programFlags) deviceCode(path string, log io.Writer) (binaries []*build.Binary, isHIP bool, err error) {
	var contents []byte
	switch extension := filepath.Ext(path); {
	case extension == ".hip" || extension == ".cu":
		contents, err = f.deviceImage(path, extension == ".cu", log)
	case holdsDeviceCode(path):
		contents, err = os.ReadFile(path)
	default:
		return nil, false, nil
	}
	if err == nil {
		binaries, err = executablesIn(contents)
	}
	if err == nil && binaries == nil {
		err = fmt.Errorf("%s holds no device code from 'heddle hipcc' or 'heddle nvcc'", path)
	}
	return binaries, true, err
}

func holdsDeviceCode(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // A pipe can be read only once.
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(protocol.ImageMagic))))
	return string(start) == protocol.ImageMagic || bytes.HasPrefix(start, []byte("\x7fELF"))
}

func (f *programFlags) deviceImage(path string, cuda bool, log io.Writer) ([]byte, error) {
	options := strings.Fields(f.options)
	for _, folder := range f.includes {
		options = append(options, "-I"+folder)
	}
	for _, macro := range f.macros {
		options = append(options, "-D"+macro)
	}
	command, err := offload.Parse(cuda, options)
	if err != nil {
		return nil, err
	}
	command.Offload.Path, command.Offload.Product = path, protocol.DeviceImage
	done := showProgress("building " + escaped(path))
	result, err := build.Offload(command.Offload)
	done()
	fmt.Fprint(log, result.Log)
	if errors.Is(err, build.ErrFailed) {
		err = exitStatus(1)
	}
	return result.Output, err
}

// executablesIn finds the device images in a file, and links the relocatable ones.
func executablesIn(contents []byte) (executables []*build.Binary, err error) {
	var objects []*build.Binary
	for {
		start := bytes.Index(contents, []byte(protocol.ImageMagic))
		if start < 0 {
			break
		}
		image, err := build.DecodeImage(contents[start:])
		if err != nil {
			return nil, err
		}
		if image.Binary.Kind == build.Executable {
			executables = append(executables, image.Binary)
		} else {
			objects = append(objects, image.Binary)
		}
		size, _ := build.ImageSize(contents[start:])
		contents = contents[start+int(size):]
	}
	if objects == nil {
		return executables, nil
	}
	linked, _, err := build.Link(objects, build.LinkOptions{})
	return append(executables, linked), err
}

package protocol

import (
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// MaxSourceBytes bounds a program's source, each of its headers, and a SPIR-V module.
const MaxSourceBytes = 256 << 20

// File is what a path held when the compiler looked.
type File struct {
	// Path is relative to the working directory, or absolute.
	Path   string
	Kind   FileKind
	Digest Digest
}

// FileKind says what is at a path.
type FileKind uint8

// The kinds of file.
const (
	Missing FileKind = iota
	Regular
	Folder
	// Unusable is a device, a pipe, or a file that is too large or cannot be read.
	Unusable
)

// ReadFile looks at a path the way #include does. It never blocks on a pipe or a device.
func ReadFile(directory, path string) (File, []byte) {
	file := File{Path: path, Kind: Unusable}
	if !filepath.IsAbs(path) {
		path = directory + "/" + path // Join would resolve ".." without regard to links.
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		file.Kind = Missing
	case info.IsDir():
		file.Kind = Folder
	case info.Mode().IsRegular() && info.Size() <= MaxSourceBytes:
		if content, err := readPrefix(path, info.Size()); err == nil {
			file.Kind, file.Digest = Regular, sha256.Sum256(content)
			return file, content
		}
	}
	return file, nil
}

func readPrefix(path string, size int64) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.Close(fd) }()
	content := make([]byte, size)
	_, err = io.ReadFull(Descriptor(fd), content)
	return content, err
}

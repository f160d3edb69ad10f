package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Recording is one launch with all that it needs.
type Recording struct {
	// Program is OpenCL C, unless IL says that it is SPIR-V.
	Program []byte
	IL      bool
	Options string
	// Headers has the included files, by the names that find them.
	Headers map[string][]byte
	Launch  Launch
	Buffers []Contents
}

// Contents is a buffer before and after the launch.
type Contents struct {
	// TypeName is that of its argument, such as "float4*".
	TypeName      string
	Before, After []byte
}

// Save writes a case into a new folder, under one that is named after the process's program.
func (s *Session) Save(name string, r *Recording) error {
	folder, err := s.newFolder(name)
	if err != nil {
		return err
	}
	files, err := r.files()
	for file, content := range files {
		path := filepath.Join(folder, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	return nil
}

// newFolder never takes a folder that exists, since other processes and earlier runs may share the capture.
func (s *Session) newFolder(name string) (string, error) {
	group := filepath.Join(s.folder, fileName(filepath.Base(os.Args[0])))
	if err := os.MkdirAll(group, 0o777); err != nil {
		return "", err
	}
	folder := filepath.Join(group, name)
	for n := 2; ; n++ {
		if err := os.Mkdir(folder, 0o777); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
		folder = filepath.Join(group, fmt.Sprint(name, "~", n))
	}
}

func (r *Recording) files() (map[string][]byte, error) {
	c := Case{Source: "program.cl", Options: r.Options, Launches: []Launch{r.Launch}}
	if r.IL {
		c.Source = "program.spv"
	}
	files := map[string][]byte{c.Source: r.Program}
	for name, content := range r.Headers {
		c.Include = "include"
		files[filepath.Join(c.Include, name)] = content
	}
	changed := false
	for i, contents := range r.Buffers {
		b := comparedAs(contents)
		b.Initial = fmt.Sprint(i, ".in")
		files[b.Initial] = contents.Before
		if !bytes.Equal(contents.Before, contents.After) {
			b.Expected, changed = fmt.Sprint(i, ".out"), true
			files[b.Expected] = contents.After
		}
		c.Buffers = append(c.Buffers, b)
	}
	if !changed { // Then that is the result to check.
		for i := range c.Buffers {
			c.Buffers[i].Expected = c.Buffers[i].Initial
		}
	}
	description, err := json.MarshalIndent(c, "", "  ")
	files[CaseFile] = append(description, '\n')
	return files, err
}

// comparedAs allows for the roundings in which runtimes may differ.
func comparedAs(c Contents) Buffer {
	switch element := strings.TrimRight(c.TypeName, "*0123456789"); {
	case element == "float" && len(c.Before)%4 == 0:
		return Buffer{Type: element, Relative: 1e-4}
	case element == "double" && len(c.Before)%8 == 0:
		return Buffer{Type: element, Relative: 1e-11}
	case (element == "int" || element == "uint") && len(c.Before)%4 == 0:
		return Buffer{Type: "int"}
	}
	return Buffer{Type: "uchar"}
}

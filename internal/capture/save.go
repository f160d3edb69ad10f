package capture

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/compare"
)

// Recording is one launch with all that it needs.
type Recording struct {
	Program *build.Binary
	Launch  Launch
	Buffers []Contents
}

// Contents is a buffer before and after the launch.
type Contents struct {
	// Name and TypeName are those of its argument, the latter without typedefs.
	Name, TypeName string
	Image          *Image
	Before, After  []byte
}

var nearFloat, nearDouble = compare.Tolerance{Relative: 1e-4}, compare.Tolerance{Relative: 1e-11}

// lastPlace is for rounded values that are compared as integers.
var lastPlace = compare.Tolerance{Absolute: 1}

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
	files := map[string][]byte{}
	units := addProgram(files, r.Program)
	c := Case{Unit: units[0], Linked: units[1:], Launches: []Launch{r.Launch}}
	changed := false
	for i, contents := range r.Buffers {
		b := comparedAs(contents)
		b.Name, b.Image, b.Initial = contents.Name, contents.Image, fmt.Sprint(i, ".in")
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

// addProgram adds the files of a program's units. It falls back on the binary if their sources are not known.
func addProgram(files map[string][]byte, program *build.Binary) (units []Unit) {
	recipe := program.Recipe()
	if recipe == nil {
		files["program"+binarySuffix] = program.Encode()
		return []Unit{{Source: "program" + binarySuffix}}
	}
	for i, made := range recipe {
		unit := Unit{Source: recipe.SourceName(i), Options: made.Options}
		stem, content := strings.TrimSuffix(unit.Source, ".cl"), []byte(made.Source)
		if len(made.IL) > 0 {
			unit.Source, content = stem+ilSuffix, made.IL
		}
		files[unit.Source] = content
		for _, header := range slices.Backward(made.Headers) { // The first of a name counts.
			if filepath.IsLocal(header.Name) {
				unit.Include = strings.Replace(stem, "program", "include", 1)
				files[filepath.Join(unit.Include, header.Name)] = []byte(strings.TrimRight(header.Source, "\x00"))
			}
		}
		for _, constant := range made.SpecConstants {
			unit.Constants = append(unit.Constants, Constant{constant.ID, hex.EncodeToString(constant.Value)})
		}
		units = append(units, unit)
	}
	return units
}

// elementName finds the scalar in "float*", "float4*", "float[4]*" and Clang's spelling of a vector.
const elementName = `^([a-z]+)\d*[ *[]`

// comparedAs allows for the roundings in which runtimes may differ.
func comparedAs(c Contents) Buffer {
	var element string
	if match := regexp.MustCompile(elementName).FindStringSubmatch(c.TypeName); match != nil {
		element = match[1]
	}
	switch {
	case c.Image != nil:
		return c.Image.comparedAs()
	case element == "float" && len(c.Before)%4 == 0:
		return Buffer{Type: element, Tolerance: nearFloat}
	case element == "double" && len(c.Before)%8 == 0:
		return Buffer{Type: element, Tolerance: nearDouble}
	case element == "half" && len(c.Before)%2 == 0:
		return Buffer{Type: "ushort", Tolerance: lastPlace}
	case (element == "int" || element == "uint") && len(c.Before)%4 == 0:
		return Buffer{Type: "int"}
	}
	return Buffer{Type: "uchar"}
}

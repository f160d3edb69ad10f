package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// This file hands variants from a running program to `heddle explain`, of the same installation.

type savedProgram struct {
	Binary []byte
	Recipe Recipe
}

// SaveVariant writes a request and its executable into a folder, and returns a name for LoadVariant.
func (b *Binary) SaveVariant(folder string, wanted *abi.Generate) (name string, err error) {
	encoded := protocol.Append(nil, wanted)
	digest := sha256.Sum256(encoded)
	name = fmt.Sprintf("%x-%x", b.digest[:8], digest[:8])
	program := filepath.Join(folder, ProgramOfVariant(name))
	if _, absent := os.Stat(program); absent != nil {
		err = saveOnce(program, string(protocol.Append(nil, &savedProgram{b.Encode(), b.Recipe()})))
	}
	return name, errors.Join(err, saveOnce(filepath.Join(folder, name), string(encoded)))
}

// ProgramOfVariant returns the part of a name that all the variants of an executable share.
func ProgramOfVariant(name string) string {
	program, _, _ := strings.Cut(name, "-")
	return program
}

// LoadVariant reads what SaveVariant wrote.
func LoadVariant(folder, name string) (*Binary, *abi.Generate, error) {
	var program savedProgram
	var wanted abi.Generate
	for file, into := range map[string]any{ProgramOfVariant(name): &program, name: &wanted} {
		data, err := os.ReadFile(filepath.Join(folder, file))
		if err == nil {
			err = protocol.Decode(data, into)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	binary, err := Decode(program.Binary)
	if err != nil {
		return nil, nil, err
	}
	binary.recipe = func() Recipe { return program.Recipe }
	return binary, &wanted, nil
}

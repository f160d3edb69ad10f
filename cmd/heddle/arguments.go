package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/cmd/heddle/array"
)

// argument is what the command line gives for one of a kernel's parameters.
type argument struct {
	heddle.Param
	element array.Type
	value   any

	// These are for buffers.
	buffer   *heddle.Buffer[byte]
	contents *array.Array
	files    []string // to save it to
}

func parseArguments(queue *heddle.Queue, program *heddle.Program, kernel *heddle.Kernel, words []string) ([]*argument, error) {
	params := kernel.Params()
	for i := range params {
		params[i].Name = cmp.Or(params[i].Name, "arg"+strconv.Itoa(i)) // SPIR-V need not keep names.
	}
	texts, err := match(params, words)
	if err != nil {
		return nil, fmt.Errorf("%w; the kernel is %s", err, signature(kernel))
	}
	arguments := make([]*argument, len(params))
	for i, param := range params {
		arguments[i] = &argument{Param: param}
		if err := arguments[i].parse(queue, program, texts[i]); err != nil {
			return nil, fmt.Errorf("argument %s: %w", param.Name, err)
		}
	}
	return arguments, nil
}

// match assigns the words of the command line to parameters: NAME=VALUE by name, and the rest in order.
func match(params []heddle.Param, words []string) (map[int]string, error) {
	texts := map[int]string{}
	var unnamed []string
	for _, word := range words {
		name, text, named := strings.Cut(word, "=")
		i := slices.IndexFunc(params, func(p heddle.Param) bool { return p.Name == name })
		_, taken := texts[i]
		switch {
		case !named || strings.Contains(name, "/"):
			unnamed = append(unnamed, word)
		case i < 0:
			return nil, fmt.Errorf("no parameter is named %q", name)
		case taken:
			return nil, fmt.Errorf("%s is given twice", name)
		default:
			texts[i] = text
		}
	}
	for i, param := range params {
		if _, taken := texts[i]; taken {
			continue
		}
		if len(unnamed) == 0 {
			return nil, fmt.Errorf("no value for %s", param.Name)
		}
		texts[i], unnamed = unnamed[0], unnamed[1:]
	}
	if len(unnamed) > 0 {
		return nil, fmt.Errorf("no parameter is left for %q", unnamed[0])
	}
	return texts, nil
}

func signature(kernel *heddle.Kernel) string {
	var params []string
	for _, p := range kernel.Params() {
		params = append(params, strings.TrimSpace(p.Space+" "+p.Type+" "+p.Name))
	}
	return kernel.Name() + "(" + strings.Join(params, ", ") + ")"
}

// elementType returns the type of the argument's elements, and its text without a TYPE: prefix.
func (a *argument) elementType(program *heddle.Program, text string) (element array.Type, rest string, err error) {
	prefix, rest, _ := strings.Cut(text, ":")
	if element, known := array.ParseType(prefix); known {
		return element, rest, nil
	}
	if a.isImage() {
		element, err = defaultPixel(program)
		return element, text, err
	}
	element, known := array.ParseType(strings.TrimSuffix(a.Type, "*"))
	if !known {
		err = fmt.Errorf("%s is not a built-in type: say what it is made of, as in float:%s", a.Type, text)
	}
	return element, text, err
}

func (a *argument) isImage() bool {
	return a.Space == "" && strings.HasPrefix(a.Type, "image") && strings.HasSuffix(a.Type, "_t")
}

func (a *argument) parse(queue *heddle.Queue, program *heddle.Program, text string) (err error) {
	if text == "null" {
		return nil
	}
	if a.Type == "sampler_t" {
		a.value, err = parseSampler(text)
		return err
	}
	a.element, text, err = a.elementType(program, text)
	if err != nil {
		return err
	}
	if a.isImage() {
		if err := a.parseBuffer(queue, text); err != nil {
			return err
		}
		return a.viewAsImage()
	}
	switch a.Space {
	case "local":
		count, err := strconv.ParseInt(text, 10, 32)
		if err != nil || count < 1 {
			return fmt.Errorf("%q is not a number of elements for local memory", text)
		}
		a.value = heddle.Local(int(count) * a.element.StoredLanes() * a.element.Bytes)
	case "":
		value, err := array.ParseList(text, a.element)
		if err != nil {
			return err
		}
		a.value = value.Data
	default:
		return a.parseBuffer(queue, text)
	}
	return nil
}

func (a *argument) parseBuffer(queue *heddle.Queue, text string) (err error) {
	a.contents, err = array.Parse(text, a.element)
	if err != nil {
		return err
	}
	a.buffer, err = heddle.BufferOf(queue, a.contents.Data)
	a.value = a.buffer
	return err
}

// readBack fetches a buffer's contents, and saves them to its files.
func (a *argument) readBack(ctx context.Context) error {
	err := a.buffer.ReadAt(ctx, a.contents.Data, 0)
	if err != nil {
		return err
	}
	for _, path := range a.files {
		err = errors.Join(err, a.contents.Save(path))
	}
	return err
}

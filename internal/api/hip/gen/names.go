package main

import (
	"regexp"
	"slices"
	"strings"
)

// A dialect is one set of names for the API.
type dialect string

const (
	hip    dialect = "hip"
	cuda   dialect = "cuda" // the runtime API
	cu     dialect = "cu"   // the driver API
	hiprtc dialect = "hiprtc"
	nvrtc  dialect = "nvrtc"
)

func dialectOf(word string) dialect {
	switch word = strings.TrimLeft(word, "_i"); {
	case strings.HasPrefix(strings.ToLower(word), "hiprtc"):
		return hiprtc
	case strings.HasPrefix(strings.ToLower(word), "nvrtc"):
		return nvrtc
	case strings.HasPrefix(word, "cuda"):
		return cuda
	case strings.HasPrefix(strings.ToLower(word), "cu"):
		return cu
	}
	return hip
}

// A name is what a declaration is called, and its exceptions to the rules.
type name struct {
	own    string
	others []string
}

func (n name) listed(d dialect) []string {
	return slices.DeleteFunc(slices.Clone(n.others), func(other string) bool { return other[0] == '-' || dialectOf(other) != d })
}

// in returns the names in a dialect, the main one first; none if the dialect lacks the thing.
func (n name) in(d dialect, isType bool) []string {
	switch own := dialectOf(n.own); {
	case own == d:
		return append([]string{n.own}, n.listed(d)...)
	case slices.Contains(n.others, "-"+string(d)):
		return nil
	case len(n.listed(d)) > 0:
		return n.listed(d)
	case own == hiprtc && d == nvrtc:
		return []string{strings.NewReplacer("hiprtc", "nvrtc", "HIPRTC", "NVRTC").Replace(n.own)}
	case own == hip && d == cuda && strings.HasPrefix(n.own, "hip"):
		return []string{toCUDA.Replace(n.own)}
	case own == hip && d == cu:
		return []string{driverName(n.own, isType)}
	}
	return nil
}

var (
	toCUDA      = strings.NewReplacer("hipDeviceAttribute", "cudaDevAttr", "hip", "cuda")
	wordStart   = regexp.MustCompile(`([a-z]|[0-9]D?)([A-Z][a-z])|([a-z])([A-Z])`)
	driverWords = strings.NewReplacer("HIP_ERROR_", "CUDA_ERROR_", "HIP_JIT_OPTION_", "CU_JIT_", "HIP_", "CU_",
		"MAX_TEXTURE", "MAXIMUM_TEXTURE", "MAX_SURFACE", "MAXIMUM_SURFACE")
)

// driverName makes CUstream of hipStream_t, and CU_LIMIT_STACK_SIZE of hipLimitStackSize.
func driverName(own string, isType bool) string {
	if isType {
		return "CU" + strings.ToLower(own[3:4]) + strings.TrimSuffix(own[4:], "_t")
	}
	return driverWords.Replace(strings.ToUpper(wordStart.ReplaceAllString(own, "$1${3}_$2$4")))
}

// rename puts C text in a dialect.
func (all *declarations) rename(source string, d dialect) string {
	return identifier.ReplaceAllStringFunc(source, func(word string) string {
		n, declared := all.names[word]
		switch {
		case word == "hipDeviceptr_t" && d == cuda:
			return "void *"
		case word == "requestedHandleType" && d == cu:
			return word + "s"
		case word == constDevicePointer && d == cu:
			return "CUdeviceptr"
		case word == constDevicePointer:
			return "const void *"
		case !declared && d == cuda && strings.HasPrefix(strings.TrimPrefix(word, "make_"), "hip"):
			return toCUDA.Replace(word)
		case !declared:
			return word
		}
		if tags := n.listed(cu); d == cuda && len(tags) > 0 && strings.HasSuffix(tags[0], "_st") && len(n.listed(cuda)) == 0 {
			return tags[0] // The runtime and the driver share their handles.
		}
		if names := n.in(d, all.byName[word] != nil && all.byName[word].kind != macro); len(names) > 0 {
			return names[0]
		}
		return word
	})
}

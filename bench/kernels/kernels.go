// Package kernels holds the benchmark's OpenCL C sources. Each file has one
// kernel, of the file's name.
package kernels

import "embed"

// Files holds NAME.cl for every kernel.
//
//go:embed *.cl
var Files embed.FS

package simd

import "github.com/heddle-cl/heddle/internal/compiler/simd/x86"

func init() { instructionsByArch["x86_64"] = x86.For }

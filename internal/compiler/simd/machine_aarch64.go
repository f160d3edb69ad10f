package simd

import "github.com/heddle-cl/heddle/internal/compiler/simd/arm64"

func init() { instructionsByArch["aarch64"] = arm64.For }

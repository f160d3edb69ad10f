package pool

// #cgo CFLAGS: -include arch_arm64.h
import "C"

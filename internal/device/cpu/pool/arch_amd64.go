package pool

// #cgo CFLAGS: -include arch_amd64.h
import "C"

// A Go host has a runtime of its own, which needs SIGURG to preempt and SIGSEGV to panic.
package main

// #cgo LDFLAGS: -lOpenCL
// #include "../job.h"
import "C"

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

var nothing *int

func nilPanics() (panicked bool) {
	defer func() { panicked = recover() != nil }()
	return *nothing == 0
}

func round(seed int) {
	if sum := C.run_job(C.int(seed), 0); int(sum) != seed*4095*4096/2 {
		log.Fatalf("job %d gave %d", seed, sum)
	}
	if status := C.run_job(C.int(seed), 1); status >= 0 {
		log.Fatalf("a stray store gave %d", status)
	}
	if !nilPanics() {
		log.Fatal("no panic")
	}
	runtime.GC()
}

func main() {
	runtime.GOMAXPROCS(4)
	var rounds sync.WaitGroup
	for seed := range 8 {
		rounds.Go(func() { round(seed) })
	}
	rounds.Wait()

	// Only a signal can stop this loop for the collector.
	spinning := make(chan bool)
	go func() {
		close(spinning)
		for {
		}
	}()
	<-spinning
	runtime.GC()

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	if err := syscall.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
		log.Fatal(err)
	}
	<-signals

	reader, writer, _ := os.Pipe()
	reader.Close()
	if _, err := writer.WriteString("x"); !errors.Is(err, syscall.EPIPE) {
		log.Fatalf("writing to a closed pipe: %v", err)
	}
	fmt.Println("ok")
}

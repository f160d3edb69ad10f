// Package timeslice tells Go's scheduler that each call from the application is a new piece of work.
//
// A thread that calls from C keeps its goroutine and its processor (Go's P) between calls. The scheduler's monitor
// takes that for one goroutine that never yields. After 10 ms it takes the processor away whenever the thread is
// in C, finds all of them idle, and goes to sleep. The next call, or the end of the next wait, must wake it: 10 µs
// in a virtual machine, where a launch takes one.
package timeslice

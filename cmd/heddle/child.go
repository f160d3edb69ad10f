package main

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// runOnHeddle runs a program on this installation with more settings, and returns its exit
// status as a shell would.
func runOnHeddle(command []string, settings ...string) (exitStatus, error) {
	loader, err := loaderVariables()
	if err != nil {
		return 0, err
	}
	child := exec.Command(command[0], command[1:]...)
	child.Env = append(append(os.Environ(), loader...), settings...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			// The terminal itself sends SIGINT and SIGQUIT to the child.
			if s == syscall.SIGTERM || s == syscall.SIGHUP {
				_ = child.Process.Signal(s)
			}
		}
	}()
	if err := child.Wait(); child.ProcessState == nil {
		return 0, err
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitStatus(128 + status.Signal()), nil
	}
	return exitStatus(child.ProcessState.ExitCode()), nil
}

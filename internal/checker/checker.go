// Package checker is the runtime's half of `heddle check`. It tells a checked
// kernel about its memory, and puts what the kernel finds into words.
package checker

import (
	"fmt"
	"os"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Prefix starts the first line of each report.
const Prefix = "heddle check: "

// Level is what the user has asked for. It does not change within a process.
var Level = sync.OnceValue(func() abi.Checks {
	switch settings.Checks.Get() {
	case "bounds":
		return abi.CheckBounds
	case "all":
		return abi.CheckAll
	}
	return abi.CheckNothing
})

// On reports whether anything is checked.
func On() bool { return Level() != abi.CheckNothing }

var published struct {
	sync.Mutex
	keys map[string]bool
}

// publish prints a report, unless one with that key came before.
func publish(key, text string) {
	published.Lock()
	defer published.Unlock()
	if published.keys[key] {
		return
	}
	if published.keys == nil {
		published.keys = map[string]bool{}
		failAtExit()
	}
	published.keys[key] = true
	fmt.Fprint(os.Stderr, Prefix+text)
	if path := settings.CheckFile.Get(); path != "" {
		if err := appendTo(path, Prefix+text); err != nil {
			fmt.Fprintf(os.Stderr, "heddle: %s: %v\n", settings.CheckFile.Name, err)
		}
	}
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(text)
	return err
}

// ReportCall reports a call of the API that was given an object after its release.
func ReportCall(function, call string, reason error) {
	publish(function, fmt.Sprintf("use after release: %s\n  %v\n", call, reason))
}

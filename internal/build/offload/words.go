package offload

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// maxOptionFiles ends a file that names itself.
const maxOptionFiles = 100

// words are the arguments that are still to be read.
type words struct {
	rest  []string
	files int
}

func (w *words) next() string {
	word := w.rest[0]
	w.rest = w.rest[1:]
	return word
}

// value returns the word after an option.
func (w *words) value(option string) (string, error) {
	if len(w.rest) == 0 {
		return "", fmt.Errorf("%s needs a value", option)
	}
	return w.next(), nil
}

// insertFile has the words of a file read next.
func (w *words) insertFile(path string) error {
	if w.files++; w.files > maxOptionFiles {
		return fmt.Errorf("%s: more than %d files of options", path, maxOptionFiles)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if slices.Contains(text, 0) {
		return fmt.Errorf("%s is not text in UTF-8", path)
	}
	inserted, err := shellquote.Split(strings.NewReplacer("\uFEFF", "", "\r", "").Replace(string(text)))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	w.rest = slices.Concat(inserted, w.rest)
	return nil
}

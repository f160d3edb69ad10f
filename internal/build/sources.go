package build

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/cache"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

// saveSources writes a program's source and embedded headers where a debugger can read them, and
// returns their folder. That is named by their content, so programs share it and never change it.
func saveSources(in *Input) (string, error) {
	base := settings.Getenv("TMPDIR")
	if !filepath.IsAbs(base) {
		base = "/tmp"
	}
	base = filepath.Join(base, fmt.Sprintf("heddle-sources-%d", os.Geteuid()))
	if err := cache.MakePrivate(base); err != nil {
		return "", fmt.Errorf("%s: %w", base, err)
	}
	digest := sha256.Sum256(protocol.Append(nil, in))
	folder := filepath.Join(base, hex.EncodeToString(digest[:8]))
	for _, file := range append([]Header{{Name: protocol.SourceName, Source: in.Source}}, in.Headers...) {
		if !filepath.IsLocal(file.Name) {
			continue
		}
		if err := saveOnce(filepath.Join(folder, file.Name), strings.TrimRight(file.Source, "\x00")); err != nil {
			return "", err
		}
	}
	return folder, nil
}

func saveOnce(path, content string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if !cache.MayWrite(int64(len(content))) {
		return fmt.Errorf("%s would pass the process's limit on a file's size", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.WriteString(content)
	err = errors.Join(err, partial.Close())
	if err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

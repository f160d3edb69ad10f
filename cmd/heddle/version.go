package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/release"
)

type versionReport struct {
	Version  string `json:"version"`
	Revision string `json:"revision,omitempty"`
	Go       string `json:"go"`
	short    bool
}

func versionCommand() *cobra.Command {
	r := &versionReport{Version: release.Version, Go: runtime.Version()}
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&r.short, "short", false, "print the number alone")
	return reporting(cmd, func(*cobra.Command, []string) (report, error) {
		if info, ok := debug.ReadBuildInfo(); ok {
			for _, setting := range info.Settings {
				if setting.Key == "vcs.revision" {
					r.Revision = setting.Value
				}
			}
		}
		return r, nil
	})
}

func (r *versionReport) print(w io.Writer) {
	switch {
	case r.short:
		fmt.Fprintln(w, r.Version)
	case r.Revision == "":
		fmt.Fprintf(w, "heddle %s (%s)\n", r.Version, r.Go)
	default:
		fmt.Fprintf(w, "heddle %s (%.12s, %s)\n", r.Version, r.Revision, r.Go)
	}
}

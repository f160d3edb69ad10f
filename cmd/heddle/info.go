package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/internal/api/opencl"
	"github.com/heddle-cl/heddle/internal/device/roots"
	"github.com/heddle-cl/heddle/internal/release"
)

type infoReport struct {
	Version string          `json:"version"`
	Devices []heddle.Device `json:"devices"`
}

func infoCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "info", Short: "List the devices", Args: cobra.NoArgs}
	return reporting(cmd, func(*cobra.Command, []string) (report, error) {
		devices := heddle.Devices()
		for i, d := range roots.All() {
			devices[i].Extensions = opencl.Extensions(d)
		}
		return infoReport{release.Version, devices}, nil
	})
}

func (r infoReport) print(w io.Writer) {
	fmt.Fprintf(w, "Heddle %s\n", r.Version)
	for i, d := range r.Devices {
		fmt.Fprintf(w, "\nDevice %d: %s (%s)\n", i, d.Name, d.Kind)
		fmt.Fprintf(w, "  compute units\t%d\n", d.ComputeUnits)
		fmt.Fprintf(w, "  work-group\tup to %d work-items and %v of local memory\n", d.MaxGroupSize, byteSize(d.LocalMemory))
		fmt.Fprintf(w, "  memory\t%v, up to %v in one buffer\n", byteSize(d.Memory), byteSize(d.MaxBuffer))
		label := "extensions"
		for _, name := range d.Extensions {
			fmt.Fprintf(w, "  %s\t%s\n", label, name)
			label = ""
		}
	}
}

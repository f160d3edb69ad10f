package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
)

// This file is `heddle explain` for a running program.

// launchedKernel describes a kernel by the longest launch of the variant that took most of its time.
type launchedKernel struct {
	abi.Explanation
	Launches int           `json:"launches"`
	Time     time.Duration `json:"nanoseconds"`
	// Share is the part of all kernels' time, from 0 to 1.
	Share    float64  `json:"share"`
	Variants int      `json:"variants"`
	Global   []uint64 `json:"global,omitempty"`
	profile.Group
	Arguments []launchedArgument `json:"arguments,omitempty"`
	// Schedule lists the variant's deviations from the compiler's first choice.
	Schedule string `json:"schedule,omitempty"`
	// Unexplained says why there is no explanation, if there is none.
	Unexplained string `json:"unexplained,omitempty"`

	variants map[string]*launchedVariant
}

type launchedVariant struct {
	time, longest time.Duration
	launch        profile.Details
}

type launchedArgument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Constant says that the variant was compiled for this value.
	Constant bool `json:"constant,omitempty"`
}

type launchesReport struct {
	Kernels []*launchedKernel `json:"kernels"`
	// More counts the kernels that --top has left out.
	More int `json:"more,omitempty"`
}

func (f *explainFlags) runProgram(cmd *cobra.Command, command []string) error {
	for _, flag := range []string{"local", "define", "include", "options"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s is for a file: a program makes its own choice", flag)
		}
	}
	if f.top < 1 {
		return fmt.Errorf("--top: expected a number from 1, not %d", f.top)
	}
	folder, err := os.MkdirTemp("", "heddle-explain-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	folder, _ = filepath.Abs(folder)
	timeline := filepath.Join(folder, "timeline.json")
	if err := os.WriteFile(timeline, nil, 0o600); err != nil {
		return err
	}
	status, err := runOnHeddle(command, append(noClientCaches, settings.Profile.Name+"="+timeline, settings.ProfileVariants.Name+"="+folder)...)
	if err != nil {
		return err
	}
	kernels, err := readLaunches(timeline)
	if err != nil {
		return err
	}
	kernels = slices.DeleteFunc(kernels, func(k *launchedKernel) bool {
		return f.kernel != "" && !isNamed(&abi.Kernel{Name: k.Kernel}, f.kernel)
	})
	r := launchesReport{Kernels: kernels[:min(len(kernels), f.top)], More: max(len(kernels)-f.top, 0)}
	for _, k := range r.Kernels {
		done := showProgress("compiling " + escaped(k.Kernel))
		if err := f.explainLaunched(k, folder); err != nil {
			k.Unexplained = err.Error()
		}
		done()
	}
	asJSON, _ := cmd.Flags().GetBool("json") // The command has it.
	if err := show(cmd.ErrOrStderr(), r, asJSON); err != nil {
		return err
	}
	return status
}

// readLaunches returns the kernels of a timeline, the hottest first. Those of different programs stay apart.
func readLaunches(path string) ([]*launchedKernel, error) {
	timeline, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer timeline.Close()
	kernels, byName := []*launchedKernel{}, map[[2]string]*launchedKernel{}
	var whole time.Duration
	err = profile.ReadLaunches(timeline, func(name string, took time.Duration, launch *profile.Details) {
		key := [2]string{name, build.ProgramOfVariant(launch.Variant)}
		if byName[key] == nil {
			byName[key] = &launchedKernel{Explanation: abi.Explanation{Kernel: name}, variants: map[string]*launchedVariant{}}
			kernels = append(kernels, byName[key])
		}
		byName[key].add(took, launch)
		whole += took
	})
	for _, k := range kernels {
		k.Share = float64(k.Time) / float64(max(whole, 1))
	}
	slices.SortStableFunc(kernels, func(a, b *launchedKernel) int { return cmp.Compare(b.Time, a.Time) })
	return kernels, err
}

func (k *launchedKernel) add(took time.Duration, launch *profile.Details) {
	v := k.variants[launch.Variant]
	if v == nil {
		v = &launchedVariant{}
		k.variants[launch.Variant] = v
	}
	if took >= v.longest {
		v.longest, v.launch = took, *launch
	}
	k.Launches, k.Time, k.Variants, v.time = k.Launches+1, k.Time+took, len(k.variants), v.time+took
}

func (f *explainFlags) explainLaunched(k *launchedKernel, folder string) error {
	var hottest launchedVariant
	for _, v := range k.variants {
		if v.time >= hottest.time {
			hottest = *v
		}
	}
	launch := &hottest.launch
	k.Global, k.Group = launch.Global, launch.Group()
	if launch.Variant == "" {
		k.Unexplained = "it ran on a GPU, in a command buffer or graph, with checks, or with device-side enqueue"
		return nil
	}
	binary, request, err := build.LoadVariant(folder, launch.Variant)
	if err != nil {
		return err
	}
	k.Arguments = describeArguments(request, launch.Arguments)
	if deviations := request.Schedule.Deviations; deviations != 0 {
		k.Schedule = deviations.String()
	}
	lines := sourceLines{}
	lines.addRecipe(binary.Recipe())
	text, err := f.withLines(binary).Listing(request, protocol.Explanation)
	if err == nil {
		err = json.Unmarshal(text, &k.Explanation)
	}
	for file, source := range k.Sources {
		lines.add(shownName(file), source)
	}
	k.Sources = nil
	for i := range k.Notes {
		note := &k.Notes[i]
		note.File = shownName(note.File)
		note.Quote = lines.quote(note.File, note.Line)
	}
	return err
}

// withLines builds a program again, if it can. The one that ran keeps lines only if it is HIP or CUDA.
func (f *explainFlags) withLines(ran *build.Binary) *build.Binary {
	if language, err := f.language(); err == nil {
		if rebuilt, err := ran.Recipe().BuildWithLines(*language); err == nil {
			return rebuilt
		}
	}
	return ran
}

// notAnInteger matches the vectors and structs whose known values the compiler ignores.
var notAnInteger = regexp.MustCompile(`^(u?(char|short|int)|half|float)\d+$|^(struct|union) `)

func describeArguments(request *abi.Generate, values []profile.Argument) []launchedArgument {
	described := make([]launchedArgument, len(values))
	for i, value := range values {
		arg := &request.Kernel.Args[i]
		described[i] = launchedArgument{Name: cmp.Or(arg.Name, fmt.Sprint("argument ", i)), Value: describeValue(arg, value)}
	}
	for known := range request.Assumptions.Known.All() {
		described[known.Arg].Constant = !notAnInteger.MatchString(request.Kernel.Args[known.Arg].TypeName)
	}
	return described
}

func describeValue(arg *abi.Arg, value profile.Argument) string {
	switch {
	case arg.Kind == abi.ArgValue:
		return trace.KernelValue(arg.TypeName, value.Value)
	case arg.Kind == abi.ArgLocal:
		return fmt.Sprintf("%d bytes of local memory", value.Bytes)
	case value.Image != nil:
		described := capture.ImageOf(*value.Image)
		return fmt.Sprintf("%s pixels of %s, %s", crossed(described.Size), described.Order, described.Type)
	case value.Bytes != 0:
		return fmt.Sprintf("%d bytes", value.Bytes)
	case !slices.ContainsFunc(value.Value, func(b byte) bool { return b != 0 }):
		return "null"
	}
	return arg.TypeName
}

func crossed(sizes []uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", " x ")
}

func (r launchesReport) print(w io.Writer) {
	if len(r.Kernels) == 0 {
		fmt.Fprintln(w, "The program launched no such kernel on Heddle.")
	}
	for _, k := range r.Kernels {
		fmt.Fprintf(w, "\n%s: %.1f%% of the kernels' time, %v in %s\n", escaped(k.Kernel), 100*k.Share, rounded(k.Time), counted(k.Launches, "launch", "launches"))
		k.printLaunch(w)
		if k.Unexplained != "" {
			fmt.Fprintf(w, "  not explained: %s\n", escaped(k.Unexplained))
			continue
		}
		fmt.Fprintf(w, "  %s\n", verdict(&k.Explanation))
		for i, note := range k.Notes {
			if i == 0 || note.File != k.Notes[i-1].File || note.Line != k.Notes[i-1].Line {
				fmt.Fprintf(w, "  %s\n", strings.TrimSuffix(place(note)+": "+note.Quote, ": "))
			}
			fmt.Fprintf(w, "      %s\n", note.Text)
		}
	}
	if r.More > 0 {
		fmt.Fprintf(w, "\n--top %d also shows the rest.\n", len(r.Kernels)+r.More)
	}
}

func (k *launchedKernel) printLaunch(w io.Writer) {
	if k.Global != nil {
		fmt.Fprintf(w, "  range %s, work-group %s\n", crossed(k.Global), groupText(k.Group))
	}
	for _, arg := range k.Arguments {
		fmt.Fprintf(w, "  %s = %s%s\n", escaped(arg.Name), escaped(arg.Value), map[bool]string{true: ", compiled in"}[arg.Constant])
	}
	if k.Variants > 1 {
		fmt.Fprintf(w, "  the hottest of %d variants\n", k.Variants)
	}
	if k.Schedule != "" {
		fmt.Fprintf(w, "  schedule %s\n", k.Schedule)
	}
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

package build

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/offload"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
	"github.com/heddle-cl/heddle/internal/target"
)

// SDK returns the folder that holds the headers and the commands for HIP and CUDA.
func SDK() string { return filepath.Join(installed().compiler, "../../heddle-sdk") }

// Offload compiles a HIP or CUDA source. Its results are not cached, since the headers that it reads are not tracked.
func Offload(source protocol.Offload) (protocol.Response, error) {
	source.SDK, source.Producer = SDK(), installed().identity
	source.Host, source.UnsignedChar = target.HostTriple, target.HostCharIsUnsigned
	j := request(protocol.Request{Offload: &source})
	span := j.beginSpan()
	r, err := j.ask()
	finishSpan(span, false, err)
	return r, err
}

// RunTimeSource is a program of hipRTC or NVRTC.
type RunTimeSource struct {
	CUDA            bool
	Name, Source    string
	Headers         []Header
	Options         []string
	NameExpressions []string
}

// RunTimeResult is a compiled RunTimeSource. Its Log is there after an error too.
type RunTimeResult struct {
	Image []byte
	Log   string
	// LoweredNames has the symbol of each name expression.
	LoweredNames []string
}

// CompileAtRunTime makes a device image.
func CompileAtRunTime(s RunTimeSource) (RunTimeResult, error) {
	const folder = "/" + protocol.SourceFolder
	command, err := offload.Parse(s.CUDA, s.Options)
	if err == nil && len(command.Inputs) > 0 {
		err = fmt.Errorf("unknown option %q", command.Inputs[0].Path)
	}
	if err != nil {
		return RunTimeResult{Log: "error: " + err.Error() + "\n"}, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	source := command.Offload
	source.RunTime, source.Product, source.NameExpressions = true, protocol.DeviceImage, s.NameExpressions
	source.Path = folder + path.Base(cmp.Or(s.Name, "default_program"))
	source.Flags = append(source.Flags, "-I"+folder)
	source.Files = []Header{{Name: source.Path, Source: s.Source}}
	size := len(s.Source)
	for _, header := range s.Headers {
		if !path.IsAbs(header.Name) {
			header.Name = folder + header.Name
		}
		source.Files, size = append(source.Files, header), size+len(header.Source)
	}
	if err := checkSize(size); err != nil {
		return RunTimeResult{Log: "error: " + err.Error() + "\n"}, err
	}
	if wanted, _ := ParseOptions(""); wanted.Debug || settings.Checks.Get() != "off" {
		source.Debug = protocol.DebugAlways
	}
	source.EmbedSource = settings.ProfileVariants.Get() != ""
	r, err := Offload(source)
	return RunTimeResult{r.Output, strings.ReplaceAll(r.Log, folder, ""), r.LoweredNames}, err
}

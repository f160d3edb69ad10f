package build

import "github.com/heddle-cl/heddle/internal/profile"

// beginSpan starts the job's span of the profile, if there is a profile.
func (j job) beginSpan() profile.Span {
	if !profile.On {
		return profile.Span{}
	}
	span := profile.Begin(profile.Build, "machine code")
	switch r := &j.request; {
	case r.Compile != nil, r.Offload != nil:
		span.Name = "front end"
	case r.Link != nil:
		span.Name = "link"
	case r.InspectIL != nil:
		span.Name = "validation"
	case r.Generate != nil:
		span.Details.Kernel = r.Generate.Kernel.Title()
	}
	return span
}

func finishSpan(span profile.Span, cached bool, err error) {
	if profile.On {
		span.Details.Cached = cached
		span.Finish(err)
	}
}

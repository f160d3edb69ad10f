package device

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/settings"
)

// Restrict lowers the limits and removes the features that the settings ask it to. Each root device calls it before
// anyone else sees its Info.
func (i *Info) Restrict() {
	if most := uint64(settings.MaxGroupSize.Get()); most != 0 && most < i.MaxGroupSize {
		if i.MaxSubGroups > 0 {
			lanes := i.MaxGroupSize / uint64(i.MaxSubGroups)
			i.MaxSubGroups = uint32((most + lanes - 1) / lanes)
		}
		i.MaxGroupSize = most
		for d, size := range i.MaxItemSizes {
			i.MaxItemSizes[d] = min(size, most)
		}
	}
	if most, lowered := map[string]uint32{"1.2": 120, "3.0": 300}[settings.OpenCLVersion.Get()]; lowered {
		language := *i.Language
		language.Version = min(language.Version, most)
		i.Language = &language
	}
	i.UniformGroups = i.UniformGroups || !settings.NonUniform.Get()
	if !settings.FP64.Get() {
		needsDoubles := func(name string) bool { return strings.Contains(name, "_fp64") }
		language := *i.Language
		language.Extensions = slices.DeleteFunc(slices.Clone(language.Extensions), needsDoubles)
		language.Features = slices.DeleteFunc(slices.Clone(language.Features), needsDoubles)
		i.Language = &language
	}
}

package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

func boolean(name string, fallback bool, help string) *Setting[bool] {
	shown := "off"
	if fallback {
		shown = "on"
	}
	return define(Info{Name: name, Values: "on or off", Default: shown, Help: help}, fallback, parseBoolean)
}

func parseBoolean(raw string) (value, ok bool) {
	switch strings.ToLower(raw) {
	case "1", "on", "true", "yes":
		return true, true
	case "0", "off", "false", "no":
		return false, true
	}
	return false, false
}

// text defines a free-form setting whose value is "" when unset; unset tells users what that means.
func text(name, values, unset, help string) *Setting[string] {
	info := Info{Name: name, Values: values, Default: unset, Help: help}
	return define(info, "", func(raw string) (string, bool) { return raw, true })
}

// choice defines a setting that is one of two or more words, by default the first.
func choice(name string, words []string, help string) *Setting[string] {
	last := len(words) - 1
	values := strings.Join(words[:last], ", ") + " or " + words[last]
	return define(Info{Name: name, Values: values, Default: words[0], Help: help}, words[0],
		func(raw string) (string, bool) {
			word := strings.ToLower(raw)
			return word, slices.Contains(words, word)
		})
}

func integer(name string, fallback, least, most int, help string) *Setting[int] {
	values := fmt.Sprintf("%d to %d", least, most)
	return define(Info{Name: name, Values: values, Default: strconv.Itoa(fallback), Help: help}, fallback,
		func(raw string) (int, bool) {
			n, err := strconv.Atoi(raw)
			return n, err == nil && least <= n && n <= most
		})
}

func size(name, fallback, help string) *Setting[int64] {
	bytes, _ := ParseSize(fallback)
	return define(Info{Name: name, Values: "bytes, or a number with K, M, G or T", Default: fallback, Help: help},
		bytes, ParseSize)
}

// DeviceChoice names the CPU, one GPU or every GPU.
type DeviceChoice struct {
	GPU   bool
	Index int
}

// Every is the index that stands for all GPUs.
const Every = -1

func parseDevices(raw string) (choices []DeviceChoice, ok bool) {
	for word := range strings.SplitSeq(strings.ToLower(raw), ",") {
		word = strings.TrimSpace(word)
		digits, numbered := strings.CutPrefix(word, "gpu:")
		switch index, err := strconv.Atoi(digits); {
		case word == "cpu":
			choices = append(choices, DeviceChoice{})
		case word == "gpu":
			choices = append(choices, DeviceChoice{GPU: true, Index: Every})
		case numbered && err == nil && index >= 0:
			choices = append(choices, DeviceChoice{GPU: true, Index: index})
		default:
			return nil, false
		}
	}
	return choices, true
}

// ParseCounts reads positive numbers with commas between them.
func ParseCounts(raw string) (counts []int, ok bool) {
	for word := range strings.SplitSeq(raw, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || n < 1 {
			return nil, false
		}
		counts = append(counts, n)
	}
	return counts, true
}

// ParseSize reads a count of bytes such as 4096, 64K, 512MB or 2GiB. Units are powers of 1024.
func ParseSize(raw string) (bytes int64, ok bool) {
	digits := strings.TrimRight(raw, "BbIiKkMmGgTt")
	shift := 0
	if unit := strings.ToUpper(raw[len(digits):]); unit != "" && unit != "B" {
		shift = 10 * (1 + strings.IndexByte("KMGT", unit[0]))
		if shift == 0 || !slices.Contains([]string{"", "B", "IB"}, unit[1:]) {
			return 0, false
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 || n > math.MaxInt64>>shift {
		return 0, false
	}
	return n << shift, true
}

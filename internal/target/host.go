package target

// Processor is what the operating system says of the host's processor.
type Processor struct {
	// Facts holds the fields of /proc/cpuinfo.
	Facts map[string]string
	// Vulnerability returns the text of a file in /sys/devices/system/cpu/vulnerabilities.
	Vulnerability func(name string) string
}

// Host returns the widest target that the host's processor runs, or the one of that name if it is
// narrower.
func Host(p Processor, limit string) (Target, error) {
	targets, err := hostTargets(p)
	if err != nil {
		return Target{}, err
	}
	for _, t := range targets {
		if t.Name == limit {
			return t, nil
		}
	}
	return targets[len(targets)-1], nil
}

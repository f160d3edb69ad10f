package abi

// Explanation tells a kernel's author what the CPU's compiler made of it.
type Explanation struct {
	Kernel string `json:"kernel"`
	// Lanes is the number of work-items in a vector, and Dimension the one that they lie along.
	Lanes        uint32    `json:"lanes"`
	Dimension    int       `json:"dimension"`
	Interleaving [3]uint32 `json:"bundle"`
	// Reason says why the kernel is not vectorised, if it is not.
	Reason string `json:"reason,omitempty"`
	Notes  []Note `json:"notes"`
	// Sources has the text of those files of the notes that the program itself holds.
	Sources map[string]string `json:"sources,omitempty"`
}

// Note is a remark about one line.
type Note struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Quote is the line itself, where the tool knows it.
	Quote string `json:"source,omitempty"`
}

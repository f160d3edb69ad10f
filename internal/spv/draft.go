package spv

// DPC++ writes these for device_global. They belong to SPV_INTEL_global_variable_decorations,
// a draft that never entered Khronos's grammar.
const (
	CapabilityGlobalVariableDecorationsINTEL Capability = 6146
	DecorationHostAccessDraftINTEL           Decoration = 6147
)

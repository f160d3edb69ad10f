package loader

var codeModels = []string{"-mcmodel=large", "-mcmodel=medium -mlarge-data-threshold=0"}

const emptyFunctionBytes = 6

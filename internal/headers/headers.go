// Package headers tells a library's source lines from a program's own.
package headers

import (
	"slices"
	"strings"
)

var libraryFolders = []string{"/include/sycl/", "/include/c++/", "/include/AdaptiveCpp/", "/heddle-sdk/"}

// IsLibrary reports whether a file is a header of SYCL or C++. Its lines tell a kernel's author
// little, so reports name the call that led there.
func IsLibrary(path string) bool {
	return slices.ContainsFunc(libraryFolders, func(folder string) bool { return strings.Contains(path, folder) })
}

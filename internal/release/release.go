// Package release names the release that this source belongs to.
package release

// Version is the release's number, as packages, `heddle version` and the platform report it.
const Version = "0.2.0"

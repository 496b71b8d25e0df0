// Package version says which build of regate this is.
package version

import "runtime/debug"

// release is set by the linker for a released binary.
var release string

// String returns the release, else the module's version, else "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

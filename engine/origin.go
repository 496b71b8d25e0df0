package engine

import (
	"cmp"
	"regexp"
	"slices"
)

var (
	sharedFile = regexp.MustCompile(`^([\w.-]+/[\w.-]+@[^:]+:(?:.*?/)??)regate(?:/|\.ya?ml$)`)
	// A shared policy without settings stands among them as an empty file, named as in extends.
	sharedPolicy = regexp.MustCompile(`^([\w.-]+/[\w.-]+)(?:/([^@]+?)/?)?(@[^:]+)$`)
)

// origin returns the folder of the shared policy that a file is part of, as
// OWNER/REPO@REF:PATH/, or "" for one of the repository's own.
func (f File) origin() string {
	if m := sharedFile.FindStringSubmatch(f.Name); m != nil {
		return m[1]
	}
	if m := sharedPolicy.FindStringSubmatch(f.Name); m != nil && f.Text == "" {
		return m[1] + m[3] + ":" + cmp.Or(m[2], ".github") + "/"
	}
	return ""
}

func hasOrigin(files []File, origin string) bool {
	return slices.ContainsFunc(files, func(file File) bool { return file.origin() == origin })
}

package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
)

var (
	// These match strings in which neither kind of quote gives any character a meaning.
	plainString  = lazy.New(`(^|[\s=:,(\[])(?:'([\w\x00./:@^~<>=+ ,*-]*)'|"([\w\x00./:@^~<>=+ ,*-]*)")`)
	quotedValue  = lazy.New(`^(\s*(?:- +)?(?:[\w./-]+: +)?)"([\w./:@+-]*\x00[\w\x00./:@+-]*)"(\s+#.*|\s*)$`)
	trailingZero = lazy.New(`: +\d+\.\d*0\s*(?:#.*)?$`)
	// requirementStart captures the name in the skeleton of a Python requirement.
	requirementStart = lazy.New(`^([A-Za-z][A-Za-z_.-]*) *\x00`)
	// directive matches the comments that a tool acts on.
	directive = lazy.New(`^(?:#!|# *syntax *=|# *yaml-language-server:|#:|#r |//go:|//DEPS|//> |/// *<reference|# +(?:dependencies *= *\[)?"[\w.-]+[\[=<>~])`)
)

// canonicalSkeleton gives a skeleton one spelling of what a bot writes in its own way, and its format ignores.
func canonicalSkeleton(skeleton string, f format) string {
	if f.ecosystem == "nuget" {
		skeleton = strings.ReplaceAll(strings.TrimPrefix(skeleton, "\ufeff"), `" />`, `"/>`)
	}
	if m := requirementStart.Groups(skeleton); m != nil && f.compiled {
		skeleton = text.FoldName(m[1]) + "\x00" + skeleton[len(m[0]):]
	}
	return unquote(skeleton, f.yaml)
}

// unquote gives a skeleton one style of quotes, since a bot may write a value in its own.
func unquote(skeleton string, yaml bool) string {
	if strings.Contains(skeleton, "'") && strings.Contains(skeleton, "\x00") && !strings.ContainsAny(plainString().ReplaceAllString(skeleton, ""), `'"`) {
		skeleton = plainString().ReplaceAllString(skeleton, `$1"$2$3"`)
	}
	if yaml && strings.Contains(skeleton, `"`) {
		skeleton = quotedValue().ReplaceAllString(skeleton, "$1$2$3")
	}
	return skeleton
}

// becomesNumber reports whether a version loses the quotes that keep YAML from reading 1.20 as 1.2.
func becomesNumber(before, after string) bool {
	return strings.ContainsAny(before, `"'`) && !strings.ContainsAny(after, `"'`) && trailingZero.Match(after)
}

// commentMarks returns what starts a comment in a kind of file.
func commentMarks(file string) []string {
	is := func(extensions string) bool {
		return slices.Contains(strings.Fields(extensions), strings.ToLower(path.Ext(file)))
	}
	switch {
	case is(".md .mdx .html .xml .csproj .fsproj .vbproj .props .targets .config"):
		return []string{"<!--"}
	case is(".go .mod .js .cjs .mjs .ts .jsx .tsx .json .jsonc .json5 .gradle .kts .kt .java .scala .sbt .sc .mill .swift .rs .cs .c .h .cpp .dart"):
		return []string{"//", "/*"}
	case is(".tf .tofu .hcl .php .nix"):
		return []string{"#", "//", "/*"}
	case is(".rst .adoc"):
		return nil
	}
	return []string{"#"}
}

// withoutComment returns a line without the comment that ends it.
func withoutComment(file, line string) string {
	marks := commentMarks(file)
	var quote byte
	for i := range len(line) {
		switch c := line[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case i > 0 && !strings.ContainsAny(line[i-1:i], " \t>"):
		case slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line[i:], mark) }) && !directive.Match(line[i:]):
			for _, end := range []string{"-->", "*/"} {
				if _, after, closed := strings.Cut(line[i:], end); closed {
					return line[:i] + after
				}
			}
			return line[:i]
		}
	}
	return line
}

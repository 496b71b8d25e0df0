package manifest

import (
	"path"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

var (
	goRequire = lazy.New(`^\s*(require\s+)?([\w.~/-]+)\s+(v\d[\w.+-]*)\s*(//[^\r]*)?$`)
	goVersion = lazy.New(`^(go |toolchain go)(\d[\w.]*)\s*(//[^\r]*)?$`)
	goReplace = lazy.New(`^(\s*(?:replace\s+)?[\w.~/-]+(?:\s+v\S+)?\s+=>\s+([\w.~/-]+))\s+(v\d[\w.+-]*)\s*(//[^\r]*)?$`)
	goBlock   = lazy.New(`^\s*(\w+)\s*\(\s*(?://.*)?$`)
)

// isGoMod includes go.work, which has the same syntax.
func isGoMod(file diff.File) bool {
	base := path.Base(file.Path)
	return base == "go.mod" || base == "go.work"
}

// readGoMod has no use for the order of lines: the go command sorts
// requirements, and moves them between blocks.
func readGoMod(file diff.File) (result Result) {
	var keys []string
	sides := map[string]*[2][]Change{}
	for i, hunk := range file.Hunks {
		// The block that each side is in. The heading may be one that has since closed.
		opened := goBlock.First(file.Heading(i))
		blocks := [2]string{opened, opened}
		for _, line := range hunk {
			side := strings.IndexByte("-+", line.Op)
			text := strings.TrimSpace(line.Text)
			if block := goBlock.First(text); block != "" || text == ")" {
				if side < 0 {
					blocks = [2]string{block, block}
					continue
				}
				if !inRequire(block) || !inRequire(blocks[side]) {
					result.Strays = append(result.Strays, line)
				}
				blocks[side] = block
				continue
			}
			if side < 0 || text == "" {
				continue
			}
			key, change := goLine(line, blocks[side])
			if key == "" {
				result.Strays = append(result.Strays, line)
				continue
			}
			if sides[key] == nil {
				keys, sides[key] = append(keys, key), &[2][]Change{}
			}
			change.Path, change.Hunk, change.Ecosystem, change.Closed = file.Path, i, "go", true
			sides[key][side] = append(sides[key][side], change)
		}
	}
	for _, key := range keys {
		result.goChanges(key, sides[key][0], sides[key][1])
	}
	return result
}

// inRequire takes a block that the diff does not show for a require block.
func inRequire(block string) bool {
	return block == "" || block == "require"
}

// goLine returns what identifies a line, and its version as To. The key is empty for a line that no update changes.
func goLine(line diff.Line, block string) (string, Change) {
	if m := goRequire.Groups(line.Text); m != nil && (m[1] != "" || inRequire(block)) {
		indirect := m[4] == "// indirect" || strings.HasPrefix(m[4], "// indirect;")
		remark := strings.TrimLeft(strings.TrimPrefix(m[4], "// indirect"), "/; ")
		return m[2] + " " + remark, Change{Line: line, Name: m[2], To: m[3], Indirect: indirect, Tidied: indirect && remark == ""}
	}
	if m := goVersion.Groups(line.Text); m != nil {
		toolchain := m[1] != "go "
		return m[1] + m[3], Change{Line: line, Name: "go", To: m[2], Indirect: toolchain, Tidied: toolchain && m[3] == ""}
	}
	if m := goReplace.Groups(line.Text); m != nil {
		return m[1] + m[4], Change{Line: line, Name: m[2], To: m[3], Doubtful: true}
	}
	return "", Change{}
}

func (r *Result) goChanges(key string, removed, added []Change) {
	for i := range max(len(removed), len(added)) {
		var change Change
		switch {
		case i >= len(added):
			change = removed[i]
			change.From, change.To = change.To, ""
		case i >= len(removed):
			change = added[i]
		default:
			change = added[i]
			change.From, change.Indirect = removed[i].To, change.Indirect && removed[i].Indirect
		}
		change.Shape = "require"
		switch {
		case strings.Contains(key, "=>") && (change.From == "" || change.To == ""):
			r.Strays = append(r.Strays, change.Line)
		case change.From != change.To:
			r.Changes = append(r.Changes, change)
		}
	}
}

package diff

import "strings"

// WithContent returns the file as one hunk that has all its lines, given its
// new text. It reports false if the text is not what the patch leads to.
func WithContent(file File, content string) (File, bool) {
	var whole []Line
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	next := 0
	copyUpTo := func(end int) {
		for ; next < min(end, len(lines)); next++ {
			whole = append(whole, Line{Op: ' ', Number: next + 1, Text: strings.TrimSuffix(lines[next], "\r")})
		}
	}
	for _, hunk := range file.Hunks {
		for _, line := range hunk {
			if line.Op != '-' {
				copyUpTo(line.Number - 1)
				break
			}
		}
		for _, line := range hunk {
			if line.Op != '-' {
				if line.Number != next+1 || next >= len(lines) || strings.TrimSuffix(lines[next], "\r") != line.Text {
					return file, false
				}
				next++
			}
			whole = append(whole, line)
		}
	}
	copyUpTo(len(lines))
	file.Hunks, file.Headings, file.Whole = [][]Line{whole}, nil, true
	return file, true
}

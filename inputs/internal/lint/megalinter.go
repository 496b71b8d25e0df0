package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

const megaLinterMarker = "<!-- megalinter:"

var (
	megaLinterHeading = lazy.New(`^## [^A-Za-z]*Mega-?Linter(?:\]\([^)]*\))? (?:status|analysis):(.*)`)
	megaLinterStatus  = lazy.New(`(?i)^(?:[^a-z]|:[a-z_]+:)*(error|warning|success with warnings|success)\b`)
	megaLinterSection = lazy.New(`^<summary>(\S+) (\S+) / (\S+)(?: - (.*))?</summary>`)
	megaLinterCount   = lazy.New(`(\d+) (error|warning)`)
	megaLinterRun     = lazy.New(`/actions/runs/(\d+)`)
)

// megaLinterRow is one linter's outcome.
type megaLinterRow struct {
	descriptor, linter string
	// state is error if the linter failed and blocks, warning if it failed and
	// does not, and empty if it passed.
	state            string
	errors, warnings int
}

func (row megaLinterRow) addTo(r *Report) {
	add := func(severity, noun string, count int, remark string) {
		if count != 1 {
			noun += "s"
		}
		r.add(Finding{Rule: row.linter, Severity: severity, Count: count, Message: fmt.Sprintf("%d %s in %s%s", count, noun, row.descriptor, remark)})
	}
	switch {
	case row.state == severityError:
		add(severityError, "error", max(row.errors, 1), "")
	case row.errors > 0, row.state == severityWarning && row.warnings == 0:
		add(severityWarning, "error", max(row.errors, 1), ", set not to block")
	}
	if row.warnings > 0 {
		add(severityWarning, "warning", row.warnings, "")
	}
}

// addMegaLinterStatus keeps an overall status that no row accounts for.
// updatedSources says that fixed files are a cause of it.
func addMegaLinterStatus(r *Report, status string, updatedSources bool) {
	switch {
	case status == "error" && updatedSources:
		r.add(Finding{Message: "a linter's fixes changed files, and MegaLinter failed"})
	case status == "error" && r.Errors == 0:
		r.add(Finding{Message: "MegaLinter failed without naming a linter"})
	case strings.Contains(status, "warning") && len(r.Findings) == 0:
		r.add(Finding{Severity: severityWarning, Message: "MegaLinter warned without naming a linter"})
	case status != "error" && status != "success" && !strings.Contains(status, "warning"):
		r.fail("it does not say whether MegaLinter passed")
	}
}

func readMegaLinterJSON(r *Report, decoder *json.Decoder) error {
	type outcome struct {
		Status     string
		ReturnCode int `json:"return_code"`
	}
	var doc struct {
		outcome
		Updated scalar `json:"has_updated_sources"`
		Linters []struct {
			outcome
			Name       string
			Descriptor string `json:"descriptor_id"`
			Linter     string `json:"linter_name"`
			Errors     scalar `json:"total_number_errors"`
		}
	}
	if err := decoder.Decode(&doc); err != nil {
		return err
	}
	for _, linter := range doc.Linters {
		row := megaLinterRow{descriptor: linter.Descriptor, linter: cmp.Or(linter.Linter, linter.Name), errors: linter.Errors.int()}
		if linter.ReturnCode != 0 {
			row.state = severityError
		}
		row.addTo(r)
	}
	if doc.ReturnCode != 0 {
		doc.Status = "error"
	}
	// Fixed files need not fail the run, so they are its cause only if nothing else is.
	addMegaLinterStatus(r, doc.Status, r.Errors == 0 && (doc.Updated == "true" || doc.Updated.int() > 0))
	return nil
}

func readMegaLinterComment(c Comment) (Report, bool) {
	isHeading := func(line string) bool { return strings.HasPrefix(line, "## ") && megaLinterHeading.Match(line) }
	return c.summary("megalinter", megaLinterMarker, isHeading, func(r *Report, own []string) {
		var status string
		if m := megaLinterStatus.Groups(megaLinterHeading.Groups(own[0])[1]); m != nil {
			status = strings.ToLower(m[1])
		}
		rows := megaLinterTable(own)
		switch {
		case len(rows) > 0: // sections repeat them
		case status == "error":
			// A fence in one linter's log must not hide the next linter's failure.
			rows = megaLinterSections(c.lines)
		default:
			rows = megaLinterSections(own)
		}
		for _, row := range rows {
			row.addTo(r)
		}
		if !c.marked(megaLinterMarker) && !anyStartsWith(c.lines, "See errors details in", "See detailed report") {
			r.fail("the summary is cut off")
		}
		addMegaLinterStatus(r, status, anyStartsWith(own, "MegaLinter failed because of FAIL_IF_UPDATED_SOURCES"))
	})
}

func megaLinterTable(lines []string) (rows []megaLinterRow) {
	table(lines, "Descriptor", func(cell func(string) string) {
		label := func(column string) string {
			text, _ := link(cell(column))
			return text
		}
		icon, descriptor, _ := strings.Cut(cell("Descriptor"), " ")
		rows = append(rows, megaLinterRow{
			descriptor: descriptor, linter: label("Linter"), state: megaLinterState(icon),
			errors: number(label("Errors")), warnings: number(label("Warnings")),
		})
	})
	return rows
}

func megaLinterSections(lines []string) (rows []megaLinterRow) {
	for _, line := range lines {
		m := megaLinterSection.Groups(line)
		if m == nil {
			continue
		}
		row := megaLinterRow{descriptor: m[2], linter: m[3], state: megaLinterState(m[1])}
		for _, count := range megaLinterCount().FindAllStringSubmatch(m[4], 2) {
			if count[2] == "error" {
				row.errors = number(count[1])
			} else {
				row.warnings = number(count[1])
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// megaLinterState takes an unfamiliar icon for a failure.
func megaLinterState(icon string) string {
	switch strings.TrimSuffix(icon, "\ufe0f") {
	case "✅", ":green_circle:", ":white_check_mark:":
		return ""
	case "⚠", ":warning:", ":orange_circle:":
		return severityWarning
	}
	return severityError
}

// Run returns the Actions run that wrote a MegaLinter comment, and the name of
// its workflow. It reports false unless the comment gives both.
func (c Comment) Run() (id int64, workflow string, ok bool) {
	for _, marker := range c.markers {
		_, rest, named := strings.Cut(marker, " workflow='")
		if !named || !strings.HasPrefix(marker, megaLinterMarker) || len(c.own) == 0 {
			continue
		}
		workflow, _, _ = strings.Cut(rest, "' ")
		if m := megaLinterRun.Groups(c.own[0]); m != nil {
			id, err := strconv.ParseInt(m[1], 10, 64)
			return id, workflow, err == nil
		}
		break
	}
	return 0, "", false
}

package announce

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// page is a description, split by who wrote each part.
type page struct {
	// own holds the lines outside any <details>.
	own []string
	// head counts those of own that come before the first release notes. A copy
	// of a rendered page has no <details>, so only these are surely the bot's.
	head   int
	blocks []block
}

// block is an outermost <details>.
type block struct {
	// after is the number of own lines before it.
	after int
	text  string
}

var notesHeading = lazy.New(`(?i)^(?:#+ )?(?:release notes|changelog|commits)\s*$`)

func split(body string) page {
	p := page{head: -1}
	depth, start, offset := 0, 0, 0
	for line := range strings.Lines(body) {
		opens := strings.Count(line, "<details")
		if p.head < 0 && (opens > 0 || len(line) < 24 && notesHeading.Match(line)) {
			p.head = len(p.own)
		}
		if depth == 0 {
			start = offset
		}
		offset += len(line)
		if depth+opens == 0 {
			p.own = append(p.own, strings.TrimRight(line, "\r\n"))
			continue
		}
		if depth = max(0, depth+opens-strings.Count(line, "</details>")); depth == 0 || offset == len(body) {
			p.blocks = append(p.blocks, block{len(p.own), body[start:offset]})
		}
	}
	if p.head < 0 {
		p.head = len(p.own)
	}
	return p
}

var (
	advisory     = lazy.New(`\b(?:CVE-\d{4}-\d{4,}|GHSA(?:-[0-9a-z]{4}){3}|(?:GO|RUSTSEC|PYSEC)-\d{4}-\d+|SNYK-[A-Z0-9-]+-\d+)\b`)
	securityMark = lazy.New(`(?i)\[security\]|🔒|\bsecurity upgrade\b|to reduce vulnerabilities`)
	// securityFooter ends the last <details> of Dependabot's security updates.
	securityFooter = lazy.New(`You can disable automated security fix PRs[^\n]*(?:\s|</details>)*$`)
	summary        = lazy.New(`<summary>([^<]*)</summary>`)
	denial         = lazy.New(`(?:\bno|\bnon|\bnot|\bwithout|\bavoid\w*)(?: an?y?| known)?[ -]$`)
)

// advisories returns what the bot itself says of security. Release notes can close
// their <details> and go on in the bot's voice, and a security update skips the
// wait for a release's age, so no text that follows them is believed.
func advisories(text Text, p page, format string) (ids []string, security bool) {
	own := p.own[:p.head]
	if format == "renovate" { // its advisories have <details> of their own
		end := slices.IndexFunc(p.own, notesHeading.Match)
		own = p.own
		if end >= 0 {
			own = p.own[:end]
		}
	}
	security = securityMark.Match(text.Title)
	for _, line := range own {
		security = security || strings.Contains(line, "**This update includes") && strings.Contains(line, "security fix")
		if strings.HasPrefix(line, "###") || strings.HasPrefix(line, "CVE-") || strings.HasPrefix(line, "GHSA-") || strings.Contains(line, "snyk.io/vuln/") {
			ids = append(ids, advisory().FindAllString(line, -1)...)
		}
	}
	if format == "dependabot" {
		security = security || securityFooter.Match(text.Body[max(0, len(text.Body)-400):])
		if len(p.blocks) > 0 && plain(summary.First(p.blocks[0].text)) == "Vulnerabilities fixed" {
			ids = append(ids, advisory().FindAllString(p.blocks[0].text, -1)...)
		}
	}
	return sortedSet(ids), security || len(ids) > 0
}

// annotate adds what the text around the list says: advisories, and warnings in the release notes.
func annotate(text Text, p page, list List) {
	items := list.Items
	ids, security := advisories(text, p, list.Format)
	warned, warnedAll := map[string]bool{}, len(p.blocks) == 0 && announcesBreaking(strings.Join(p.own[p.head:], "\n"))
	names := map[string]bool{}
	for _, item := range items {
		names[item.Name] = true
	}
	subject, next := "", 0
	for _, b := range p.blocks {
		for ; next < b.after; next++ {
			if item, ok := updateLine(p.own[next]); ok {
				subject = item.Name
			}
		}
		if !announcesBreaking(b.text) {
			continue
		}
		// Renovate's summary is "owner/repository (name)".
		about := append(strings.FieldsFunc(plain(summary.First(b.text)), func(r rune) bool { return strings.ContainsRune(" (),", r) }), subject)
		about = slices.DeleteFunc(about, func(name string) bool { return name == "" || !names[name] })
		warnedAll = warnedAll || len(about) == 0
		for _, name := range about {
			warned[name] = true
		}
	}
	for i := range items {
		item := &items[i]
		item.Security, item.Advisories, item.NotesBreaking = security, ids, warnedAll || warned[item.Name]
	}
}

// announcesBreaking reports whether release notes announce breaking changes.
func announcesBreaking(notes string) bool {
	const word = "breaking"
	lower := strings.ToLower(notes)
	for {
		before, after, found := strings.Cut(lower, word)
		if !found {
			return false
		}
		heading := strings.HasPrefix(strings.TrimLeft(after, " -_"), "change") || after == "" || strings.ContainsAny(after[:1], ":*])<\n")
		if heading && !denial.Match(before[max(0, len(before)-24):]) {
			return true
		}
		lower = after
	}
}

package upstream

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/prose"
	"github.com/regate-dev/regate/internal/target"
)

// Link is a writer's link to another repository's issue or pull request.
type Link struct {
	Target string `json:"target" jsonschema:"What it links to, as owner/repo#N."`
	By     string `json:"by" jsonschema:"The login that wrote it."`
	URL    string `json:"url" jsonschema:"The comment's page."`
}

// noteLinks keeps the links of a comment that declares no blocker.
func (d *declarations) noteLinks(t Text) {
	var links []Link
	for _, ref := range prose.Links(t.Body) {
		if named, err := target.Parse(ref, ""); err == nil && !strings.EqualFold(named.Repository, d.home) {
			links = append(links, Link{Target: named.String(), By: t.Author, URL: t.URL})
		}
	}
	d.links = append(d.links, links)
}

// openLinks returns each link once, the newest comment's first, without those that are blockers or whose wait is said to be over.
func (d *declarations) openLinks() (links []Link) {
	known := map[string]bool{}
	for _, name := range slices.Concat(d.declared, d.ended) {
		known[strings.ToLower(name)] = true
	}
	for _, ofComment := range slices.Backward(d.links) {
		for _, link := range ofComment {
			if name := strings.ToLower(link.Target); !known[name] {
				known[name], links = true, append(links, link)
			}
		}
	}
	return links
}

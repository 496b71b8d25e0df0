package deps

import (
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

var leadingNumbers = lazy.New(`^v?(\d+(?:\.\d+)*)`)

// WithImages adds an indirect update for each image, given as before and after,
// whose tag changes and which is not among the updates already.
func WithImages(updates []Update, images [][2]string) []Update {
	listed := map[[2]string]bool{}
	for _, u := range updates {
		listed[[2]string{nameKey(u.Name), versions.Bare(u.From) + " " + versions.Bare(u.To)}] = true
	}
	for _, image := range images {
		_, from := splitImage(image[0])
		name, to := splitImage(image[1])
		key := [2]string{nameKey(name), versions.Bare(from) + " " + versions.Bare(to)}
		if from == "" || to == "" || from == to || listed[key] {
			continue
		}
		listed[key] = true
		step := versions.Classify("docker", from, to)
		if step.Type == versions.Unknown && !versions.IsHash(from) && !versions.IsHash(to) {
			// Another variant, as from 15-bullseye to 16-bookworm, must not hide a major.
			if numbers := versions.Classify("docker", leadingNumbers.First(from), leadingNumbers.First(to)); numbers.Type == versions.Major {
				step = numbers
			}
		}
		updates = append(updates, Update{
			Name: name, From: from, To: to, Version: to, Type: step.Type, Breaking: step.Breaking,
			Ecosystem: "docker", PURL: packageURL("docker", name, to), Scope: "production",
		})
	}
	return updates
}

func splitImage(image string) (name, tag string) {
	name, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon], name[colon+1:]
	}
	return name, ""
}

package upstream

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/versions"
)

func (e activeBlocker) resolve(facts Facts) Blocker {
	b := e.Blocker
	b.Target, b.Kind = e.target.String(), string(e.target.Kind)
	b.Updates = slices.Compact(slices.Sorted(slices.Values(b.Updates)))
	b.SameRepository = strings.EqualFold(e.target.Repository, facts.Repository) && e.target.Kind != target.Package
	switch found := facts.States[strings.ToLower(b.Target)]; {
	case found.ReleasedIn == "" && slices.Contains([]string{"open", "merged", "closed"}, found.State):
		b.State = found.State
	case found.ReleasedIn != "" && found.State == "merged":
		b.State, b.ReleasedIn = "released", found.ReleasedIn
		if b.Behind = behind(e.target, found.ReleasedIn, facts.Updates); len(b.Behind) > 0 && !b.SameRepository {
			b.State = "unadopted"
		} else {
			b.Behind = nil
		}
	default:
		b.State = "unknown"
	}
	return b
}

// behind names the updates of the target's own project that are not known to
// reach the release.
func behind(t target.Target, release string, updates []Update) (names []string) {
	needed, readable := versions.ParseTag(release)
	for _, u := range updates {
		if u.To != "" && ofProject(u, t, needed) && (!readable || !reaches(u, needed)) {
			names = append(names, u.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func reaches(u Update, needed versions.Version) bool {
	v, ok := versions.Lowest(u.To)
	// An action's v4 and an image's 1.27 move with each release of their line.
	if floating := u.Ecosystem == "actions" || u.Ecosystem == "docker"; ok && floating && len(v.Numbers) < len(needed.Numbers) {
		needed.Numbers = needed.Numbers[:len(v.Numbers)]
	}
	return ok && v.Compare(needed) >= 0
}

// ofProject reports whether an update is of the thing that the release is of.
// A wrong yes is a hold that names its reason, and a wrong no can be a merge, so
// a package that has the repository's name is enough.
func ofProject(u Update, t target.Target, release versions.Version) bool {
	if t.Kind == target.Package {
		return sameEcosystem(t.Ecosystem, u.Ecosystem) && text.FoldName(u.Name) == text.FoldName(t.Name)
	}
	name := strings.ToLower(u.Name)
	if unversioned, _, ok := module.SplitPathVersion(name); ok {
		name = unversioned
	}
	repository := strings.ToLower(t.Repository)
	short := text.FoldName(name[strings.LastIndexAny(name, "/:")+1:])
	if !release.OfWhole(repository) {
		// A monorepo's tag names its part.
		return short == text.FoldName(path.Base(release.Prefix))
	}
	hosted := strings.Contains("/"+onGitHub(name)+"/", "/"+repository+"/")
	// A monorepo's packages share its version and have its name for their scope.
	return hosted || strings.HasPrefix(name, "@"+path.Base(repository)+"/") || short == text.FoldName(path.Base(repository)) && !strings.HasPrefix(name, "github.com/") && !strings.HasPrefix(name, "@types/")
}

// onGitHub turns the well-known vanity paths of Go modules into owner/repo.
func onGitHub(name string) string {
	for _, pair := range [][2]string{
		{"sigs.k8s.io/", "kubernetes-sigs/"}, {"k8s.io/", "kubernetes/"}, {"golang.org/x/", "golang/"},
		{"go.uber.org/", "uber-go/"}, {"go.etcd.io/", "etcd-io/"}, {"helm.sh/", "helm/"}, {"knative.dev/", "knative/"},
		{"google.golang.org/grpc", "grpc/grpc-go"}, {"google.golang.org/protobuf", "protocolbuffers/protobuf-go"},
		{"go.opentelemetry.io/otel", "open-telemetry/opentelemetry-go"}, {"@", ""},
	} {
		if rest, ok := strings.CutPrefix(name, pair[0]); ok {
			return pair[1] + rest
		}
	}
	return name
}

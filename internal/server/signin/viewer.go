//go:build !noserver

package signin

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

const (
	// refreshAfter is the age at which a person's access is read again in the background.
	refreshAfter = 2 * time.Minute
	// MaxAge is the longest that a reading of a person's access is believed.
	MaxAge = 5 * time.Minute
	// keptLookups bounds the answers about repositories in which a person has no role.
	keptLookups = 128
)

// Access is what a person may do in a repository.
type Access int

// The levels of access.
const (
	None Access = iota
	Read
	Write
)

// Viewer is a signed-in person. It is safe for concurrent use.
type Viewer struct {
	github.Viewer
	// Client acts as the person, on their own rate limit.
	Client *github.Client

	readAt  time.Time
	roles   map[string]Access // by name in lower case
	names   []string
	lookups *lru.Cache[string, Access]
}

func accessOf(repository github.ViewerRepository) Access {
	if repository.CanWrite {
		return Write
	}
	return Read
}

// Names lists the repositories in which the person has a role, sorted and in lower case. It must not be changed.
func (v *Viewer) Names() []string { return v.names }

// Role is the access that the person's role gives. It is None for a public repository in which they have no role.
func (v *Viewer) Role(repository string) Access { return v.roles[strings.ToLower(repository)] }

// Access is [Viewer.Role], but asks GitHub about a repository in which the person has no role.
func (v *Viewer) Access(ctx context.Context, repository string) (Access, error) {
	name := strings.ToLower(repository)
	if role := v.roles[name]; role != None {
		return role, nil
	}
	if access, known := v.lookups.Get(name); known {
		return access, nil
	}
	repo, err := pull.ParseRepo(name)
	if err != nil {
		return None, nil //nolint:nilerr // no repository has such a name
	}
	found, visible, err := v.Client.ViewerRepository(ctx, repo)
	if err != nil {
		return None, err
	}
	access := None
	if visible {
		access = accessOf(found)
	}
	v.lookups.Add(name, access)
	return access, nil
}

// Viewer returns who made a request, or [ErrSignedOut]. Any other error means that their access is unknown.
func (s *Service) Viewer(r *http.Request) (*Viewer, error) {
	secret := s.cookie(r, sessionCookie)
	if secret == "" {
		return nil, ErrSignedOut
	}
	token, err := s.sessionToken(r.Context(), secret)
	if err != nil {
		return nil, err
	}
	id := sessionID(secret)
	read := func() (any, error) { return s.readViewer(context.WithoutCancel(r.Context()), secret, token) }
	if viewer, ok := s.viewers.Get(id); ok {
		if age := s.options.Now().Sub(viewer.readAt); age < MaxAge {
			if age >= refreshAfter {
				s.reading.DoChan(id, read)
			}
			return viewer, nil
		}
	}
	viewer, err, _ := s.reading.Do(id, read)
	if err != nil {
		return nil, err
	}
	return viewer.(*Viewer), nil
}

func (s *Service) readViewer(ctx context.Context, secret, token string) (_ *Viewer, err error) {
	ctx, cancel := context.WithTimeout(ctx, githubTimeout)
	defer cancel()
	options := s.options.GitHub
	options.Token, options.TokenSource, options.Pacer, options.MaxWait = token, nil, nil, 0
	viewer := &Viewer{readAt: s.options.Now(), roles: map[string]Access{}}
	if viewer.Client, err = github.New(options); err != nil {
		return nil, err
	}
	if viewer.Viewer, err = viewer.Client.Viewer(ctx); github.IsUnauthorized(err) {
		return nil, cmp.Or(s.deleteSession(ctx, secret), ErrSignedOut)
	} else if err != nil {
		return nil, err
	}
	for _, repository := range viewer.Repositories {
		viewer.roles[strings.ToLower(repository.Name)] = accessOf(repository)
	}
	viewer.names = slices.Sorted(maps.Keys(viewer.roles))
	viewer.lookups, _ = lru.New[string, Access](keptLookups) // it fails only for a size below 1
	s.viewers.Add(sessionID(secret), viewer)
	return viewer, nil
}

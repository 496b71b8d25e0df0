package github

import (
	"context"
	"errors"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// Roles remembers people's permissions in one repository, so that many pull
// requests cost one look-up a person. It is for one command, and not for concurrent use.
type Roles struct {
	client *Client
	repo   pull.Repo
	known  map[string]permission
	// refusal is set once the token proves unable to read any permission.
	refusal error
}

// NewRoles returns Roles that know nobody yet.
func (c *Client) NewRoles(repo pull.Repo) *Roles {
	return &Roles{client: c, repo: repo, known: map[string]permission{}}
}

// Missing returns the people of a snapshot who have not been looked up.
func (r *Roles) Missing(s inputs.Snapshot) []string {
	return slices.DeleteFunc(people(s), r.has)
}

func (r *Roles) has(login string) bool {
	_, known := r.known[login]
	return known || r.refusal != nil
}

// LookUp reads the permissions that are not known yet, with at most one request each.
func (r *Roles) LookUp(ctx context.Context, logins []string) error {
	for _, login := range logins {
		if !isPerson(login) || r.has(login) {
			continue
		}
		role, err := r.client.role(ctx, r.repo, login)
		err = failed(err, "read the permission of "+login, "metadata: read")
		if isFatal(err) {
			return err
		}
		r.known[login] = permission{role, err}
		if errors.Is(err, pull.ErrRefused) {
			r.refusal = err
		}
	}
	return nil
}

// Add gives a Pull from [Client.GatherEnded] the permissions that are known, and
// what rests on them. Whoever has not been looked up is left out, and so has none.
func (r *Roles) Add(ctx context.Context, p *Pull) error {
	s := &p.Snapshot
	var unread gaps
	s.Permissions = map[string]string{}
	for _, login := range people(*s) {
		found, known := r.known[login]
		if known {
			s.Permissions[login] = found.role
		} else {
			found.err = r.refusal
		}
		_ = unread.note(found.err, "permissions") // LookUp has returned any error that ends the reading
	}
	unread.apply(s)
	return r.client.readAuthorBodies(ctx, p)
}

package githubtest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// Files maps paths to their contents.
type Files map[string]string

const (
	// Deleted is the content that deletes a file.
	Deleted = "\x00deleted\x00"
	// LinkTo followed by a path is the content of a symbolic link.
	LinkTo = "\x00link\x00"
)

// Repo is a repository.
type Repo struct {
	server   *Server
	name     pull.Repo
	dir      string
	git      *store
	settings Settings
	roles    map[string]string
	// direct has the roles that were given to a login itself, and not to its team.
	direct map[string]string
	// labels has the names, in lower case, of the labels that exist.
	labels map[string]bool
	rules  map[string]Rules
	// rulesets has the branch of each ruleset made through the API, in the order of their ids.
	rulesets []string
	// refs maps full names, such as refs/heads/main, to commits.
	refs map[string]string

	moves []move
	// introducedBy has the merged pull requests that brought each commit in.
	introducedBy map[string][]*Pull

	lastNumber int
	pulls      []*Pull
	issues     []*Issue
	stacks     [][]*Pull
	releases   []Release
	suites     map[string][]*suite
	statuses   map[string][]Status
}

// Settings are a repository's settings.
type Settings struct {
	DefaultBranch string
	// Methods are the merge methods allowed: at first squash, merge and rebase.
	Methods             []string
	DeleteBranchOnMerge bool
	// ActionsCanApprove lets GITHUB_TOKEN approve pull requests.
	ActionsCanApprove bool
	Actions           ActionsSettings
	// Hidden shows the repository only to accounts with a role in it.
	Hidden bool
	// Personal makes the owner a person, who has no teams, and not an organisation.
	Personal bool
	// FreePlan refuses to show branch rules, as for a free account's private repository.
	FreePlan bool
	// AnyoneMergesWorkflows lets a token without "workflows: write" merge a change
	// under .github/workflows. GitHub sometimes does, and does not say when.
	AnyoneMergesWorkflows bool
}

// Rules protect a branch.
type Rules struct {
	RequiredChecks []string
	// Reviews is the number of approvals needed.
	Reviews int
	// TeamReviews are a ruleset's required reviewers. Any leaves reviewDecision null.
	TeamReviews []TeamReview
	// DismissStale dismisses approvals at each push.
	DismissStale bool
	// UpToDate wants the head to contain the base's tip.
	UpToDate      bool
	LinearHistory bool
	// Methods, if set, narrows the merge methods.
	Methods    []string
	MergeQueue bool
	// Pushers, if set, are the only accounts that may push or merge.
	Pushers []string
	// Bypass lists the accounts that the rules do not bind.
	Bypass []string
	// Classic makes this classic branch protection rather than a ruleset.
	Classic bool
}

// TeamReview wants an approval from a member of a team for the files that match a pattern.
type TeamReview struct{ Team, Pattern string }

// Repo creates a repository whose branch main has one commit, with the files and
// a README.md. In it maintainer is an admin, and reviewer can write through a
// team. It has no labels.
func (s *Server) Repo(name string, files Files) *Repo {
	defer s.change()()
	r := s.newRepo(name, nil)
	r.roles["maintainer"], r.roles["reviewer"] = "admin", "write"
	r.direct["maintainer"] = "admin"
	tree := r.git.edit(r.git.edit("", Files{"README.md": "# " + r.name.Name + "\n"}), files)
	r.setBranch("main", r.git.commit(commit{tree: tree, message: "Start", author: "maintainer", committer: "maintainer", at: s.now}), "maintainer")
	return r
}

func (s *Server) newRepo(fullName string, parent *Repo) *Repo {
	name, err := pull.ParseRepo(fullName)
	must(s.t, err)
	r := &Repo{
		server: s, name: name, dir: filepath.Join(s.dir, fullName+".git"),
		settings: Settings{DefaultBranch: "main", Methods: []string{"squash", "merge", "rebase"}},
		roles:    map[string]string{}, rules: map[string]Rules{}, refs: map[string]string{},
		direct: map[string]string{}, labels: map[string]bool{},
		suites: map[string][]*suite{}, statuses: map[string][]Status{},
	}
	writeFile(s.t, filepath.Join(r.dir, "HEAD"), []byte("ref: refs/heads/main\n"))
	must(s.t, os.MkdirAll(filepath.Join(r.dir, "refs"), 0o755))
	if r.git = newStore(s.t, r.dir); parent != nil {
		r.git = parent.git
		writeFile(s.t, filepath.Join(r.dir, "objects", "info", "alternates"), []byte(filepath.Join(r.git.dir, "objects")+"\n"))
	}
	s.repos[strings.ToLower(fullName)] = r
	s.nodes[r.nodeID()] = func(c *call) object { return c.repoNode(r) }
	return r
}

func (r *Repo) nodeID() string { return "R_" + r.name.String() }

// fork returns the owner's fork, which it creates if need be.
func (r *Repo) fork(owner string) *Repo {
	name := strings.TrimSuffix(owner, "[bot]") + "/" + r.name.Name
	fork := r.server.repos[strings.ToLower(name)]
	if fork == nil {
		fork = r.server.newRepo(name, r)
		fork.roles[owner], fork.refs["refs/heads/main"] = "admin", r.resolve("HEAD")
	}
	return fork
}

// Name returns the repository's name.
func (r *Repo) Name() pull.Repo { return r.name }

// Configure changes the settings. f must not call the Server.
func (r *Repo) Configure(f func(*Settings)) {
	defer r.server.change()()
	f(&r.settings)
}

// SetRole gives a login a role: admin, maintain, write, triage or read. Any other
// name is a custom role built on write, and "" removes the login. The role comes
// through a team, so the list of collaborators shows it only to a token that sees
// the organisation's members.
func (r *Repo) SetRole(login, role string) {
	defer r.server.change()()
	r.roles[login] = role
	delete(r.direct, login)
}

// AddCollaborator gives a login a built-in role of its own, which every list of
// collaborators shows. A role that it has from SetRole stays the one in force.
func (r *Repo) AddCollaborator(login, role string) {
	defer r.server.change()()
	r.direct[login], r.roles[login] = role, cmp.Or(r.roles[login], role)
}

// CreateLabel creates a label. One that the test puts on a pull request is created too.
func (r *Repo) CreateLabel(name string) {
	defer r.server.change()()
	r.labels[strings.ToLower(name)] = true
}

func (r *Repo) canWrite(login string) bool {
	return !slices.Contains([]string{"", "read", "triage"}, r.roles[login])
}

// Protect sets a branch's rules. They bind the API, but not the test's own calls.
func (r *Repo) Protect(branch string, rules Rules) {
	defer r.server.change()()
	r.rules[branch] = rules
}

// Commit describes a commit to make.
type Commit struct {
	// Author is maintainer unless set.
	Author, Message string
	Files           Files
	// Committer is by default GitHub itself, who signs, for a bot's commit, and
	// otherwise the author, who does not. If it is set, Signed says whether it signs.
	Committer string
	Signed    bool
	// At is the date that the commit claims. The default is now.
	At time.Time
}

func (r *Repo) newCommit(parent string, c Commit) string {
	made := commit{
		tree: r.git.edit(r.git.tree(parent), c.Files), message: cmp.Or(c.Message, "Change files"),
		author: cmp.Or(c.Author, "maintainer"), signed: c.Signed, at: cmp.Or(c.At, r.server.now),
	}
	if parent != "" {
		made.parents = []string{parent}
	}
	if made.committer = cmp.Or(c.Committer, made.author); c.Committer == "" && isBot(made.author) {
		made.committer, made.signed = webFlow, true
	}
	return r.git.commit(made)
}

// githubCommit makes a commit as GitHub does for an account, and signs it.
func (r *Repo) githubCommit(author, message, tree string, parents ...string) string {
	return r.git.commit(commit{tree: tree, parents: parents, message: message, author: author, committer: webFlow, signed: true, at: r.server.now})
}

// Commit pushes a commit to a branch, which starts from the default branch if it
// is new, and returns its SHA.
func (r *Repo) Commit(branch string, c Commit) string {
	defer r.server.change()()
	sha := r.newCommit(cmp.Or(r.tip(branch), r.resolve("HEAD")), c)
	r.setBranch(branch, sha, c.Author)
	return sha
}

// SetBranch points a branch at a commit by force, or deletes it if sha is "".
func (r *Repo) SetBranch(branch, sha string) {
	defer r.server.change()()
	r.setBranch(branch, sha, "maintainer")
}

// setBranch moves a branch, and the pull requests with it.
func (r *Repo) setBranch(branch, sha, pusher string) {
	push := Push{Repo: r, Branch: branch, Before: r.tip(branch), After: sha}
	if push.Before == sha {
		return
	}
	if r.refs["refs/heads/"+branch] = sha; sha == "" {
		delete(r.refs, "refs/heads/"+branch)
	} else {
		push.StartsCI = pusher != Actions && !strings.Contains(r.git.commits[sha].message, "[skip ci]")
		push.StartsVercel = !r.turnsVercelOff(sha)
	}
	r.server.pushes = append(r.server.pushes, push)
	r.logMove(push, pusher)
	for _, other := range r.server.repos {
		for _, p := range other.pulls {
			p.follow(push, pusher)
		}
	}
}

func (r *Repo) turnsVercelOff(sha string) bool {
	var settings struct {
		Git struct{ DeploymentEnabled any }
	}
	err := json.Unmarshal(r.git.get(r.git.lookup(r.git.tree(sha), "vercel.json")).data, &settings)
	return err == nil && settings.Git.DeploymentEnabled == false
}

func (r *Repo) tip(branch string) string { return r.refs["refs/heads/"+branch] }

// resolve returns the commit that a revision names, or "". As in git, a tag wins
// over a branch of the same name.
func (r *Repo) resolve(rev string) string {
	if rev == "HEAD" {
		return r.tip(r.settings.DefaultBranch)
	}
	if r.git.commits[rev] != nil {
		return rev
	}
	return cmp.Or(r.refs[rev], r.refs["refs/tags/"+rev], r.tip(rev))
}

// Tip returns a branch's commit, or "" if there is no such branch.
func (r *Repo) Tip(branch string) string {
	defer r.server.look()()
	return r.tip(branch)
}

// Files returns all files of a branch, tag or commit.
func (r *Repo) Files(rev string) Files {
	defer r.server.look()()
	return r.git.files(r.git.tree(r.resolve(rev)))
}

// Log returns a revision and its first parents, newest first.
func (r *Repo) Log(rev string) []github.Commit {
	defer r.server.look()()
	var log []github.Commit
	for c := r.git.commits[r.resolve(rev)]; c != nil; c = r.git.commits[c.parents[0]] {
		log = append(log, github.Commit{SHA: c.sha, Tree: c.tree, Message: c.message, Parents: slices.Clone(c.parents)})
		if len(c.parents) == 0 {
			break
		}
	}
	return log
}

// Dir brings the bare repository on disk up to date and returns its path, for git to read.
func (r *Repo) Dir() string {
	defer r.server.look()()
	r.git.save()
	var refs strings.Builder
	for name, sha := range r.refs {
		refs.WriteString(sha + " " + name + "\n")
	}
	writeFile(r.server.t, filepath.Join(r.dir, "packed-refs"), []byte(refs.String()))
	return r.dir
}

// Release describes a tag and its release.
type Release struct {
	Tag string
	// At is the revision to tag: the default branch unless set.
	At                string
	Prerelease, Draft bool
}

// Tag tags a revision, without a release.
func (r *Repo) Tag(name, rev string) {
	defer r.server.change()()
	r.refs["refs/tags/"+name] = r.resolve(rev)
}

// Release makes a release and, unless it is a draft, its tag.
func (r *Repo) Release(release Release) {
	defer r.server.change()()
	if release.At = r.resolve(cmp.Or(release.At, "HEAD")); !release.Draft {
		r.refs["refs/tags/"+release.Tag] = release.At
	}
	r.releases = append(r.releases, release)
}

// Issue is an issue.
type Issue struct {
	repo   *Repo
	number int
	closed bool
	// closer returns the GraphQL object that closed it.
	closer func(*call) object
}

// Issue opens an issue.
func (r *Repo) Issue() *Issue {
	defer r.server.change()()
	return r.newIssue()
}

func (r *Repo) newIssue() *Issue {
	r.lastNumber++
	r.issues = append(r.issues, &Issue{repo: r, number: r.lastNumber})
	return r.issues[len(r.issues)-1]
}

// Ref returns the issue's name.
func (i *Issue) Ref() pull.Ref { return pull.Ref{Repo: i.repo.name, Number: i.number} }

func (i *Issue) set(closed bool, closer func(*call) object) {
	defer i.repo.server.change()()
	i.closed, i.closer = closed, closer
}

// Closed reports whether the issue is closed.
func (i *Issue) Closed() bool {
	defer i.repo.server.look()()
	return i.closed
}

// Close closes the issue by hand.
func (i *Issue) Close() { i.set(true, func(*call) object { return nil }) }

// CloseByPull closes the issue as a pull request's merge does.
func (i *Issue) CloseByPull(p *Pull) { i.set(true, func(c *call) object { return c.pullNode(p) }) }

// CloseByCommit closes the issue as a commit's message does.
func (i *Issue) CloseByCommit(sha string) {
	i.set(true, func(c *call) object { return c.gitNode(i.repo, sha) })
}

// Reopen reopens the issue. Its timeline keeps the closing.
func (i *Issue) Reopen() {
	defer i.repo.server.change()()
	i.closed = false
}

package githubtest

import "fmt"

// UpdateBranch merges the base into the head as GitHub's button does for login.
func (p *Pull) UpdateBranch(login string) string {
	defer p.repo.server.change()()
	tree := p.repo.git.merge(p.diffBase(), p.head)
	if tree == "" {
		p.repo.server.t.Fatalf("githubtest: %s conflicts with its base", p.Ref())
	}
	return p.mergeBase(login, tree)
}

// ResolveConflict merges the base into the head in GitHub's editor, where login
// gives the files that are to differ from the base's.
func (p *Pull) ResolveConflict(login string, files Files) string {
	defer p.repo.server.change()()
	return p.mergeBase(login, p.repo.git.edit(p.repo.git.tree(p.diffBase()), files))
}

func (p *Pull) mergeBase(login, tree string) string {
	sha := p.repo.githubCommit(login, fmt.Sprintf("Merge branch '%s' into %s", p.base, p.branch), tree, p.head, p.diffBase())
	p.headRepo.setBranch(p.branch, sha, login)
	return sha
}

// Rebase replays the commits on the base's tip. login becomes their committer, and does not sign.
func (p *Pull) Rebase(login string) string {
	defer p.repo.server.change()()
	git, tip := p.repo.git, p.diffBase()
	for _, old := range p.commits() {
		tree := git.pick(old, tip)
		if tree == "" {
			p.repo.server.t.Fatalf("githubtest: %s conflicts with its base", p.Ref())
		}
		tip = git.commit(commit{tree: tree, parents: []string{tip}, message: old.message, author: old.author, committer: login, at: p.repo.server.now})
	}
	p.headRepo.setBranch(p.branch, tip, login)
	return tip
}

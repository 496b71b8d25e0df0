package github

import (
	"context"
	"fmt"

	"github.com/regate-dev/regate/internal/pull"
)

func codeOwnersFields(rev string) string {
	return fmt.Sprintf(" owners1: %s owners2: %s owners3: %s ",
		blobAt(rev, ".github/CODEOWNERS"), blobAt(rev, "CODEOWNERS"), blobAt(rev, "docs/CODEOWNERS"))
}

var codeOwnersAliases = []string{"owners1", "owners2", "owners3"}

type codeOwnersNode struct{ Owners1, Owners2, Owners3 object }

// maxCodeOwners is the size at which GitHub ignores a CODEOWNERS file.
const maxCodeOwners = 3 << 20

// base holds what is read of a branch that pull requests merge into.
type base struct {
	classic, rulesets BranchRules
	codeOwners        string
	gaps              gaps
}

func (b *base) rules() BranchRules { return b.classic.with(b.rulesets) }

// readRulesets finds no rules if the repository's plan lacks rulesets. Any other
// refusal makes them unknown, since rules that the token cannot read still bind.
func (r *reading) readRulesets(ctx context.Context, branch string, b *base) (err error) {
	b.rulesets, err = r.client.rulesets(ctx, r.repo, branch)
	if answerOf(err).says(planRefusal) {
		return nil
	}
	return b.gaps.note(failed(err, "read the branch rules", "metadata: read"), "required_checks")
}

// readBranch finds the classic protection and CODEOWNERS. For the default
// branch, the first answer had them.
func (r *reading) readBranch(ctx context.Context, branch string, b *base) (err error) {
	ref, owners, ps := r.node.DefaultBranchRef, r.node.codeOwnersNode, r.problems
	if branch != ref.Name {
		var answer struct {
			Repository *struct {
				codeOwnersNode
				Ref refNode
			}
		}
		name := "refs/heads/" + branch
		fields := fmt.Sprintf("ref(qualifiedName: %s) { name %s } %s", literal(name), classicFields, codeOwnersFields(name))
		ps, err = r.client.post(ctx, asRead, repoQuery("Base", fields), repoVars(r.repo), &answer)
		if others := ps.without("refUpdateRule").without(codeOwnersAliases...); err == nil && (len(others) > 0 || answer.Repository == nil) {
			err = missing(others, "the repository")
		}
		if err != nil {
			return b.gaps.note(failed(err, "read the base branch", "contents: read"), "required_checks", "code_owners")
		}
		ref, owners = answer.Repository.Ref, answer.Repository.codeOwnersNode
	}
	b.classic, err = r.client.classicRules(ctx, r.repo, ref, r.node.ViewerPermission, ps)
	if err := b.gaps.note(failed(err, "read the branch protection", "contents: read"), "required_checks"); err != nil {
		return err
	}
	if err = ps.within(codeOwnersAliases...).err(); err == nil {
		b.codeOwners, err = r.client.codeOwners(ctx, r.repo, owners)
	}
	return b.gaps.note(failed(err, "read CODEOWNERS", "contents: read"), "code_owners")
}

// codeOwners returns the text of the first file that exists, if GitHub uses it.
func (c *Client) codeOwners(ctx context.Context, repo pull.Repo, owners codeOwnersNode) (string, error) {
	for _, file := range []object{owners.Owners1, owners.Owners2, owners.Owners3} {
		if !file.isBlob() {
			continue
		}
		if file.ByteSize >= maxCodeOwners {
			return "", nil
		}
		data, err := c.content(ctx, repo, file)
		return string(data), err
	}
	return "", nil
}

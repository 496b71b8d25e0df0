package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
)

// classicFields is the view of classic branch protection that needs no admin rights.
const classicFields = "refUpdateRule { requiredStatusCheckContexts requiresLinearHistory }"

type refNode struct {
	Name          string
	RefUpdateRule classicRule
}

type classicRule struct {
	RequiredStatusCheckContexts []string
	RequiresLinearHistory       bool
}

func codeOwnersFields(rev string) string {
	return fmt.Sprintf(" owners1: %s owners2: %s owners3: %s ",
		blobAt(rev, ".github/CODEOWNERS"), blobAt(rev, "CODEOWNERS"), blobAt(rev, "docs/CODEOWNERS"))
}

type codeOwnersNode struct{ Owners1, Owners2, Owners3 object }

// maxCodeOwners is the size at which GitHub ignores a CODEOWNERS file.
const maxCodeOwners = 3 << 20

// base holds the rules of a branch that pull requests merge into.
type base struct {
	classic    classicRule
	rules      []rule
	codeOwners string
	gaps       gaps
}

// rule is one rule of a ruleset.
type rule struct {
	Type       string
	Parameters struct {
		Checks  []struct{ Context string } `json:"required_status_checks"`
		Methods []string                   `json:"allowed_merge_methods"`
	}
}

// readRulesets decodes the rules itself: go-github fails on a type that it does not know.
func (r *reading) readRulesets(ctx context.Context, branch string, b *base) error {
	all, err := getAll[json.RawMessage](ctx, r.client, r.repo.path("rules/branches/%s", url.PathEscape(branch)), 10000)
	for _, raw := range all {
		var one rule
		if json.Unmarshal(raw, &one) == nil {
			b.rules = append(b.rules, one)
		}
	}
	// The rules may be out of the token's or the plan's reach. GitHub still enforces them.
	if status := answerOf(err).Status; !ends(err) && (status == http.StatusForbidden || status == http.StatusNotFound) {
		return nil
	}
	return b.gaps.note(failed(err, "read the branch rules", ""), "required_checks")
}

// readBranch finds the classic protection and CODEOWNERS. For the default
// branch, the first answer had them.
func (r *reading) readBranch(ctx context.Context, branch string, b *base) error {
	ref, owners := r.node.DefaultBranchRef, r.node.codeOwnersNode
	if branch != ref.Name {
		var answer struct {
			Repository struct {
				codeOwnersNode
				Ref refNode
			}
		}
		name := "refs/heads/" + branch
		fields := fmt.Sprintf("ref(qualifiedName: %s) { %s } %s", literal(name), classicFields, codeOwnersFields(name))
		ps, err := r.client.post(ctx, asRead, repoQuery("Base", fields), r.repo.vars(), &answer)
		if err == nil {
			err = slices.DeleteFunc(ps, func(p problem) bool { return p.touches("refUpdateRule") }).err()
		}
		if err != nil {
			return b.gaps.note(failed(err, "read the base branch", "contents: read"), "required_checks", "code_owners")
		}
		ref, owners = answer.Repository.Ref, answer.Repository.codeOwnersNode
	}
	b.classic = ref.RefUpdateRule
	for _, file := range []object{owners.Owners1, owners.Owners2, owners.Owners3} {
		if !file.isBlob() {
			continue
		}
		if file.ByteSize >= maxCodeOwners {
			return nil
		}
		data, err := r.client.content(ctx, r.repo, file)
		b.codeOwners = string(data)
		return b.gaps.note(failed(err, "read CODEOWNERS", "contents: read"), "code_owners")
	}
	return nil
}

func (b *base) requiredChecks() []string {
	names := append([]string{}, b.classic.RequiredStatusCheckContexts...)
	for _, rule := range b.rules {
		for _, check := range rule.Parameters.Checks {
			names = append(names, check.Context)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (b *base) methods(repo *repoNode) []string {
	allowed := map[string]bool{
		"squash": repo.SquashMergeAllowed,
		"merge":  repo.MergeCommitAllowed && !b.classic.RequiresLinearHistory,
		"rebase": repo.RebaseMergeAllowed,
	}
	return slices.DeleteFunc([]string{"squash", "merge", "rebase"}, func(method string) bool {
		return !allowed[method] || slices.ContainsFunc(b.rules, func(r rule) bool {
			return r.Type == "required_linear_history" && method == "merge" ||
				len(r.Parameters.Methods) > 0 && !slices.Contains(r.Parameters.Methods, method)
		})
	})
}

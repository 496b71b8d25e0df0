// Package rendered reads diffs of rendered Kubernetes manifests.
package rendered

// Diff is one rendered diff.
type Diff struct {
	// Format names the tool: flux-local, dyff, helm-diff or argocd-diff-preview.
	Format string
	// Variant tells apart the diffs that one tool posts side by side, such as
	// flux-local's helmrelease and kustomization. It may be empty.
	Variant string
	// Problem says why the diff is not whole. It is empty if it is.
	Problem   string
	Resources []Resource
}

// Resource is a changed Kubernetes object.
type Resource struct {
	Report    string `json:"report" jsonschema:"The name of the report that shows it."`
	Kind      string `json:"kind" jsonschema:"Its kind."`
	Namespace string `json:"namespace" jsonschema:"Its namespace."`
	Name      string `json:"name" jsonschema:"Its name."`
	Change    string `json:"change" jsonschema:"added, removed or modified."`
}

// Parse reads a comment or a file. It reports false if that is no rendered diff.
func Parse(string) (Diff, bool) { return Diff{}, false }

package engine_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

func Example() {
	policy, err := engine.Load(engine.Source{
		Settings: []engine.File{{Name: "regate.yml", Text: "reviews: {labels: [lgtm, approved]}"}},
		Policies: []engine.File{{Name: "small.rego", Text: `
package regate.rules.team.small

warn contains "it adds no test" if not endswith(input.files[0].path, "_test.go")
`}},
	})
	if err != nil {
		log.Fatal(err)
	}
	data, err := os.ReadFile("../testdata/examples/prow-labels.json")
	if err != nil {
		log.Fatal(err)
	}
	snapshot, err := inputs.ParseSnapshot("prow-labels.json", data)
	if err != nil {
		log.Fatal(err)
	}

	decision, err := policy.Decide(context.Background(), inputs.Build(snapshot, policy.InputOptions()))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(decision.Verdict)
	for _, finding := range decision.Findings {
		fmt.Printf("%s %s: %s\n", finding.Effect, finding.Rule, finding.Message)
	}
	// Output:
	// merge
	// allow reviews.approved: approved with the labels approved, lgtm
	// warn team.small: it adds no test
}

package compat

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
)

// auditStory has the release start a store on the branch, and sign it from its second run on.
// A clone of that branch is a store in a directory.
func auditStory(w *world) {
	w.startGitHub("", nil)
	w.update("a", "2.0.0")
	w.update("b", "1.2.1")
	w.released("run acme/app#1 --audit github:acme/app")
	unsigned := recorded(w, "the last unsigned record", func(v version) string {
		var verified struct{ Latest string }
		check(w.t, json.Unmarshal([]byte(w.output(v, "audit verify github:acme/app --format json")), &verified))
		return verified.Latest
	})
	w.startSigning()
	w.released("run acme/app#2 --audit github:acme/app")
	w.write("clone", w.repo.Files("regate/audit"))
	w.write("rules", map[string]string{"never.rego": "package regate.rules.team.never\n\nhold contains \"never\"\n"})

	stores := []string{"github:acme/app", "clone"}
	verify := "audit verify %s --format json --key key.pub --unsigned-until " + unsigned
	for _, store := range stores {
		w.same(0, fmt.Sprintf(verify, store))
		w.same(0, "audit list --format json "+store)
		w.same(0, "audit show --format json "+store+" 2")
		w.same(0, "audit replay "+store)
	}
	w.same(1, "audit verify clone --key key.pub")
	w.same(0, "backtest clone --policy rules --format json")
	w.same(0, "audit show clone 1 --snapshot -")
	w.same(0, "audit report clone")
	w.sameValue("the columns of CSV", func(v version) any {
		header, _, _ := strings.Cut(w.output(v, "audit list clone --format csv"), "\n")
		columns := map[string]int{}
		for i, name := range strings.Split(strings.TrimSpace(header), ",") {
			columns[name] = i
		}
		return columns
	})

	w.update("c", "1.2.1")
	for _, store := range stores {
		w.output(w.today, "eval acme/app#3 --audit "+store)
		w.output(w.today, fmt.Sprintf(verify, store))
		if replayed := w.output(w.today, "audit replay "+store); !strings.Contains(replayed, "3 decisions") {
			w.t.Errorf("after a new record in %s: %s", store, replayed)
		}
	}
}

// startSigning gives the commands a key that is the same in every run, and writes key.pub.
func (w *world) startSigning() {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(w.t, err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	check(w.t, err)
	w.env = append(w.env, "REGATE_SIGNING_KEY="+string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	w.write("", map[string]string{"key.pub": string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}))})
}

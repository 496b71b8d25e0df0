package audit

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"google.golang.org/protobuf/encoding/protojson"
)

func testKey(seed byte) (ed25519.PrivateKey, Trust) {
	key := ed25519.NewKeyFromSeed(slices.Repeat([]byte{seed}, ed25519.SeedSize))
	return key, Trust{Keys: []ed25519.PublicKey{key.Public().(ed25519.PublicKey)}}
}

// filled returns a store of four records: two decisions on #7, their actions, and one on #8.
func filled(t *testing.T, key ed25519.PrivateKey) (*Store, []link) {
	s := must(Open(t.TempDir(), Options{Key: key}))
	record(t, s, entry(t, 7, draft))
	check(t, s.Append(t.Context(), record(t, s, entry(t, 7)), Action{Kind: ActionMerge}))
	record(t, s, entry(t, 8))
	return s, archive(t, s).links
}

func problems(t *testing.T, s *Store, trust Trust) string {
	var lines []string
	for _, p := range must(archive(t, s).Verify(t.Context(), trust)).Problems {
		lines = append(lines, p.File+": "+p.Problem)
	}
	return strings.Join(lines, "\n")
}

func TestVerifyNamesAnyChangedOrRemovedFile(t *testing.T) {
	signer, _ := testKey(1)
	random := rand.New(rand.NewPCG(1, 2))
	for _, key := range []ed25519.PrivateKey{nil, signer} {
		s, _ := filled(t, key)
		dir := directory(s.name)
		for _, name := range must(dir.files()) {
			data := must(os.ReadFile(dir.path(name)))
			changes := [][]byte{{}, data[:len(data)-1], append(slices.Clone(data), '\n')}
			for i := range data {
				// Every byte of the two files that no hash names; of the others, gzip's header and a sample.
				if path.Dir(name) == "." || i < 10 || random.IntN(len(data)) < 10 {
					changes = append(changes, slices.Clone(data))
					changes[len(changes)-1][i] ^= 1 << random.IntN(8)
				}
			}
			for _, changed := range changes {
				check(t, os.WriteFile(dir.path(name), changed, 0o600))
				if found := problems(t, s, Trust{}); !strings.Contains(found, name) {
					t.Fatalf("%s changed to %.300q: %q", name, changed, found)
				}
			}
			check(t, os.Remove(dir.path(name)))
			if found := problems(t, s, Trust{}); !strings.Contains(found, name) {
				t.Errorf("%s removed: %q", name, found)
			}
			check(t, os.WriteFile(dir.path(name), data, 0o600))
		}
		sound(t, s, 4)
	}
}

func TestVerifyFindsABrokenChain(t *testing.T) {
	renumber := func(d directory, l link, from, to string) error {
		return d.move(l.file, strings.Replace(l.file, from+"-", to+"-", 1))
	}
	for want, damage := range map[string]func(d directory, links []link) error{
		"3 records are missing, from 1 to 3": func(d directory, l []link) error { return os.RemoveAll(d.path(path.Dir(l[0].file))) },
		"4 records are missing, from 1 to 4": func(d directory, _ []link) error { return os.RemoveAll(d.path(pullsFolder)) },
		"LATEST: it is missing": func(d directory, _ []link) error {
			return errors.Join(os.RemoveAll(d.path(pullsFolder)), os.Remove(d.path(headFile)))
		},
		"its decision, record": func(d directory, l []link) error { return os.Remove(d.path(l[1].file)) },
		"it was moved: it is record 2": func(d directory, l []link) error {
			check(t, renumber(d, l[0], "01", "02"))
			return renumber(d, l[1], "02", "01")
		},
		"it was moved: it is record 4, of acme/widgets#8": func(d directory, l []link) error {
			return d.move(l[3].file, strings.Replace(l[3].file, "/8/", "/9/", 1))
		},
		"pulls/notes.txt: it is not a file that regate wrote": func(d directory, _ []link) error { return d.put(file{"pulls/notes.txt", nil}) },
		"but the last record is":                              func(d directory, l []link) error { return d.put(file{headFile, encodeHead(nil, l[2].file)}) },
		"the chain forks": func(d directory, l []link) error {
			check(t, d.put(file{headFile, encodeHead(nil, l[2].file)}))
			_, _, err := must(Open(string(d), Options{})).Record(t.Context(), entry(t, 9))
			return err
		},
		"it was written after": func(d directory, l []link) error { return forge(d, l[1], nil) },
	} {
		s, links := filled(t, nil)
		check(t, damage(directory(s.name), links))
		if found := problems(t, s, Trust{}); !strings.Contains(found, want) {
			t.Errorf("want %q, found %q", want, found)
		}
	}
}

// forge changes a record's title and renames its file to fit. It keeps the signatures if there is no key.
func forge(d directory, l link, key ed25519.PrivateKey) error {
	r, sealed, _ := decodeRecord(l, must(os.ReadFile(d.path(l.file))))
	r.Pull.Title = "forged"
	sealed.Payload = must(encodeRecord(r))
	data := seal(key, statementFormat, sealed.Payload)
	if key == nil && len(sealed.Signatures) > 0 {
		data = must(json.Marshal(sealed))
	}
	r.ID = hash(data)
	if err := os.Remove(d.path(l.file)); err != nil {
		return err
	}
	if r.Sequence == 4 {
		_ = d.put(file{headFile, encodeHead(key, recordFile(r))}) // verify would report a failure
	}
	return d.put(file{recordFile(r), data})
}

func TestOnlyAKeyShowsARewrite(t *testing.T) {
	key, trust := testKey(1)
	stranger, _ := testKey(2)
	for want, forger := range map[string]ed25519.PrivateKey{"its signature is false": nil, "signed by another key": stranger} {
		s, links := filled(t, key)
		check(t, forge(directory(s.name), links[3], forger))
		if found := problems(t, s, Trust{}); found != "" {
			t.Errorf("without the key: %q", found)
		}
		if found := problems(t, s, trust); !strings.Contains(found, want) {
			t.Errorf("want %q, found %q", want, found)
		}
	}
}

func TestOnlyANotedRecordShowsARollback(t *testing.T) {
	key, trust := testKey(1)
	s, _ := filled(t, key)
	dir, old := directory(s.name), archive(t, s).ends[headFile]
	last := record(t, s, entry(t, 9))
	check(t, os.Remove(dir.path(last.File)))
	check(t, dir.put(file{headFile, old}))
	if found := problems(t, s, trust); found != "" {
		t.Errorf("with only the key: %q", found)
	}
	if found := problems(t, s, Trust{Contains: []string{last.ID}}); !strings.Contains(found, "it was cut back") {
		t.Errorf("with the id: %q", found)
	}
}

func TestSigningMayBeginLateAndKeysMayChange(t *testing.T) {
	s, links := filled(t, nil)
	var trust Trust
	for seed := range byte(2) {
		key, own := testKey(seed)
		trust.Keys = append(trust.Keys, own.Keys...)
		record(t, must(Open(s.name, Options{Key: key})), entry(t, 10+int(seed)))
	}
	for until, unsigned := range map[string]int{"": 4, links[2].id: 1, links[3].id: 0} {
		trust.UnsignedUntil = strings.Fields(until)
		if found := problems(t, s, trust); strings.Count(found, "it is not signed") != unsigned || strings.Count(found, ": ") != unsigned {
			t.Errorf("unsigned until %q: %q", until, found)
		}
	}
}

func TestOtherToolsReadASignedRecord(t *testing.T) {
	private, public, err := generateKey()
	check(t, err)
	key := must(ParseSigningKey(string(private)))
	s, links := filled(t, key)
	loaded := must(signerverifier.LoadKey(public))
	loaded.KeyID = KeyID(key.Public().(ed25519.PublicKey))
	verifier := must(dsse.NewEnvelopeVerifier(must(signerverifier.NewED25519SignerVerifierFromSSLibKey(loaded))))
	for _, l := range links {
		var sealed dsse.Envelope
		check(t, json.Unmarshal(must(archive(t, s).read(l.file)), &sealed))
		must(verifier.Verify(t.Context(), &sealed))
		var read intoto.Statement
		check(t, protojson.Unmarshal(must(sealed.DecodeB64Payload()), &read))
		check(t, read.Validate())
		if read.GetSubject()[0].GetDigest()["gitCommit"] != example("minor-clean").PullRequest.Head.SHA {
			t.Errorf("subject: %v", read.GetSubject())
		}
	}
}

func TestKeysAsPeoplePasteThem(t *testing.T) {
	private, public, err := generateKey()
	check(t, err)
	want := must(ParseSigningKey(string(private)))
	for _, lineEnd := range []string{"\r\n", " ", `\n`, ""} {
		if got, err := ParseSigningKey("\ufeff" + strings.ReplaceAll(string(private), "\n", lineEnd)); err != nil || !got.Equal(want) {
			t.Errorf("with line ends %q: %v", lineEnd, err)
		}
	}
	if _, err := ParseSigningKey(string(public)); err == nil {
		t.Error("a public key signs")
	}
	if _, err := ReadPublicKey(string(private)); err == nil || strings.Contains(err.Error(), keyText(string(private))) {
		t.Errorf("a private key as the public one: %v", err)
	}
}

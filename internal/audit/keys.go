package audit

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/regate-dev/regate/internal/newfile"
	"github.com/regate-dev/regate/internal/text"
)

// SigningKeyVariable is the environment variable that holds the signing key.
const SigningKeyVariable = "REGATE_SIGNING_KEY"

// generateKey returns a new Ed25519 key and its public half, as PEM.
func generateKey() (private, public []byte, err error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	private, privateErr := x509.MarshalPKCS8PrivateKey(privateKey)
	public, publicErr := x509.MarshalPKIXPublicKey(publicKey)
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), errors.Join(privateErr, publicErr)
}

// ParseSigningKey reads the value of [SigningKeyVariable]. An empty one is no key.
func ParseSigningKey(value string) (ed25519.PrivateKey, error) {
	if strings.TrimSpace(value) == "" {
		return nil, nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(keyBytes(value)) // its error could quote the key
	if key, ok := parsed.(ed25519.PrivateKey); ok {
		return key, nil
	}
	return nil, fmt.Errorf("%s is not an Ed25519 private key; set it to the text of the .key file from `regate audit keygen`", SigningKeyVariable)
}

func parsePublicKey(value string) (ed25519.PublicKey, error) {
	parsed, _ := x509.ParsePKIXPublicKey(keyBytes(value)) // the error below says more
	if key, ok := parsed.(ed25519.PublicKey); ok {
		return key, nil
	}
	return nil, errors.New("not an Ed25519 public key; give the .pub file from `regate audit keygen`")
}

// KeyID is the short name by which a signature refers to its key.
func KeyID(key ed25519.PublicKey) string { return hash(key)[:16] }

func keyBytes(value string) []byte {
	data, _ := base64.StdEncoding.DecodeString(keyText(value)) // what is left fails to parse
	return data
}

// keyText returns the body of PEM, also when its line ends were lost or escaped
// on the way into a secret.
func keyText(value string) string {
	value = string(text.Decode([]byte(value)))
	if parts := strings.Split(value, "-----"); len(parts) == 5 {
		value = parts[2]
	}
	return strings.Join(strings.Fields(strings.NewReplacer(`\n`, "", `\r`, "").Replace(value)), "")
}

// ReadPublicKey reads a public key from a file, or from the argument itself.
func ReadPublicKey(fileOrKey string) (ed25519.PublicKey, error) {
	if key, err := parsePublicKey(fileOrKey); err == nil || strings.Contains(fileOrKey, "-----") {
		return key, err
	}
	data, err := os.ReadFile(fileOrKey)
	if err != nil {
		return nil, fmt.Errorf("%w; give the .pub file from `regate audit keygen`", err)
	}
	key, err := parsePublicKey(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fileOrKey, err)
	}
	return key, nil
}

// WriteKeys writes a new key to NAME.key, for its owner only, and its public
// half to NAME.pub. It overwrites neither.
func WriteKeys(name string) error {
	private, public, err := generateKey()
	if err == nil {
		err = writeNew(name+".key", private, 0o600)
	}
	if err != nil {
		return err
	}
	if err := writeNew(name+".pub", public, 0o644); err != nil {
		return errors.Join(err, os.Remove(name+".key"))
	}
	return nil
}

// writeNew writes a file that must not exist, and leaves none if it fails.
func writeNew(name string, data []byte, mode fs.FileMode) error {
	err := newfile.Write(name, data, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; choose another name, or remove it", name)
	}
	return err
}

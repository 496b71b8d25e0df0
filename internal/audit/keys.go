package audit

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// SigningKeyVariable is the environment variable that holds the signing key.
const SigningKeyVariable = "REGATE_SIGNING_KEY"

// GenerateKey returns a new Ed25519 key and its public half, as PEM.
func GenerateKey() (private, public []byte, err error) {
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

// ParsePublicKey reads a public key in PEM.
func ParsePublicKey(value string) (ed25519.PublicKey, error) {
	parsed, _ := x509.ParsePKIXPublicKey(keyBytes(value)) // the error below says more
	if key, ok := parsed.(ed25519.PublicKey); ok {
		return key, nil
	}
	return nil, errors.New("not an Ed25519 public key; give the .pub file from `regate audit keygen`")
}

// KeyID is the short name by which a signature refers to its key.
func KeyID(key ed25519.PublicKey) string { return hash(key)[:16] }

// keyBytes reads PEM also when its line ends were lost or escaped on the way
// into a secret.
func keyBytes(value string) []byte {
	value = string(text.Decode([]byte(value)))
	if parts := strings.Split(value, "-----"); len(parts) == 5 {
		value = parts[2]
	}
	value = strings.NewReplacer(`\n`, "", `\r`, "").Replace(value)
	data, _ := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(value), "")) // the rest fails to parse
	return data
}

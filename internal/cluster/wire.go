package cluster

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/v2"
	"net/http"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
)

// Path is the route, under the prefix, at which a replica takes requests from the others.
//
// A request has a signed envelope in its header, and the call's arguments as its body.
// The answer is a series of frames, each two JSON values: its kind and its content.
const Path = "/replica"

const (
	envelopeHeader  = "Browserflow-Envelope"
	signatureHeader = "Browserflow-Signature"
	// processHeader names the replica that answers.
	processHeader = "Browserflow-Process"

	// aliveEvery is how often a holder shows that it lives while a call runs.
	aliveEvery = time.Second
)

// The kinds of frame. One of the last three ends an answer.
const (
	frameAlive    = "alive"
	frameProgress = "progress"
	frameEvent    = "event"
	frameResult   = "result"
	frameFailure  = "failure"
	frameNotRun   = "not_run"
)

type progress struct {
	Done, Total int
	Message     string
}

// envelope is all of a forwarded call but its arguments. One with no capability only asks who is there.
type envelope struct {
	// Term is the one that the call is meant for, so that a replica which wakes up late does not run it.
	Term string
	// Sender and Number are those of no other call, so that a copy of this one is not run.
	Sender string
	Number uint64

	Capability string
	Workspace  string
	Caller     caps.Caller
	Surface    caps.Surface
	Door       caps.Door
	Progress   bool
	Digest     [sha256.Size]byte // of the body
}

// signer holds the key that replicas share. It comes from the token, which never travels itself.
type signer []byte

func newSigner(token string) signer {
	key, _ := hkdf.Key(sha256.New, []byte(token), nil, "browserflow replicas 1", sha256.Size) // It fails only for a longer key.
	return key
}

func (key signer) sign(purpose, text string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(purpose + "\n" + text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (key signer) proof(process string) string { return key.sign("member", process) }

func (key signer) seal(e envelope, header http.Header) error {
	text, err := json.Marshal(e)
	sealed := base64.RawURLEncoding.EncodeToString(text)
	header.Set(envelopeHeader, sealed)
	header.Set(signatureHeader, key.sign("envelope", sealed))
	return err
}

func (key signer) open(header http.Header) (e envelope, genuine bool) {
	sealed := header.Get(envelopeHeader)
	if !hmac.Equal([]byte(header.Get(signatureHeader)), []byte(key.sign("envelope", sealed))) {
		return e, false
	}
	text, err := base64.RawURLEncoding.DecodeString(sealed)
	return e, err == nil && json.Unmarshal(text, &e) == nil
}

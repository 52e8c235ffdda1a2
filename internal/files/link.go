package files

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/fault"
)

// linkLabel keeps a link's key apart from any other use of the token, and versions the signature.
const linkLabel = "browserflow signed link 1"

// link is a URL that serves this one file to whoever holds it. Its expiry moves in steps, so that a listing gives
// the same URL for a while and a browser's cache can answer.
func (w *Workspace) link(at place, info fs.FileInfo) string {
	lasts := int64(w.store.opts.LinkTTL / time.Second)
	end := time.Now().Unix() + lasts
	expiry := strconv.FormatInt(end-end%max(1, lasts/6), 10)
	return fmt.Sprintf("%s/links/%s/%s/%s?exp=%s&sig=%s",
		w.store.opts.LinkBase, w.name, at.folder, escape(at.name), expiry, w.sign(at, expiry, stampOf(info)))
}

// stampOf tells a file from a later one of the same name, which may be another owner's.
func stampOf(info fs.FileInfo) string { return strconv.FormatInt(info.ModTime().UnixMicro(), 36) }

func (w *Workspace) sign(at place, expiry, stamp string) string {
	key := mac([]byte(w.store.opts.Token), linkLabel)
	signed := fmt.Sprintf("%q", []string{w.name, string(at.folder), at.name, expiry, stamp})
	return stamp + "-" + hex.EncodeToString(mac(key, signed)[:16])
}

func mac(key []byte, message string) []byte {
	hash := hmac.New(sha256.New, key)
	hash.Write([]byte(message))
	return hash.Sum(nil)
}

// ServeLink answers the route /links/{key}/{folder}/{name}, which needs no other credential.
func (s *Store) ServeLink(w http.ResponseWriter, r *http.Request) {
	err := s.serveLink(w, r)
	if err == nil {
		return
	}
	failure := fault.From(err)
	if strings.Contains(r.Header.Get("Accept"), "text/html") { // a person is reading
		http.Error(w, failure.Message, failure.Code.Status())
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(failure.Code.Status())
	_ = json.MarshalWrite(w, failure)
}

func (s *Store) serveLink(w http.ResponseWriter, r *http.Request) error {
	in, at := s.In(r.PathValue("key")), place{Folder(r.PathValue("folder")), r.PathValue("name")}
	expiry, signature := r.URL.Query().Get("exp"), r.URL.Query().Get("sig")
	stamp, _, _ := strings.Cut(signature, "-")
	if s.opts.Token == "" || !hmac.Equal([]byte(signature), []byte(in.sign(at, expiry, stamp))) {
		return fault.New(fault.Forbidden, "This link is not valid. Check that it was copied whole, or list the files again for a new one.")
	}
	end, _ := strconv.ParseInt(expiry, 10, 64)
	left := end - time.Now().Unix()
	if left < 0 {
		return fault.New(fault.Forbidden, "This link has expired. List the files again for a new one.")
	}
	file, info, err := in.open(at)
	if err != nil {
		return err
	}
	defer file.Close()
	if stampOf(info) != stamp {
		return at.missing(fs.ErrNotExist)
	}
	w.Header().Set("Cache-Control", fmt.Sprintf("private, max-age=%d", left))
	send(w, r, file, info)
	return nil
}

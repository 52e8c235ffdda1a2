package workspace

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/browserflow/browserflow/internal/fault"
)

// FormatVersion is the version of the stored record and site data.
const FormatVersion = 1

// part is one of a workspace's stored documents. Site data is apart from the
// record because it is large and rarely read.
type part string

const (
	recordPart   part = "record"
	siteDataPart part = "site-data"
)

// shelf keeps documents as bytes. Nil stands for a document that does not exist.
type shelf interface {
	name() string
	// where tells an operator how to find a document.
	where(workspace string, part part) string
	read(ctx context.Context, workspace string, part part) ([]byte, error)
	// swap replaces a document atomically with what change makes of it, unless change fails.
	swap(ctx context.Context, workspace string, part part, change func(old []byte) ([]byte, error)) error
	// records calls visit with each workspace's record, or the error from reading it.
	records(ctx context.Context, visit func(workspace string, stored []byte, err error)) error
	ping(ctx context.Context) error
	close() error
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// pageText lets a title or a stored value hold whatever the page put there.
var pageText = jsontext.AllowInvalidUTF8(true)

func encode[T any](data T) ([]byte, error) {
	return json.Marshal(envelope[T]{FormatVersion, data}, pageText, json.Deterministic(true))
}

// decode reads a document. The parser's error could quote a cookie, so it is dropped.
func decode[T any](from shelf, workspace string, part part, stored []byte) (T, error) {
	var data T
	var outer envelope[jsontext.Value]
	problem := "is damaged"
	if json.Unmarshal(stored, &outer, pageText) == nil {
		if outer.Version > FormatVersion {
			problem = fmt.Sprintf("has format %d, from a newer browserflow (this one reads %d)", outer.Version, FormatVersion)
		} else if outer.Version == FormatVersion && outer.Data.Kind() == '{' && json.Unmarshal(outer.Data, &data, pageText) == nil {
			return data, nil
		}
	}
	return data, fault.New(fault.StorageFailed,
		"The stored %s of workspace %q %s, and was left in place: %s. Repair or remove it, or use another workspace.",
		part, workspace, problem, from.where(workspace, part))
}

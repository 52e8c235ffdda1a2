package httpapi

import (
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/gen/httpgen"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
)

// arguments gathers a call's arguments from the body, the query and the path.
func arguments(w http.ResponseWriter, r *http.Request, operation httpgen.Operation) (map[string]any, error) {
	given, err := bodyArguments(w, r, operation.Capability)
	if err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "The URL's query is not valid. Percent-encode its values.")
	}
	delete(query, "workspace")
	for name, value := range operation.PathArgs {
		query.Add(name, value)
	}
	for name, values := range query {
		for _, value := range values {
			if earlier, ok := given[name]; ok && earlier != value {
				return nil, fault.New(fault.InvalidArgument, "%.80s is given twice, with different values. Give it once.", name)
			}
			given[name] = value
		}
	}
	return given, nil
}

// bodyArguments takes JSON under any content type, since curl -d calls it a form.
func bodyArguments(w http.ResponseWriter, r *http.Request, capability *caps.Capability) (map[string]any, error) {
	if strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "multipart/") && capability.Upload {
		return formArguments(w, r, capability)
	}
	text, err := readBody(w, r, capability)
	if err != nil {
		return nil, err
	}
	return args.Parse(capability, text)
}

// limitBody refuses a body that says it is too large, and cuts off one that turns out to be.
func limitBody(w http.ResponseWriter, r *http.Request, capability *caps.Capability) error {
	limit := int64(args.Limit(capability))
	if r.ContentLength > limit {
		return args.TooLarge(capability)
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request, capability *caps.Capability) ([]byte, error) {
	if err := limitBody(w, r, capability); err != nil {
		return nil, err
	}
	text, err := args.ReadAll(r.Body, r.ContentLength)
	if err != nil {
		return nil, unreadable(capability, err)
	}
	return text, nil
}

// formArguments reads an upload: each field is an argument, and the one file is its content.
func formArguments(w http.ResponseWriter, r *http.Request, capability *caps.Capability) (map[string]any, error) {
	if err := limitBody(w, r, capability); err != nil {
		return nil, err
	}
	form, err := r.MultipartReader()
	if err != nil {
		return nil, unreadable(capability, err)
	}
	given := map[string]any{}
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the form was cut short
			return given, nil
		}
		if err != nil {
			return nil, unreadable(capability, err)
		}
		content := http.MaxBytesReader(w, part, args.MaxUploadBytes)
		switch {
		case part.FileName() == "":
			var text strings.Builder
			_, err = io.Copy(&text, content)
			given[part.FormName()] = text.String()
		case given["content"] != nil:
			return nil, fault.New(fault.InvalidArgument, "The form has more than one file. Send one, or pass stored files as files.")
		default:
			given["content"], err = asBase64(content, r.ContentLength)
			if given["filename"] == nil {
				given["filename"] = part.FileName()
			}
		}
		if err != nil {
			return nil, unreadable(capability, err)
		}
	}
}

// asBase64 encodes a file as it arrives, in one allocation if the request's length is known.
func asBase64(file io.Reader, requestLength int64) (string, error) {
	var text strings.Builder
	text.Grow(base64.StdEncoding.EncodedLen(int(max(0, requestLength))))
	encoder := base64.NewEncoder(base64.StdEncoding, &text)
	_, err := io.Copy(encoder, file)
	err = errors.Join(err, encoder.Close())
	return text.String(), err
}

func unreadable(capability *caps.Capability, cause error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](cause); tooLarge {
		return args.TooLarge(capability)
	}
	return fault.New(fault.InvalidArgument, "The request's body is cut short or malformed. Send it again.").Because(cause)
}

package httpapi

import (
	"encoding/base64"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/gen/httpgen"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
)

// arguments gathers a call's arguments from the body, the query and the path.
func arguments(w http.ResponseWriter, r *http.Request, operation httpgen.Operation) (map[string]any, error) {
	given, err := bodyArguments(w, r, operation.Capability)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, args.TooLarge(operation.Capability)
	}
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
	limit := int64(args.Limit(capability))
	if r.ContentLength > limit {
		return nil, args.TooLarge(capability)
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if form, err := r.MultipartReader(); err == nil && capability.Upload {
		return formArguments(form, capability)
	}
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	return args.Parse(capability, text)
}

// formArguments reads an upload: each field is an argument, and the one file is its content.
func formArguments(form *multipart.Reader, capability *caps.Capability) (map[string]any, error) {
	given := map[string]any{}
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the form was cut short
			return given, nil
		}
		if err != nil {
			return nil, unreadable(err)
		}
		content, err := io.ReadAll(io.LimitReader(part, args.MaxUploadBytes+1))
		switch {
		case err != nil:
			return nil, unreadable(err)
		case len(content) > args.MaxUploadBytes:
			return nil, args.TooLarge(capability)
		case part.FileName() == "":
			given[part.FormName()] = string(content)
		case given["content"] != nil:
			return nil, fault.New(fault.InvalidArgument, "The form has more than one file. Send one, or pass stored files as files.")
		default:
			given["content"] = base64.StdEncoding.EncodeToString(content)
			if given["filename"] == nil {
				given["filename"] = part.FileName()
			}
		}
	}
}

func unreadable(cause error) error {
	return fault.New(fault.InvalidArgument, "The request's body is cut short or malformed. Send it again.").Because(cause)
}

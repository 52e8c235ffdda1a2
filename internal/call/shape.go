package call

import (
	"encoding/json/jsontext"
	"fmt"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/reply"
)

// longestMessage keeps an error within the limit over MCP, even if every character is escaped.
const longestMessage = reply.DefaultMaxChars/6 - 100

// shape encodes a result, masks it, and only then cuts it, so that no cut leaves half a secret.
func shape(call *caps.Call, checked map[string]any, result any, masker Masker) (jsontext.Value, error) {
	text, err := reply.Encode(result)
	if err == nil && masker.Active() {
		text, err = reply.Mask(text, masker)
	}
	if err != nil {
		return nil, err
	}

	capability := call.Capability
	offset, _ := checked["offset"].(float64)
	maxChars, limited := checked["max_chars"].(float64)
	switch {
	case capability.Paged != nil:
		for _, field := range capability.Paged {
			text = reply.Page(text, field, int(offset), int(maxChars))
		}
	case limited || call.Surface == caps.SurfaceMCP && capability.Kind == caps.KindTool && !capability.AppsOnly:
		// A small max_chars is for the script's own result, and must not cost the report beside it.
		maxChars = max(maxChars, reply.DefaultMaxChars)
		text = reply.Fit(text, int(maxChars), cutNote(capability, int(maxChars)))
	}
	return text, nil
}

func cutNote(capability *caps.Capability, maxChars int) string {
	if capability.Args.Properties["max_chars"] != nil {
		return fmt.Sprintf("Cut to %d characters. Raise max_chars, or return less.", maxChars)
	}
	return fmt.Sprintf("Cut to %d characters. Ask for less in one call; the REST API returns it whole.", maxChars)
}

func shorten(message string) string {
	if start := reply.Prefix(message, longestMessage); len(start) < len(message) {
		return start + "… (cut; outline or extract shows more)"
	}
	return message
}

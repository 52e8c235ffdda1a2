package mcpserver

import (
	"net/url"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

func FuzzResolve(f *testing.F) {
	for _, capability := range caps.All {
		f.Add(capability.Template)
	}
	for _, uri := range []string{" workspace://files/a%2Fb/ ", "workspace://files/%zz", "workspace://network/1?id=2", "workspace://console?level=%", "flow://flows//"} {
		f.Add(uri)
	}
	f.Fuzz(func(t *testing.T, uri string) {
		capability, given, err := resolve(uri)
		if err != nil {
			if !fault.Is(err, fault.NotFound) && !fault.Is(err, fault.InvalidArgument) {
				t.Fatalf("got %v", err)
			}
			return
		}
		// Spelling the resource's template with what was read names the same thing.
		spelled := capability.URI
		for name, value := range given {
			spelled = strings.Replace(spelled, "{"+name+"}", url.PathEscape(value.(string)), 1)
		}
		if strings.Contains(spelled, "{") {
			t.Fatalf("%s lacks an argument: %v", capability.Name, given)
		}
		if again, _, err := resolve(spelled); err != nil || again.Kind != caps.KindResource || !strings.Contains(uri, "%") && again != capability {
			t.Fatalf("%q is %s, but %q gives %v, %v", uri, capability.Name, spelled, again, err)
		}
	})
}

package e2e

import (
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/gen/parity"
	"github.com/browserflow/browserflow/internal/apptest"
)

func paritySurface(t *testing.T, client *apptest.Client) parity.Surface {
	t.Cleanup(func() { client.Must("end_browser", nil) })
	return func(capability *caps.Capability, given args) parity.Answer {
		result, err := client.Try(capability.Name, given)
		if err != nil {
			t.Errorf("%s: %v", capability.Name, err)
		}
		return parity.Answer{Fields: result.Fields, Prose: result.Prose, Image: result.Image, Failed: err != nil || result.Code != ""}
	}
}

func TestParity(t *testing.T) {
	server := apptest.Serve(t)
	both := parity.Server{
		ShopURL: shop(t),
		REST:    func(t *testing.T) parity.Surface { return paritySurface(t, server.REST(t, apptest.Workspace())) },
		MCP:     func(t *testing.T) parity.Surface { return paritySurface(t, &server.MCP(t, apptest.Workspace()).Client) },
	}
	t.Run("examples", func(t *testing.T) { parity.Examples(t, both) })
	t.Run("errors", func(t *testing.T) { parity.Errors(t, both) })
}

func TestInventory(t *testing.T) {
	host, _ := apptest.Stdio(t, apptest.MCPOptions{HostsApps: true})
	parity.Inventory(t, host.Session)
}

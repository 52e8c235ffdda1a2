package auth

import (
	"context"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// BindSecret is the name in Access.Tools of the right to type a secret.
const BindSecret = "bind_secret"

// Authorize refuses a call that its caller may not make with these arguments. A call that would store something in
// a workspace that does not exist makes it the caller's. Every call passes here, a flow's steps included.
// args is nil for a call that will not run, since its arguments are refused.
func (g *Guard) Authorize(ctx context.Context, call *caps.Call, args map[string]any) error {
	if err := g.checkRoles(call.Caller, call.Door, call.Capability, args); err != nil {
		return err
	}
	// Without an issuer there is only the admin, and nobody to keep a workspace from.
	if call.Capability.Access != caps.AccessWorkspace || g.issuer == nil && call.Caller.Admin {
		return nil
	}
	return g.checkOwnership(ctx, call, args)
}

// Allows reports whether the caller's roles let them use a capability at all, for lists.
func (g *Guard) Allows(caller caps.Caller, door caps.Door, capability *caps.Capability) bool {
	return g.checkRoles(caller, door, capability, nil) == nil
}

// Enter refuses a caller whose roles do not open the door.
func (g *Guard) Enter(caller caps.Caller, door caps.Door) error {
	switch {
	case caller.Kind == "":
		return fault.New(fault.Unauthorized, "This call needs a credential. %s", g.howToSignIn())
	case !grants(g.opts.Access.Surfaces, string(door), caller):
		return fault.New(fault.Forbidden, "Your roles do not allow the %s surface (access.surfaces). Ask the server's operator.", door)
	}
	return nil
}

func (g *Guard) checkRoles(caller caps.Caller, door caps.Door, capability *caps.Capability, args map[string]any) error {
	if err := g.Enter(caller, door); err != nil {
		return err
	}
	if !caller.Admin && capability.Access != caps.AccessWorkspace && capability.Access != caps.AccessCaller {
		return fault.New(fault.Forbidden, "Only the admin may use %s.", capability.Name)
	}
	for _, right := range rightsFor(capability, args) {
		if !grants(g.opts.Access.Tools, right, caller) {
			return fault.New(fault.Forbidden, "This call needs the right %s, which your roles do not give (access.tools). Ask the server's operator.", right)
		}
	}
	return nil
}

func grants(rules map[string][]string, name string, caller caps.Caller) bool {
	roles, restricted := rules[name]
	return !restricted || caller.Admin || holdsOne(caller, roles)
}

// rightsFor lists the names in Access.Tools that govern a call. A rule about visits, scripts or saving a flow
// covers every tool that takes one.
func rightsFor(capability *caps.Capability, args map[string]any) []string {
	rights := []string{capability.Name}
	if (capability.Opens || capability == caps.OpenSession) && given(args["url"]) {
		rights = append(rights, caps.Navigate.Name)
	}
	if given(args["script"]) {
		rights = append(rights, caps.ExecuteScript.Name)
	}
	if capability == caps.SaveFlowSource {
		rights = append(rights, caps.SaveFlow.Name)
	}
	if namesSecret(args) {
		rights = append(rights, BindSecret)
	}
	return rights
}

// namesSecret looks where write and fill_form take one.
func namesSecret(args map[string]any) bool {
	fields, _ := args["fields"].([]any)
	for _, field := range fields {
		if field, _ := field.(map[string]any); field["secret"] != nil {
			return true
		}
	}
	return args["secret"] != nil
}

// given is false for the empty text that some clients send for an unset option.
func given(text any) bool { return text != nil && text != "" }

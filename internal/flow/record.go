package flow

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// A workspace's recording holds no more than one flow could. When all of them together pass maxRecordedBytes, the
// workspace that has been quiet the longest loses its own.
const (
	maxCallBytes     = maxBytes / 4
	maxRecordedBytes = 32 << 20
	callOverhead     = 128
)

// recordedCall is a page call as a step would repeat it.
type recordedCall struct {
	capability *caps.Capability
	args       jsontext.Value
	// passwords has, by path, a fingerprint of what was typed, which tells only whether two are the same.
	passwords map[string]uint64
	// obstacle says why no step can repeat the call.
	obstacle string
}

func (c recordedCall) size() int { return len(c.args) + callOverhead*(1+len(c.passwords)) }

type recording struct {
	calls []recordedCall
	bytes int
	turn  uint64 // when it last grew
}

// recorder remembers each workspace's last page calls, in memory only.
type recorder struct {
	mu         sync.Mutex
	recordings map[string]*recording
	bytes      int
	turn       uint64
}

var fingerprintSeed = maphash.MakeSeed()

func fingerprint(text string) uint64 { return maphash.String(fingerprintSeed, text) }

// Observe records a successful page call, with its checked arguments, for save_flow's last_calls. Each step of a run
// counts as one call. No step can open a session, so the visit that open_session made is kept as a navigate.
func (s *Service) Observe(call *caps.Call, args map[string]any) {
	isAside := call.Step && call.Surface != caps.SurfaceFlow
	switch url := as[string](args["url"]); {
	case call.Capability == caps.OpenSession && url != "":
		s.recorder.add(call.Workspace, record(call.Inner(caps.Navigate), map[string]any{"url": url}))
	case call.Capability.OnPage && call.Capability.Step && !isAside:
		s.recorder.add(call.Workspace, record(call, args))
	}
}

// Forget drops the recorded calls of a deleted workspace.
func (s *Service) Forget(workspace string) {
	s.recorder.mu.Lock()
	defer s.recorder.mu.Unlock()
	s.recorder.drop(workspace)
}

func record(call *caps.Call, given map[string]any) recordedCall {
	recorded := recordedCall{capability: call.Capability}
	size := 0
	args := mapText(given, "", func(_, text string) any { size += len(text); return text }).(map[string]any)
	if size > maxCallBytes {
		recorded.obstacle = fmt.Sprintf("its arguments were over %d KiB", maxCallBytes>>10)
		return recorded
	}
	maps.DeleteFunc(args, func(name string, value any) bool {
		property := call.Capability.Args.Properties[name]
		return property != nil && property.Default != nil && property.Default == value
	})
	for _, target := range call.Targets {
		holder, prefix, name := holderOf(args, target.Path)
		if target.Lasting != nil && holder != nil {
			var selector map[string]any
			_ = json.Unmarshal(jsonOf(target.Lasting), &selector) // jsonOf wrote it
			holder[name] = selector
		}
		if key := typedKey(call.Capability, holder); target.Password && name == "selector" && key != "" {
			if recorded.passwords == nil {
				recorded.passwords = map[string]uint64{}
			}
			recorded.passwords[prefix+key], holder[key] = fingerprint(asText(holder[key])), ""
		}
	}
	if len(refPaths(args)) > 0 {
		recorded.obstacle = "no lasting selector finds the element of its ref"
	}
	recorded.args = jsonOf(args)
	return recorded
}

// holderOf follows a path such as fields.2.selector to the mapping that holds its last name.
func holderOf(args map[string]any, path string) (holder map[string]any, prefix, name string) {
	split := strings.LastIndex(path, ".") + 1
	var value any = args
	for name := range strings.FieldsFuncSeq(path[:split], func(r rune) bool { return r == '.' }) {
		value = member(value, name)
	}
	return as[map[string]any](value), path[:split], path[split:]
}

// member is a mapping's value or a list's item, or nil.
func member(container any, name string) any {
	list := as[[]any](container)
	if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(list) {
		return list[index]
	}
	return as[map[string]any](container)[name]
}

// typedKey names the argument whose text went into the element, if any did.
func typedKey(capability *caps.Capability, holder map[string]any) string {
	switch key := strings.TrimPrefix(strings.ToLower(as[string](holder["key"])), "shift+"); {
	case capability == caps.PressKey && utf8.RuneCountInString(key) == 1:
		return "key"
	case (capability == caps.Write || capability == caps.FillForm) && as[string](holder["text"]) != "":
		return "text"
	default:
		return ""
	}
}

func (r *recorder) add(workspace string, call recordedCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	own := r.recordings[workspace]
	if own == nil {
		own = &recording{}
		r.recordings[workspace] = own
	}
	r.turn++
	r.bytes -= own.bytes
	own.calls, own.bytes, own.turn = append(own.calls, call), own.bytes+call.size(), r.turn
	for len(own.calls) > maxSteps || own.bytes > maxBytes {
		own.bytes -= own.calls[0].size()
		own.calls[0], own.calls = recordedCall{}, own.calls[1:]
	}
	if r.bytes += own.bytes; r.bytes > maxRecordedBytes {
		r.dropQuietest()
	}
}

// dropQuietest frees a quarter of the room at once, so that sorting the workspaces stays rare.
func (r *recorder) dropQuietest() {
	byTurn := func(a, b string) int { return cmp.Compare(r.recordings[a].turn, r.recordings[b].turn) }
	for _, workspace := range slices.SortedFunc(maps.Keys(r.recordings), byTurn) {
		if r.bytes <= maxRecordedBytes/4*3 {
			return
		}
		r.drop(workspace)
	}
}

func (r *recorder) drop(workspace string) {
	if own := r.recordings[workspace]; own != nil {
		r.bytes -= own.bytes
		delete(r.recordings, workspace)
	}
}

func (r *recorder) last(workspace string, count int) ([]recordedCall, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var calls []recordedCall
	if own := r.recordings[workspace]; own != nil {
		calls = own.calls
	}
	if count > len(calls) {
		return nil, fault.New(fault.InvalidArgument,
			"last_calls is %d, and this server remembers %d successful page calls of the workspace. Ask for no more than that.", count, len(calls))
	}
	return slices.Clone(calls[len(calls)-count:]), nil
}

package main

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// usualRows makes a page of 1,000 elements.
const usualRows = 200

// use is one call of a capability.
type use struct {
	capability *caps.Capability
	args       object
}

// surface makes a call, or reports that it cannot carry that capability.
type surface struct {
	name    string
	carries func(*caps.Capability) bool
	call    func(context.Context, use) (string, error)
}

func css(selector string) object { return object{"css": selector} }

// tour uses each tool and resource, in an order in which each can succeed. scale multiplies its inputs.
func tour(page string, scale int) []use {
	text := strings.Repeat("some words ", 3*scale)
	click := func(id string) use { return use{caps.Interact, object{"action": "click", "selector": css(id)}} }
	uses := []use{
		{caps.Navigate, object{"url": page}},
		click("#count"),
		{caps.Write, object{"selector": object{"role": "textbox", "name": "Note"}, "text": text}},
		{caps.FillForm, object{"fields": []object{{"selector": css("#note"), "text": text + "!"}}, "click": css("#count")}},
		{caps.PressKey, object{"key": "End", "selector": css("#note")}},
		{caps.Drag, object{"selector": css("#card"), "to": css("#tray")}},
		{caps.UploadFile, object{"selector": css("#file"), "filename": "a.txt", "text": strings.Repeat(text, 1000)}},
		click("#ask"), {caps.Dialog, nil},
		{caps.Tab, object{"action": "list"}},
		{caps.Resize, object{"width": 1280, "height": 720}},
		{caps.Outline, nil}, {caps.Extract, object{"format": "markdown"}},
		{caps.ExecuteScript, object{"script": "return args[0].length", "args": []string{text}}},
		{caps.Assert, object{"selector": object{"text": "End of the list"}}},
		{caps.Screenshot, nil}, {caps.Print, nil},
		click("#check"), {caps.NetworkBody, nil}, {caps.ExportHAR, nil}, {caps.SaveSiteData, nil},
		{caps.SaveFlow, object{"name": "tour", "last_calls": 3}}, {caps.ReadFlow, object{"name": "tour"}}, {caps.DeleteFlow, object{"name": "tour"}},
	}
	for _, capability := range caps.All {
		if capability.Kind == caps.KindResource && len(capability.Args.Required) == 0 {
			uses = append(uses, use{capability, nil})
		}
	}
	return uses
}

// surfaces times the tour through each way of calling, on a usual page and one ten times its size.
func (s setup) surfaces(site *site, results *table, rounds int, grid string) {
	running, stdio := s.serve("--local-spare=false"), connect(&meter{}, s.ours("mcp"))
	defer running.stop()
	defer stdio.stop()
	all := []surface{overMCP("MCP over stdio", stdio.session), overMCP("MCP over HTTP", running.mcp("mcp")), running.overREST("REST"), running.asFlow()}
	if grid != "" {
		onGrid := s.serve("--grid-url", grid)
		defer onGrid.stop()
		all = append(all, onGrid.overREST("REST on a Grid"))
	}
	for _, through := range all {
		must(through.call(context.Background(), use{caps.OpenSession, object{"browser": s.browser, "capture": true}}))
		for _, scale := range []int{1, 10} {
			for range rounds {
				through.run(tour(site.table(usualRows*scale), scale), scale, results)
			}
		}
		must(through.call(context.Background(), use{caps.EndBrowser, nil}))
	}
}

func (through surface) run(uses []use, scale int, results *table) {
	timed := map[*caps.Capability]bool{}
	for _, step := range uses {
		if !through.carries(step.capability) {
			continue
		}
		row, m := fmt.Sprintf("%s ×%d, ms", step.capability.Name, scale), meter{}
		m.time(func(ctx context.Context) (string, error) { return through.call(ctx, step) })
		if m.err != nil {
			results.fail(row, through.name, m.err)
			results.failed = true
		} else if !timed[step.capability] {
			results.add(row, through.name, m.milliseconds())
		}
		timed[step.capability] = true
	}
}

// expand fills a path or a URI, and returns the arguments that are left.
func (u use) expand(template string) (string, object) {
	rest := maps.Clone(u.args)
	for name, value := range u.args {
		if strings.Contains(template, "{"+name+"}") {
			template = strings.Replace(template, "{"+name+"}", url.PathEscape(fmt.Sprint(value)), 1)
			delete(rest, name)
		}
	}
	return template, rest
}

func overMCP(name string, session *mcp.ClientSession) surface {
	return surface{name, func(*caps.Capability) bool { return true }, func(ctx context.Context, step use) (string, error) {
		if step.capability.Kind == caps.KindTool {
			return callTool(ctx, session, step.capability.Name, step.args)
		}
		uri, _ := step.expand(step.capability.URI)
		_, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
		return "", err
	}}
}

// overREST leaves out network_body, whose route needs an id.
func (s *server) overREST(name string) surface {
	workspace := strings.ReplaceAll(name, " ", "-")
	return surface{name, func(capability *caps.Capability) bool { return capability != caps.NetworkBody }, func(ctx context.Context, step use) (string, error) {
		route := step.capability.Routes[0]
		path, body := step.expand(route.Path)
		return s.request(ctx, workspace, route.Method, path, body)
	}}
}

// asFlow makes each call as a batch of one step, over REST.
func (s *server) asFlow() surface {
	rest := s.overREST("A flow of one step")
	return surface{rest.name, func(capability *caps.Capability) bool { return capability.Step }, func(ctx context.Context, step use) (string, error) {
		if !step.capability.Step {
			return rest.call(ctx, step)
		}
		report, err := rest.call(ctx, use{caps.RunFlow, object{"steps": []object{{"tool": step.capability.Name, "args": step.args}}}})
		if err == nil && !strings.Contains(report, `"status":"ok"`) {
			err = fmt.Errorf("%.600s", report)
		}
		return report, err
	}}
}

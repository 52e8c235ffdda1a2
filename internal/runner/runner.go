// Package runner is `browserflow run`: it runs flow files with no server, and reports on them for people and for CI.
package runner

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/flow"
)

// The exit codes.
const (
	Passed   = 0
	Failed   = 1
	BadInput = 2
)

// Options is one use of the command.
type Options struct {
	Invoker caps.Invoker
	// Call names the workspace and the caller. Nothing else may use that workspace's browser meanwhile.
	Call caps.Call

	Files  []string
	Params []string // each name=value
	JUnit  string   // a file to write, or none
	JSON   bool     // one report a line on Stdout, in the place of the summary

	// Stderr gets the refusals and, when it is a terminal, the progress.
	Stdout, Stderr io.Writer
}

// job is one file, and what came of it.
type job struct {
	file   string
	flow   *flow.Flow
	params map[string]any

	report  *api.RunReport
	err     error  // why there is no report
	picture string // the path of the report's screenshot
	took    time.Duration
}

func (j *job) passed() bool { return j.err == nil && j.report.Status == api.RunStatusOk }

// Run checks every file, then runs each in a browser of its own, and gives the exit code.
func Run(ctx context.Context, options Options) int {
	jobs, err := load(options.Files, options.Params)
	if err == nil && options.JUnit != "" {
		err = prepareJUnit(options.JUnit, options.Files)
	}
	if err != nil {
		fmt.Fprintln(options.Stderr, printable(err.Error()))
		return BadInput
	}
	code := Passed
	for _, job := range jobs {
		options.run(ctx, job)
		if !job.passed() {
			code = Failed
		}
		if options.JSON {
			err = errors.Join(err, printJSON(options.Stdout, job))
		} else {
			printSummary(options.Stdout, job)
		}
	}
	if options.JUnit != "" {
		err = errors.Join(err, writeJUnit(options.JUnit, jobs))
	}
	if err != nil {
		fmt.Fprintln(options.Stderr, "The report cannot be written:", err)
		return Failed
	}
	return code
}

// load gives each flow the parameters that it declares. Its error lists the problems of every file.
func load(files, assignments []string) ([]*job, error) {
	params, err := parseParams(assignments)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("name at least one flow file")
	}
	var jobs []*job
	var problems []error
	for _, file := range files {
		loaded, err := loadFile(file)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		own := maps.Clone(params)
		maps.DeleteFunc(own, func(name string, _ any) bool { return !loaded.Takes(name) })
		if _, err := loaded.Bind(own); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", file, err))
		}
		jobs = append(jobs, &job{file: file, flow: loaded, params: own})
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if len(jobs) == len(files) && !slices.ContainsFunc(jobs, func(j *job) bool { return j.flow.Takes(name) }) {
			problems = append(problems, fmt.Errorf("--param %s: no flow has this parameter", name))
		}
	}
	return jobs, errors.Join(problems...)
}

func parseParams(assignments []string) (map[string]any, error) {
	params := map[string]any{}
	for _, assignment := range assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return nil, errors.New("--param takes name=value")
		}
		if params[name] != nil {
			return nil, fmt.Errorf("--param %s is given twice", name)
		}
		params[name] = value
	}
	return params, nil
}

func loadFile(file string) (*flow.Flow, error) {
	opened, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	text, err := flow.ReadText(opened)
	if err != nil {
		return nil, err
	}
	loaded, invalid := flow.Parse(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), text)
	if invalid == nil {
		return loaded, nil
	}
	// Editors and CI link file:line to its place.
	var problems []error
	for _, problem := range invalid.Problems {
		problems = append(problems, fmt.Errorf("%s:%d: %s", file, max(problem.Line, 1), problem.Message))
	}
	return nil, errors.Join(problems...)
}

func (o Options) run(ctx context.Context, job *job) {
	if ctx.Err() != nil {
		job.err = fault.New(fault.Cancelled, "The run was stopped before this flow.")
		return
	}
	progress := newProgress(o.Stderr, job.file)
	defer progress.clear()
	call := o.Call.Inner(caps.RunFlow)
	call.Progress = progress.show

	started := time.Now()
	job.report, job.err = job.flow.Run(ctx, flow.Run{Invoker: o.Invoker, Call: call}, job.params)
	job.took = time.Since(started)
	if job.err == nil && job.report.Screenshot != "" {
		job.picture = o.pathOf(ctx, job.report.Screenshot)
	}
	// The next flow must not start where this one stopped.
	if _, err := o.Invoker.Invoke(context.WithoutCancel(ctx), o.Call.Inner(caps.EndBrowser), nil); err != nil {
		fmt.Fprintln(o.Stderr, "The browser did not end:", err)
	}
}

// pathOf finds a screenshot on this computer, or else gives its URI back.
func (o Options) pathOf(ctx context.Context, uri string) string {
	var list api.FileList
	result, err := o.Invoker.Invoke(ctx, o.Call.Inner(caps.ListScreenshots), nil)
	if err == nil && json.Unmarshal(result, &list) == nil {
		for _, file := range list.Files {
			if file.URI == uri && file.Path != "" {
				return file.Path
			}
		}
	}
	return uri
}

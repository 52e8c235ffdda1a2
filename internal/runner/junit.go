package runner

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/fault"
)

// A flow is one test case, since its steps neither run nor fail independently.
type (
	junitReport struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suite junitSuite `xml:"testsuite"`
	}
	junitTotals struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
		Time     string `xml:"time,attr"`
	}
	junitSuite struct {
		junitTotals
		Cases []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name      string        `xml:"name,attr"`
		Classname string        `xml:"classname,attr"`
		File      string        `xml:"file,attr"`
		Time      string        `xml:"time,attr"`
		Failure   *junitProblem `xml:"failure"`
		Error     *junitProblem `xml:"error"`
		Output    string        `xml:"system-out,omitempty"`
	}
	junitProblem struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
)

// prepareJUnit finds out before any flow acts whether the report can be written, and empties an earlier run's.
func prepareJUnit(path string, flowFiles []string) error {
	// `--junit *.yaml`, with the report's name forgotten, must not cost a flow.
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" || slices.Contains(flowFiles, path) {
		return fmt.Errorf("--junit would overwrite the flow %s. Name an XML file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o666)
}

func writeJUnit(path string, jobs []*job) error {
	suite := junitSuite{Name: "browserflow", Tests: len(jobs)}
	var took time.Duration
	for _, job := range jobs {
		next := junitCase{Name: job.flow.Name, Classname: job.file, File: job.file, Time: seconds(job.took)}
		switch {
		case job.err != nil:
			suite.Errors++
			next.Error = &junitProblem{job.details(), string(fault.From(job.err).Code), job.details()}
		case job.passed():
			next.Output = job.details()
		default:
			suite.Failures++
			failed := job.report.Steps[len(job.report.Steps)-1]
			next.Failure = &junitProblem{labelOf(failed) + ": " + failed.Error, string(failed.Code), job.details()}
		}
		if job.picture != "" {
			next.Output = "[[ATTACHMENT|" + job.picture + "]]" // how Jenkins and GitLab find a picture
		}
		suite.Cases, took = append(suite.Cases, next), took+job.took
	}
	suite.Time = seconds(took)
	text, err := xml.MarshalIndent(junitReport{junitTotals: suite.junitTotals, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(text)+"\n"), 0o666)
}

func seconds(took time.Duration) string { return fmt.Sprintf("%.3f", took.Seconds()) }

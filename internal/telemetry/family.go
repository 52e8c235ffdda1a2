package telemetry

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/VictoriaMetrics/metrics"
)

// family is the series of one metric. It writes its own HELP and TYPE, for which the library has no text.
type family struct {
	name, kind, help string
	buckets          []float64
	series           *metrics.Set
}

// seriesName takes each label's name and then its value.
func (f *family) seriesName(labels []string) string {
	if len(labels) == 0 {
		return f.name
	}
	pairs := make([]string, 0, len(labels)/2)
	for pair := range slices.Chunk(labels, 2) {
		pairs = append(pairs, pair[0]+"="+strconv.Quote(pair[1]))
	}
	return f.name + "{" + strings.Join(pairs, ",") + "}"
}

func (f *family) counter(labels ...string) *metrics.Counter {
	return f.series.GetOrCreateCounter(f.seriesName(labels))
}

func (f *family) gauge(labels ...string) *metrics.Gauge {
	return f.series.GetOrCreateGauge(f.seriesName(labels), nil)
}

func (f *family) histogram(labels ...string) *metrics.PrometheusHistogram {
	return f.series.GetOrCreatePrometheusHistogramExt(f.seriesName(labels), f.buckets)
}

func (f *family) write(w io.Writer) {
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
	f.series.WritePrometheus(w)
}

package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// grpcMethod is the path of the one gRPC call, which is an HTTP/2 request with a framed body and a status in its trailer.
const grpcMethod = "/opentelemetry.proto.collector.trace.v1.TraceService/Export"

// httpBody returns the encoding of OTLP/HTTP, and declares it in header.
func httpBody(header http.Header, contentType string, encode func(message) []byte, compress bool) func(message) []byte {
	header.Set("Content-Type", contentType)
	if !compress {
		return encode
	}
	header.Set("Content-Encoding", "gzip")
	return func(batch message) []byte { return gzipped(encode(batch)) }
}

// grpcBody returns the encoding of OTLP/gRPC, and declares it in header.
func grpcBody(header http.Header, compress bool) func(message) []byte {
	header.Set("Content-Type", "application/grpc")
	header.Set("Te", "trailers")
	if compress {
		header.Set("Grpc-Encoding", "gzip")
	}
	return func(batch message) []byte {
		flags, payload := []byte{0}, batch.protobuf()
		if compress {
			flags, payload = []byte{1}, gzipped(payload)
		}
		return append(binary.BigEndian.AppendUint32(flags, uint32(len(payload))), payload...)
	}
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content) // A buffer takes everything.
	_ = writer.Close()
	return packed.Bytes()
}

// httpVerdict says why a batch was refused, and whether OTLP allows sending it again.
func httpVerdict(response *http.Response) (again bool, _ error) {
	if response.StatusCode < http.StatusMultipleChoices {
		return false, nil
	}
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	return slices.Contains(busy, response.StatusCode), fmt.Errorf("the collector answered %s", response.Status)
}

// grpcVerdict is httpVerdict for a gRPC answer whose body has been read. One with no body has its status in the header.
func grpcVerdict(response *http.Response) (again bool, asked time.Duration, _ error) {
	const ok, cancelled, deadlineExceeded, exhausted, aborted, outOfRange, unavailable, dataLoss = "0", "1", "4", "8", "10", "11", "14", "15"
	said := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	status := cmp.Or(said("Grpc-Status"), "none")
	if status == ok {
		return false, 0, nil
	}
	asked, throttled := retryDelay(said("Grpc-Status-Details-Bin"))
	passing := []string{cancelled, deadlineExceeded, aborted, outOfRange, unavailable, dataLoss}
	again = slices.Contains(passing, status) || status == exhausted && throttled
	return again, asked, fmt.Errorf("the collector answered with gRPC status %s", status)
}

// Command deploy checks a Dockerfile or Kubernetes manifests on standard input, with the code of
// Docker and Kubernetes themselves. It has a module of its own, which keeps that code out of browserflow's.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/linter"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func main() {
	checks := map[string]func(io.Reader) error{"dockerfile": checkDockerfile, "kubernetes": checkManifests}
	if len(os.Args) != 2 || checks[os.Args[1]] == nil {
		log.Fatal("usage: deploy dockerfile|kubernetes <FILE")
	}
	if err := checks[os.Args[1]](os.Stdin); err != nil {
		log.Fatal(err)
	}
}

// checkDockerfile runs BuildKit's parser, and those of its lint rules that need no image.
func checkDockerfile(file io.Reader) error {
	parsed, err := parser.Parse(file)
	if err != nil {
		return err
	}
	var problems []error
	for _, warning := range parsed.Warnings {
		problems = append(problems, errors.New(warning.Short))
	}
	_, _, err = instructions.Parse(parsed.AST, linter.New(&linter.Config{Warn: func(rule, _, _, message string, _ []parser.Range) {
		problems = append(problems, fmt.Errorf("%s: %s", rule, message))
	}}))
	return errors.Join(append(problems, err)...)
}

// checkManifests decodes each object as strictly as the API server does.
func checkManifests(file io.Reader) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(apps.AddToScheme(scheme), core.AddToScheme(scheme), policy.AddToScheme(scheme)); err != nil {
		return err
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	for documents := yaml.NewYAMLReader(bufio.NewReader(file)); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			_, _, err = decoder.Decode(document, nil, nil)
		}
		if err != nil {
			return err
		}
	}
}

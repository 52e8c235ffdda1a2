package main

const referenceDir = "wiki/reference"

func renderWiki(*model) (output, error) { return nil, nil }

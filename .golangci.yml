version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, modernize, nolintlint, unconvert, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]

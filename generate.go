package main

// The Go adapters and the wiki's reference, then the TypeScript types, then the page-side bundles.
//go:generate go run ./tools/capgen
//go:generate node tools/npm-install.ts . tools/tstypes
//go:generate npm --prefix tools/tstypes run --silent generate
//go:generate node internal/page/script/build.ts
//go:generate node internal/capture/script/build.ts
//go:generate node internal/sitedata/script/build.ts

#!/usr/bin/env bash
# Builds the release archives and their checksums in dist/. Arguments such as linux/amd64 narrow the platforms.
set -euo pipefail
cd "$(dirname "$0")/.."

platforms=("$@")
[ $# -gt 0 ] || platforms=({linux,darwin,windows}/{amd64,arm64})
version=$(sed -n 's/^  version: //p' spec/openapi.yaml)

rm -rf dist
mkdir dist
for platform in "${platforms[@]}"; do
  os=${platform%/*} arch=${platform#*/}
  name=browserflow_${version}_${os}_$arch
  echo "Building $name" >&2
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags='-s -w' -o "dist/$name/" .
  cp LICENSE CHANGELOG.md "dist/$name"
  GOOS=$os GOARCH=$arch tools/notices.sh >"dist/$name/THIRD_PARTY_NOTICES.txt"
  if [ "$os" = windows ]; then
    (cd dist && zip -qrX "$name.zip" "$name")
  else
    tar -czf "dist/$name.tar.gz" --owner=0 --group=0 --numeric-owner -C dist "$name"
  fi
  rm -r "dist/$name"
done

cd dist
shasum -a 256 browserflow_* >checksums.txt
cat checksums.txt

#!/usr/bin/env bash
# Prints the licences and notices of all that the program bundles, as it is built for $GOOS and $GOARCH.
set -euo pipefail
cd "$(dirname "$0")/.."
shopt -s nullglob nocaseglob

# section TITLE ROOT [FOLDER…] prints the legal files of a module's root, and of its folders that are compiled in.
section() {
  local title=$1 root=$2 folder file found=
  shift
  for folder in "$@"; do
    for file in "$folder"/{licen[cs]e,copying,notice,patents}*; do
      [[ -f $file && $file != *.go ]] || continue
      printf '\n======== %s: %s ========\n\n' "$title" "${file#"$root"/}"
      cat "$file"
      found=yes
    done
  done
  [ "$found" ] || { echo "$title has no licence file in $root" >&2 && exit 1; }
}

echo "browserflow includes the following work of others, under these terms."
section "Go $(go env GOVERSION)" "$(go env GOROOT)"

packages=$(CGO_ENABLED=0 go list -deps -f $'{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}' .)
while IFS=$'\t' read -r module root; do
  folders=()
  while read -r folder; do
    folders+=("$folder")
  done < <(awk -F '\t' -v root="$root" '$2 == root { for (dir = $3; dir != root; sub("/[^/]*$", "", dir)) print dir }' <<<"$packages" | sort -u)
  section "$module" "$root" ${folders[@]+"${folders[@]}"}
done < <(cut -f 1,2 <<<"$packages" | sort -u)

for file in ui/dist/licenses/*; do
  printf '\n======== The web UI: %s ========\n\n' "${file##*/}"
  cat "$file"
done

#!/usr/bin/env bash
# Builds ctx-lsp and packs it with its manual and licences into DIR (default: dist).
# For another platform, set GOOS, GOARCH and CC:
#   GOOS=windows CC=x86_64-w64-mingw32-gcc scripts/release.sh v0.1.0
set -euo pipefail

if [[ $# -lt 1 || $# -gt 2 || ! $1 =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
	echo "usage: $0 vMAJOR.MINOR.PATCH [DIR]" >&2
	exit 2
fi
version=$1
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${2:-$root/dist}"
out=$(cd "${2:-$root/dist}" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$root"

os=$(go env GOOS)
name=ctx-lsp-$version-$os-$(go env GOARCH)
link="-s -w -X github.com/ctx-lsp/ctx-lsp/internal/cli.version=$version"
mkdir "$stage/$name"
CGO_ENABLED=1 go build -trimpath -ldflags "$link" -o "$stage/$name/" ./cmd/ctx-lsp
cp -R README*.md CHANGELOG.md LICENSE THIRD_PARTY_NOTICES.txt docs "$stage/$name/"
mkdir "$stage/$name/editors"
cp -R editors/neovim "$stage/$name/editors/"
rm -r "$stage/$name/editors/neovim/test"

cd "$stage"
if [[ $os == windows ]]; then
	archive=$name.zip
	zip -qr "$archive" "$name"
else
	archive=$name.tar.gz
	tar -czf "$archive" "$name"
fi
mv "$archive" "$out/"
echo "$out/$archive"

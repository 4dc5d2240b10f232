# Sourced by the scripts beside it. It moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
command -v go >/dev/null || PATH=$PATH:/usr/local/go/bin

root=$PWD
module=$(go list -m)

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# tool PACKAGE VERSION prints the path of that build of a command, and installs it
# into .ci/bin unless the machine has it.
tool() {
	local name=${1##*/} path
	for path in "$root/.ci/bin/$name" "$(command -v "$name" || true)" "$(go env GOPATH)/bin/$name"; do
		if go version -m "$path" 2>/dev/null | awk -v want="$2" '$1 == "mod" && $3 == want { found = 1 } END { exit !found }'; then
			echo "$path"
			return
		fi
	done
	GOBIN=$root/.ci/bin go install "$1@$2" >&2 || fail "cannot install $1@$2"
	echo "$root/.ci/bin/$name"
}

# libraries prints the folder of each package that users can import.
libraries() {
	go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... |
		sed "s|^$module/||" | grep -vE '^examples/|(^|/)internal(/|$)'
}

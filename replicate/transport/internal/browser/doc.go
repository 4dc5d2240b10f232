// Package browser calls JavaScript from js/wasm, with errors in place of exceptions.
package browser

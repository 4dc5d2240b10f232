// Package doccheck keeps the README and the pages under docs true to the code. It
// holds only tests.
//
// A Go block in a page must follow a line such as
//
//	<!-- from: replicate/example_test.go -->
//
// and its lines must be consecutive lines of that file, which must be one that the
// go command compiles. Indentation is ignored. Every relative link must lead to a
// file in the repository, and every anchor to a heading.
package doccheck

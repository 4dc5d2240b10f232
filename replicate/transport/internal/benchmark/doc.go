// Package benchmark measures what a client costs a server, on each carrier and on bare
// UDP. It holds only tests. The clients run in a second process, so that the CPU and the
// memory that it reports are the server's alone.
package benchmark

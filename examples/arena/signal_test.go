//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPagesSayWhenTheCommandIsSuspendedOrStopped(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	command := exec.CommandContext(t.Context(), os.Args[0], "-addr", "127.0.0.1:0", "-bots", "2", "-gentle", "-seed", "7")
	command.Env = append(os.Environ(), runCommand+"=1")
	output, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // it is killed if the test fails
	url := readURL(t, output)
	pages := []*page{openPage(t, browser, url), openPage(t, browser, url+"/?websocket")}
	const healthy = `!arena.scene.trouble && arena.scene.standings?.length == 4 && lost.textContent.endsWith("%%")`
	for _, p := range pages {
		p.await(healthy)
	}

	t.Log("within 3 s each page has a notice, and no figures that look healthy")
	require.NoError(t, command.Process.Signal(syscall.SIGSTOP))
	time.Sleep(3 * time.Second)
	for _, p := range pages {
		evaluate[float64](p, `new Promise(requestAnimationFrame)`)
		assert.Contains(t, evaluate[string](p, `banner.textContent`), "not answering")
		assert.Equal(t, "–", evaluate[string](p, `lost.textContent`))
	}

	t.Log("once they have given up their connections, they get their seats back")
	for _, p := range pages {
		p.await(`banner.textContent.includes("Reconnecting")`)
	}
	require.NoError(t, command.Process.Signal(syscall.SIGCONT))
	for _, p := range pages {
		p.await(healthy)
		assert.Equal(t, p.seat, p.me().Seat)
		p.walk()
	}

	t.Log("stopping is announced, and closes a WebSocket as going away")
	evaluate[bool](pages[1], `new Promise(opened => Object.assign(new WebSocket("/play"), {
		onopen: () => opened(true),
		onclose: ({code}) => globalThis.closeCode = code,
	}))`)
	require.NoError(t, command.Process.Signal(syscall.SIGTERM))
	assert.Equal(t, 1001, found[int](pages[1], `globalThis.closeCode`))
	for _, p := range pages {
		p.await(`probe.banners.some(b => b.includes("shut down"))`)
	}
	assert.NoError(t, command.Wait())
}

package webtransport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"syscall/js"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/browser"
)

// buffered is how many datagrams the browser keeps in each direction. Chromium's default is
// one, with which a busy page finishes one write a frame, and never catches up.
const buffered = 128

// browserConn is a browser's WebTransport.
type browserConn struct {
	session        js.Value
	reader, writer js.Value
	ctx            context.Context // ends with the session
	cancel         context.CancelFunc
}

func dial(ctx context.Context, u url.URL, trust transport.Trust) (transport.Conn, error) {
	class := js.Global().Get("WebTransport")
	if class.IsUndefined() {
		return transport.Conn{}, errors.New("webtransport: this browser lacks it, or the page is not a secure context")
	}
	c := new(browserConn)
	if err := browser.Catch(func() { c.session = class.New(u.String(), options(trust)) }); err != nil {
		return transport.Conn{}, fmt.Errorf("webtransport: %w", err)
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	go func() {
		_, _ = browser.Await(c.ctx, c.session.Get("closed")) // reading fails with the same error
		c.cancel()
	}()
	_, err := browser.Await(ctx, c.session.Get("ready"))
	if err == nil {
		err = browser.Catch(c.openDatagrams)
	}
	if err != nil {
		c.close(transport.Lost)
		return transport.Conn{}, fmt.Errorf("webtransport: %w", err)
	}
	return transport.Conn{Read: c.read, Write: c.write, Close: c.close, Carrier: Name, FrameLimit: frameLimit, Overhead: overhead}, nil
}

func options(trust transport.Trust) js.Value {
	options := js.ValueOf(map[string]any{"requireUnreliable": true, "congestionControl": "low-latency"})
	if len(trust.Pins) > 0 {
		hashes := js.Global().Get("Array").New()
		for _, pin := range trust.Pins {
			hashes.Call("push", map[string]any{"algorithm": "sha-256", "value": browser.Array(pin[:])})
		}
		options.Set("serverCertificateHashes", hashes)
	}
	return options
}

// openDatagrams copes with both revisions of the standard that browsers follow.
func (c *browserConn) openDatagrams() {
	datagrams := c.session.Get("datagrams")
	for _, direction := range []string{"incoming", "outgoing"} {
		datagrams.Set(direction+"HighWaterMark", buffered)
		datagrams.Set(direction+"MaxBufferedDatagrams", buffered)
	}
	writable := datagrams.Get("writable")
	if writable.IsUndefined() {
		writable = datagrams.Call("createWritable")
	}
	c.reader, c.writer = datagrams.Get("readable").Call("getReader"), writable.Call("getWriter")
}

func (c *browserConn) read() ([]byte, error) {
	result, err := browser.Await(c.ctx, c.reader.Call("read"))
	if err != nil {
		return nil, fmt.Errorf("webtransport: %w", err)
	}
	if result.Get("done").Bool() {
		return nil, io.EOF
	}
	return browser.Bytes(result.Get("value")), nil
}

func (c *browserConn) write(frame []byte) error {
	_, err := browser.Await(c.ctx, c.writer.Call("write", browser.Array(frame)))
	return err
}

func (c *browserConn) close(transport.Reason) {
	_ = browser.Catch(func() { c.session.Call("close") }) // some browsers throw if it has failed
	c.cancel()
}

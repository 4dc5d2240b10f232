package websocket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"
	"syscall/js"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/browser"
)

const (
	// A browser's WebSocket has no way to make the other end wait, so one with more than
	// maxUnread messages for Go, or maxUnsent bytes for the network, is given up.
	maxUnread = 1024
	maxUnsent = 256 << 10
)

// browserConn is a browser's WebSocket.
type browserConn struct {
	socket   js.Value
	handlers map[string]js.Func
	opened   chan struct{}
	messages chan []byte

	once   sync.Once
	failed chan struct{}
	err    error
}

func dial(ctx context.Context, u *url.URL, _ transport.Trust) (transport.Conn, error) {
	c := &browserConn{opened: make(chan struct{}), messages: make(chan []byte, maxUnread), failed: make(chan struct{})}
	if err := browser.Catch(func() { c.socket = js.Global().Get("WebSocket").New(u.String()) }); err != nil {
		return transport.Conn{}, err
	}
	c.socket.Set("binaryType", "arraybuffer")
	c.handlers = map[string]js.Func{}
	c.on("open", func(js.Value) { close(c.opened) })
	c.on("message", c.receive)
	c.on("close", func(event js.Value) { c.fail(fmt.Errorf("websocket: closed with code %d", event.Get("code").Int())) })
	select {
	case <-c.opened:
		return transport.Conn{
			Read: c.read, Write: c.write, Close: func(transport.Reason) { c.fail(net.ErrClosed) },
			Carrier: Name, FrameLimit: frameLimit, Overhead: overhead, Reliable: true,
		}, nil
	case <-ctx.Done():
		c.fail(ctx.Err())
	case <-c.failed:
	}
	return transport.Conn{}, c.err
}

func (c *browserConn) on(event string, handle func(js.Value)) {
	c.handlers[event] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	c.socket.Set("on"+event, c.handlers[event])
}

func (c *browserConn) receive(event js.Value) {
	data := event.Get("data")
	if data.Type() != js.TypeObject || data.Get("byteLength").Int() > frameLimit {
		c.fail(errors.New("websocket: a message that is no frame"))
		return
	}
	frame := browser.Bytes(js.Global().Get("Uint8Array").New(data))
	select {
	case c.messages <- frame:
	default:
		c.fail(errors.New("websocket: too many messages are unread"))
	}
}

func (c *browserConn) read() ([]byte, error) {
	select {
	case frame := <-c.messages:
		return frame, nil
	case <-c.failed:
	}
	select {
	case frame := <-c.messages: // what came before the end may hold its reason
		return frame, nil
	default:
		return nil, c.err
	}
}

func (c *browserConn) write(frame []byte) error {
	if c.socket.Get("bufferedAmount").Int() > maxUnsent {
		c.fail(errors.New("websocket: too much is unsent"))
	}
	if c.err != nil {
		return c.err
	}
	return browser.Catch(func() { c.socket.Call("send", browser.Array(frame)) })
}

// fail closes the socket, which still sends what it has been given.
func (c *browserConn) fail(err error) {
	c.once.Do(func() {
		c.err = err
		for event, handler := range c.handlers {
			c.socket.Set("on"+event, js.Null())
			handler.Release()
		}
		c.socket.Call("close", 1000)
		close(c.failed)
	})
}

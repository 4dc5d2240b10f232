//go:build !js

package dtls

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pion/dtls/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

func open(t *testing.T, g *testgame.Game) (address string, der []byte, trust transport.Trust) {
	secure, pin, err := transport.SelfSigned()
	require.NoError(t, err)
	addr, err := Listen(g.Server, "127.0.0.1:0", Config{TLS: secure})
	require.NoError(t, err)
	return addr.String(), secure.Certificates[0].Certificate[0], transport.Trust{Pins: []transport.Pin{pin}}
}

func TestOpenSSLCompletesTheHandshakeAndJoins(t *testing.T) {
	openssl, err := exec.LookPath("openssl")
	if err != nil {
		t.Skip("openssl is not installed")
	}
	g := testgame.New(t, transport.Config{})
	address, der, _ := open(t, g)
	authority := filepath.Join(t.TempDir(), "certificate.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), testgame.Patience)
	defer cancel()
	var output bytes.Buffer
	client := exec.CommandContext(ctx, openssl, "s_client", "-dtls1_2", "-connect", address, "-CAfile", authority, "-verify_return_error")
	client.Stdout, client.Stderr = &output, &output
	input, err := client.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, client.Start())
	_, err = io.WriteString(input, "\x01\x01\x03ann")
	require.NoError(t, err)
	g.Until("it has joined", func() bool { return g.Seats["ann"] != nil })
	require.NoError(t, input.Close())
	require.NoError(t, client.Wait(), output.String())
	assert.Contains(t, output.String(), "Verify return code: 0 (ok)")
	assert.Contains(t, output.String(), "Extended master secret: yes")
}

// firstHello returns the datagram with which a real client begins.
func firstHello(t *testing.T) []byte {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer socket.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _, _ = Dialer(socket.LocalAddr().String(), transport.Trust{})(ctx) }()
	b := make([]byte, maxDatagram)
	n, _, err := socket.ReadFrom(b)
	require.NoError(t, err)
	return b[:n]
}

func TestUnprovenAddressesGiveWayToARealClient(t *testing.T) {
	const limit, idlers = 4, 20
	g := testgame.New(t, transport.Config{MaxHandshakes: limit, MaxPerAddress: 1})
	address, _, trust := open(t, g)
	hello := firstHello(t)
	var sockets []net.Conn
	for range idlers {
		socket, err := net.Dial("udp", address)
		require.NoError(t, err)
		defer socket.Close()
		sockets = append(sockets, socket)
	}
	g.Until("the oldest have given way", func() bool {
		for _, socket := range sockets {
			_, err := socket.Write(hello)
			require.NoError(t, err)
		}
		return g.Server.Stats().Rejected >= idlers-limit
	})
	assert.Zero(t, g.Server.Stats().Handshakes)
	g.Join("ann", Dialer(address, trust))
	g.UntilAll("it has converged", g.Converged)
}

func TestAFlowKeepsItsLimits(t *testing.T) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer socket.Close()
	f := newFlow(socket, netip.MustParseAddrPort(socket.LocalAddr().String()))

	require.True(t, f.wants(make([]byte, 10)))
	for _, size := range []int{31, 20, 11, 10, 1} {
		_, _ = f.WriteTo(make([]byte, size), nil)
	}
	f.proven.Store(true)
	_, _ = f.WriteTo(make([]byte, 99), nil)
	for _, want := range []int{20, 10, 99} {
		n, err := socket.Read(make([]byte, 100))
		require.NoError(t, err)
		assert.Equal(t, want, n)
	}

	assert.True(t, f.wants(make([]byte, handshakeBytes-10)))
	assert.False(t, f.wants(make([]byte, 1)))
	assert.True(t, f.wants(record(dataRecord, 1)))
}

func TestAFlowReusesABufferOnlyOnceItIsRead(t *testing.T) {
	f, buffer := newFlow(nil, netip.MustParseAddrPort("127.0.0.1:1")), make([]byte, maxDatagram)
	f.proven.Store(true)
	data, alert := record(dataRecord, 1), record(alertRecord, 1)
	read := func() []byte {
		n, _, _ := f.ReadFrom(buffer)
		return buffer[:n]
	}
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		f.deliver(data)
		read()
	}))

	f.deliver(data)
	f.deliver(alert)
	assert.Equal(t, data, read())
	f.deliver(data)
	assert.Equal(t, alert, read())
	assert.Equal(t, data, read())
}

func record(kind, epoch byte) []byte {
	return []byte{kind, 0xfe, 0xfd, 0, epoch, 0, 0, 0, 0, 0, 9, 0, 2, 2, 40}
}

func TestOnlyProtectedRecordsPass(t *testing.T) {
	const changeCipherSpec = 20
	data := record(dataRecord, 1)
	assert.True(t, isProtected(data))
	assert.True(t, isProtected(slices.Concat(data, record(alertRecord, 1))))
	for _, bad := range [][]byte{
		nil, data[:14], append(data[:15:15], 0), record(alertRecord, 0), record(dataRecord, 0), record(dataRecord, 2),
		record(changeCipherSpec, 1), record(handshakeRecord, 1), slices.Concat(data, record(handshakeRecord, 0)),
	} {
		assert.False(t, isProtected(bad), "%x", bad)
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(record(dataRecord, 1))
	f.Add(append(record(handshakeRecord, 0)[:recordHeader], clientHello, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		hello, protected := isFirstHello(datagram), isProtected(datagram)
		assert.False(t, hello && protected)
	})
}

func TestTheCertificateIsChosenByName(t *testing.T) {
	a, _, err := transport.SelfSigned("a.test")
	require.NoError(t, err)
	b, pin, err := transport.SelfSigned("b.test")
	require.NoError(t, err)
	both := &tls.Config{Certificates: slices.Concat(a.Certificates, b.Certificates)}
	for name, want := range map[string]int{"": 0, "a.test": 0, "b.test": 1, "c.test": 0} {
		got, err := certificate(both, &dtls.ClientHelloInfo{ServerName: name})
		require.NoError(t, err)
		assert.Same(t, &both.Certificates[want], got, name)
	}

	g := testgame.New(t, transport.Config{})
	renewing := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &b.Certificates[0], nil }}
	addr, err := Listen(g.Server, "127.0.0.1:0", Config{TLS: renewing})
	require.NoError(t, err)
	g.Join("ann", Dialer(addr.String(), transport.Trust{Pins: []transport.Pin{pin}}))
	g.UntilAll("it has converged", g.Converged)

	renewing.ClientAuth = tls.RequireAnyClientCert
	_, err = Listen(g.Server, "127.0.0.1:0", Config{TLS: renewing})
	assert.ErrorIs(t, err, transport.ErrConfig)
}

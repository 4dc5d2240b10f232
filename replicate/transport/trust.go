package transport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"
)

// Pin is the SHA-256 hash of a certificate in DER, as browsers take it for WebTransport.
type Pin [sha256.Size]byte

// String returns the pin in hexadecimal.
func (p Pin) String() string { return hex.EncodeToString(p[:]) }

// ParsePin undoes [Pin.String].
func ParsePin(s string) (Pin, error) {
	b, err := hex.DecodeString(s)
	if err != nil || len(b) != len(Pin{}) {
		return Pin{}, fmt.Errorf("%w: a pin is %d hexadecimal digits", ErrConfig, 2*len(Pin{}))
	}
	return Pin(b), nil
}

// Trust says how a dialer knows the server. The zero Trust accepts a certificate for the
// dialled name from an authority that the system knows. None accepts every certificate.
type Trust struct {
	_ incomparable

	// Pins, if there are any, are the only certificates accepted, whatever their names
	// and issuers, until they expire. A browser can pin for WebTransport only, and
	// checks a WebSocket's server against its own authorities.
	Pins []Pin
	// Roots replaces the system's authorities, except in a browser.
	Roots *x509.CertPool
}

// TLS returns a client's configuration for a host, for a carrier's dialer. With pins it
// has InsecureSkipVerify, and checks them in VerifyPeerCertificate.
func (t Trust) TLS(host string) *tls.Config {
	cfg := &tls.Config{ServerName: host, RootCAs: t.Roots, MinVersion: tls.VersionTLS12}
	if len(t.Pins) > 0 {
		cfg.InsecureSkipVerify = true
		cfg.VerifyPeerCertificate = func(chain [][]byte, _ [][]*x509.Certificate) error { return t.checkPin(chain) }
	}
	return cfg
}

func (t Trust) checkPin(chain [][]byte) error {
	if len(chain) == 0 || !slices.Contains(t.Pins, sha256.Sum256(chain[0])) {
		return errors.New("transport: the server's certificate is not a pinned one")
	}
	leaf, err := x509.ParseCertificate(chain[0])
	if err != nil {
		return err
	}
	if now := time.Now(); now.Before(leaf.NotBefore) || now.After(leaf.NotAfter) {
		return fmt.Errorf("transport: the pinned certificate is valid only from %v to %v", leaf.NotBefore, leaf.NotAfter)
	}
	return nil
}

// SelfSigned makes a certificate for development, and returns a server's configuration
// and the pin for its clients. It names localhost and the hosts given, and lasts ten
// days, since browsers pin none that lasts over two weeks.
func SelfSigned(hosts ...string) (*tls.Config, Pin, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, Pin{}, err
	}
	from := time.Now().Add(-time.Hour) // for a client whose clock is behind
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Earshot development"},
		NotBefore: from, NotAfter: from.Add(10 * 24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range append([]string{"localhost", "127.0.0.1", "::1"}, hosts...) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, Pin{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, Pin{}, err
	}
	certificate := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, sha256.Sum256(der), nil
}

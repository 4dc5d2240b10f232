// Package listen holds what the carriers' listeners share.
package listen

import (
	"crypto/tls"
	"fmt"
	"net/netip"

	"github.com/earshot-go/earshot/replicate/transport"
)

// CheckTLS refuses a configuration that has no way to a certificate.
func CheckTLS(cfg *tls.Config) error {
	if cfg == nil || len(cfg.Certificates) == 0 && cfg.GetCertificate == nil && cfg.GetConfigForClient == nil {
		return fmt.Errorf("%w: a listener needs a certificate; transport.SelfSigned makes one for development", transport.ErrConfig)
	}
	return nil
}

// AddrPort parses an address, with IPv4 never mapped into IPv6. What is no IP address,
// such as a Unix socket's, gives the zero one.
func AddrPort(address string) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(address)
	return netip.AddrPortFrom(parsed.Addr().Unmap(), parsed.Port())
}

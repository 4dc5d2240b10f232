//go:build !js

package dtls

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/pion/dtls/v3"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
)

// checkTLS refuses settings that guard a TLS server, and would have no effect here.
func checkTLS(cfg *tls.Config) error {
	if err := listen.CheckTLS(cfg); err != nil {
		return err
	}
	if cfg.ClientAuth != tls.NoClientCert || cfg.GetConfigForClient != nil || cfg.VerifyConnection != nil {
		return fmt.Errorf("%w: dtls does not support ClientAuth, GetConfigForClient or VerifyConnection", transport.ErrConfig)
	}
	return nil
}

// certificate chooses among a configuration's certificates by the name asked for.
func certificate(cfg *tls.Config, hello *dtls.ClientHelloInfo) (*tls.Certificate, error) {
	if cfg.GetCertificate != nil && (len(cfg.Certificates) == 0 || hello.ServerName != "") {
		info := &tls.ClientHelloInfo{ServerName: hello.ServerName, SupportedVersions: []uint16{tls.VersionTLS12}}
		for _, suite := range hello.CipherSuites {
			info.CipherSuites = append(info.CipherSuites, uint16(suite))
		}
		if chosen, err := cfg.GetCertificate(info); chosen != nil || err != nil {
			return chosen, err
		}
	}
	if len(cfg.Certificates) == 0 {
		return nil, errors.New("dtls: there is no certificate for that name")
	}
	for i := range cfg.Certificates {
		if leaf := cfg.Certificates[i].Leaf; leaf != nil && leaf.VerifyHostname(hello.ServerName) == nil {
			return &cfg.Certificates[i], nil
		}
	}
	return &cfg.Certificates[0], nil
}

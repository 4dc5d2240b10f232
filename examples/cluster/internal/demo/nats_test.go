package demo

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/replicate/transport"
)

const small = " -size 64 -entities 20 -gateways 1 -viewers 2 -duration 100ms"

func save(t *testing.T, content []byte) string {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return name
}

// certificate returns a new one, and its files.
func certificate(t *testing.T) (cfg *tls.Config, cert, key string) {
	cfg, _, err := transport.SelfSigned()
	require.NoError(t, err)
	c := cfg.Certificates[0]
	cert = save(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate[0]}))
	key = save(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testbed.Must(x509.MarshalPKCS8PrivateKey(c.PrivateKey))}))
	return cfg, cert, key
}

// trust gives a server an operator and an account with JetStream, and returns a user's credentials.
func trust(t *testing.T, o *server.Options) []byte {
	public := func(pair nkeys.KeyPair) string { return testbed.Must(pair.PublicKey()) }
	operator, system, account := testbed.Must(nkeys.CreateOperator()), testbed.Must(nkeys.CreateAccount()), testbed.Must(nkeys.CreateAccount())
	o.TrustedKeys, o.SystemAccount, o.AccountResolver = []string{public(operator)}, public(system), &server.MemAccResolver{}
	for _, pair := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(public(pair))
		if pair == account {
			claims.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit}
		}
		require.NoError(t, o.AccountResolver.Store(public(pair), testbed.Must(claims.Encode(operator))))
	}
	user := testbed.Must(nkeys.CreateUser())
	return testbed.Must(jwt.FormatUserConfig(testbed.Must(jwt.NewUserClaims(public(user)).Encode(account)), testbed.Must(user.Seed())))
}

func TestNATSIsReachedWithCredentialsAndTLS(t *testing.T) {
	serverTLS, ca, _ := certificate(t)
	_, cert, key := certificate(t)
	serverTLS.ClientAuth = tls.RequireAnyClientCert
	var creds string
	s := testbed.Server(t, broker.Config{Adjust: func(o *server.Options) {
		o.TLSConfig, o.TLSTimeout, o.AuthTimeout = serverTLS, 60, 60
		creds = save(t, trust(t, o))
	}})
	const flags = "-nats %s -nats-creds=%s -nats-ca=%s -nats-cert=%s -nats-key=%s" + small
	status, stdout, stderr := run(t, fmt.Sprintf(flags, s.ClientURL(), creds, ca, cert, key))
	require.Zero(t, status, stdout+stderr)
	require.Contains(t, stdout, "\nconverged")

	for _, c := range []struct{ creds, ca, cert, key, want string }{
		{"", ca, cert, key, "Authorization Violation"},
		{creds, cert, cert, key, "failed to verify certificate"},
		{creds, ca, "", "", "connecting to NATS"},
		{creds + ".missing", ca, cert, key, "connecting to NATS"},
	} {
		status, _, stderr := run(t, fmt.Sprintf(flags, s.ClientURL(), c.creds, c.ca, c.cert, c.key))
		require.Equal(t, 1, status)
		require.Contains(t, stderr, c.want)
	}
}

func TestAServerThatLacksSomethingIsNamed(t *testing.T) {
	_, ca, _ := certificate(t)
	for want, c := range map[string]struct {
		adjust func(*server.Options)
		flags  string
	}{
		"needs JetStream":   {adjust: func(o *server.Options) { o.JetStream = false }},
		"subscriptions":     {adjust: func(o *server.Options) { o.MaxSubs = 2 }},
		"secure connection": {flags: " -nats-ca " + ca},
	} {
		status, _, stderr := run(t, "-nats "+testbed.Server(t, broker.Config{Adjust: c.adjust}).ClientURL()+c.flags+small)
		require.Equal(t, 1, status)
		require.Contains(t, stderr, want)
	}
}

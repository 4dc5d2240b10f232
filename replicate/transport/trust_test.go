package transport_test

import (
	"crypto/sha256"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
)

func TestAPinHoldsUntilItsCertificateExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		secure, pin, err := transport.SelfSigned("game.test")
		require.NoError(t, err)
		chain, leaf := secure.Certificates[0].Certificate, secure.Certificates[0].Leaf
		assert.EqualValues(t, sha256.Sum256(chain[0]), pin)
		assert.NoError(t, leaf.VerifyHostname("game.test"))
		assert.Less(t, leaf.NotAfter.Sub(leaf.NotBefore), 14*24*time.Hour, "browsers pin none that lasts longer")

		verify := transport.Trust{Pins: []transport.Pin{{}, pin}}.TLS("other").VerifyPeerCertificate
		assert.NoError(t, verify(chain, nil))
		assert.Error(t, verify(nil, nil))
		assert.Error(t, verify([][]byte{{1}, chain[0]}, nil), "only the leaf counts")
		time.Sleep(10 * 24 * time.Hour)
		assert.ErrorContains(t, verify(chain, nil), "valid only")
	})
	assert.False(t, transport.Trust{}.TLS("game.test").InsecureSkipVerify)
}

func TestParsePin(t *testing.T) {
	want := transport.Pin{1, 31: 255}
	got, err := transport.ParsePin(want.String())
	require.NoError(t, err)
	assert.Equal(t, want, got)
	for _, bad := range []string{"", "zz", want.String() + "00", want.String()[2:]} {
		_, err := transport.ParsePin(bad)
		assert.ErrorIs(t, err, transport.ErrConfig)
	}
}

//go:build !js

package main

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(&out))
	assert.Equal(t, `ann is in the lobby, by dtls
bob is in the lobby, by webtransport
cat is in the lobby, by websocket
dan was told: your login has expired
`, out.String())
}

func TestOnlyASoundTokenPasses(t *testing.T) {
	key := []byte("a key of thirty-two bytes, or so")
	check := func(token string, err error) error {
		require.NoError(t, err)
		_, err = checkToken(key)(t.Context(), transport.Login{Token: token})
		return err
	}
	expiry := time.Now().Add(time.Hour).Unix()
	assert.NoError(t, check(signToken(key, "ann", time.Hour)))
	assert.Error(t, check(signToken([]byte("another key"), "ann", time.Hour)))
	assert.Error(t, check(signToken(key, strings.Repeat("n", maxName+1), time.Hour)))
	assert.Error(t, check(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"aud": audience}).SignedString(key)))
	assert.Error(t, check(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"aud": "shop", "exp": expiry}).SignedString(key)))
	assert.Error(t, check(jwt.NewWithClaims(jwt.SigningMethodNone, jwt.MapClaims{"aud": audience, "exp": expiry}).SignedString(jwt.UnsafeAllowNoneSignatureType)))
}

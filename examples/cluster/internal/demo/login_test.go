package demo

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/login"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate/transport"
)

func TestOnlyTheClustersOwnTokensAreTaken(t *testing.T) {
	nc := testbed.Connect(t, testbed.Server(t, broker.Config{}).ClientURL())
	s := testbed.Must(store.Open(t.Context(), nc, testbed.Must(world.NewLayout("w", 64, 1))))
	check := func(token string) (transport.Grant, error) {
		return login.Authenticate(s)(t.Context(), transport.Login{Token: token})
	}
	require.Equal(t, "ada", testbed.Must(check(testbed.Must(login.Token(s, "ada")(t.Context())))).Subject)
	sign := func(key []byte, life time.Duration) string {
		claims := jwt.RegisteredClaims{Subject: "ada", ExpiresAt: jwt.NewNumericDate(time.Now().Add(life))}
		return testbed.Must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key))
	}
	for _, token := range []string{"", sign(make([]byte, 32), time.Hour), sign(testbed.Must(s.Secret(t.Context())), -time.Hour)} {
		_, err := check(token)
		require.Error(t, err)
	}
}

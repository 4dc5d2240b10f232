package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"

	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// invitation is all that a client needs to connect.
type invitation struct {
	Token        string `json:"token"`
	WebSocket    string `json:"websocket"`
	WebTransport string `json:"webtransport"`
	DTLS         string `json:"dtls"`
	Pin          string `json:"pin"` // of the certificate for the last two
}

// login stands in for a game's accounts: it gives a token to anyone, under any name.
type login struct {
	key    []byte
	routes invitation // with no token
}

func newLogin() *login { return &login{key: []byte(rand.Text() + rand.Text())} }

func (l *login) sign(name string) (string, error) {
	if name == "" || len(name) > game.MaxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("a name is 1 to %d bytes of text", game.MaxName)
	}
	claims := jwt.RegisteredClaims{Subject: name, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(l.key)
}

// ServeHTTP answers /login?name=NAME with an invitation.
func (l *login) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := l.routes
	var err error
	if reply.Token, err = l.sign(r.URL.Query().Get("name")); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(reply) // the client has gone
}

func (l *login) authenticate(_ context.Context, attempt transport.Login) (transport.Grant, error) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(attempt.Token, &claims, func(*jwt.Token) (any, error) { return l.key, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())
	if err != nil {
		return transport.Grant{}, transport.Refuse("get a new token from /login")
	}
	return transport.Grant{Subject: claims.Subject, Viewer: replicate.ViewerConfig{Budget: 256_000, Margin: 4}}, nil
}

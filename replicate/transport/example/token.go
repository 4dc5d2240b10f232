//go:build !js

package main

import (
	"context"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/earshot-go/earshot/replicate/transport"
)

// audience keeps a token that was signed for another service from working here.
const audience = "lobby"

// signToken is the job of a login service, which shares the key with the game's server.
func signToken(key []byte, name string, life time.Duration) (string, error) {
	claims := jwt.RegisteredClaims{Subject: name, Audience: []string{audience}, ExpiresAt: jwt.NewNumericDate(time.Now().Add(life))}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
}

func checkToken(key []byte) func(context.Context, transport.Login) (transport.Grant, error) {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithAudience(audience))
	return func(_ context.Context, login transport.Login) (transport.Grant, error) {
		var claims jwt.RegisteredClaims
		_, err := parser.ParseWithClaims(login.Token, &claims, func(*jwt.Token) (any, error) { return key, nil })
		switch {
		case errors.Is(err, jwt.ErrTokenExpired):
			err = transport.Refuse("your login has expired")
		case err == nil && len(claims.Subject) > maxName:
			err = transport.Refuse("your name is too long")
		}
		return transport.Grant{Subject: claims.Subject}, err
	}
}

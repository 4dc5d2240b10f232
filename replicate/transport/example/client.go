//go:build !js

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// visit joins the lobby, waits to see a name in it, and says so.
func visit(name, token string, dialers ...transport.Dialer) (string, error) {
	replica, err := replicate.NewReplica(schema, replicate.ReplicaConfig{})
	if err != nil {
		return "", err
	}
	client, err := transport.NewClient(replica, transport.ClientConfig{
		Dialers: dialers, // best first
		Token:   func(context.Context) (string, error) { return token, nil },
	})
	if err != nil {
		return "", err
	}
	defer client.Close()
	for ticks := time.Tick(time.Second / 30); client.Err() == nil; <-ticks {
		client.Receive()
		client.Send()
		for _, p := range players.All(replica) {
			if p.Name == name {
				return fmt.Sprintf("%s is in the lobby, by %s", name, client.Carrier()), nil
			}
		}
	}
	return "", client.Err()
}

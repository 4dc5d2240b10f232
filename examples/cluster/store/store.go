// Package store keeps avatars in a JetStream key-value bucket, where they outlive
// gateways, nodes and restarts of NATS.
//
// A write names the revision that it replaces, and fails if there has been another. So
// whichever node wrote an avatar last holds it, and no process need know which are alive.
//
// Every call waits for the network, so none belongs in a tick. Any goroutine may make them.
package store

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// Bucket is the bucket that all worlds share. If it does not exist, it is made on disk
// with one replica.
const Bucket = "earshot"

const (
	recordFormat = 1
	// timeout is how long a request waits. One that is sent as NATS dies gets no answer.
	timeout = 5 * time.Second
	pause   = 200 * time.Millisecond
)

var (
	// ErrConflict reports that the avatar has been written since, or the stay claimed before.
	ErrConflict = errors.New("store: the avatar is held by another")
	// ErrReplaced reports that a later login has claimed the avatar.
	ErrReplaced = errors.New("store: the player has logged in again")
	// ErrDamaged reports a record that cannot be read. It is left as it is.
	ErrDamaged = errors.New("store: the saved avatar cannot be read")
)

// Record is a saved avatar.
type Record struct {
	Stay   relay.Stay // that wrote it
	Avatar game.Avatar
}

func (r *Record) pack(c *pack.Coder) {
	c.Format(recordFormat)
	r.Stay.Pack(c)
	r.Avatar.Pack(c)
}

// Store is one world's avatars.
type Store struct {
	layout    world.Layout
	js        jetstream.JetStream
	kv        jetstream.KeyValue
	repairing sync.Mutex
}

// Open finds or makes the bucket.
func Open(ctx context.Context, nc *bus.Conn, layout world.Layout) (*Store, error) {
	js, err := jetstream.New(nc.Conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		return nil, err
	}
	kv, err := OpenBucket(ctx, js)
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return nil, fmt.Errorf("store: NATS needs JetStream, as with nats-server -js: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("store: opening the bucket %q: %w", Bucket, err)
	}
	return &Store{layout: layout, js: js, kv: kv}, nil
}

// OpenBucket is the part of [Open] that needs messages of about 1 KB.
func OpenBucket(ctx context.Context, js jetstream.JetStream) (jetstream.KeyValue, error) {
	kv, err := js.KeyValue(ctx, Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: Bucket}) // which several may do at once
	}
	return kv, err
}

// key encodes the name, which may hold anything.
func (s *Store) key(kind, player string) string {
	return s.layout.Name() + "." + kind + "." + base64.RawURLEncoding.EncodeToString([]byte(player))
}

// Load returns a player's record and its revision, or a new avatar and 0.
func (s *Store) Load(ctx context.Context, player string) (r Record, revision uint64, err error) {
	fresh := game.NewAvatar(s.layout, player)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	entry, err := s.kv.Get(ctx, s.key("avatar", player))
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return Record{Avatar: fresh}, 0, nil
	} else if err != nil {
		return r, 0, s.failed(ctx, err)
	}
	var c pack.Coder
	c.Read(entry.Value())
	if r.pack(&c); !c.Done() {
		return Record{}, 0, ErrDamaged
	}
	if _, inside := s.layout.Owner(r.Avatar.X, r.Avatar.Z); !inside { // the world has shrunk
		r.Avatar.X, r.Avatar.Z = fresh.X, fresh.Z
	}
	return r, entry.Revision(), nil
}

// Save replaces a revision, or with 0 makes the first, and returns the new one. After
// any error but [ErrConflict], it may or may not have done so.
func (s *Store) Save(ctx context.Context, player string, r Record, revision uint64) (next uint64, err error) {
	var c pack.Coder
	c.Write(nil)
	r.pack(&c)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if revision == 0 {
		next, err = s.kv.Create(ctx, s.key("avatar", player), c.W.Bytes())
	} else {
		next, err = s.kv.Update(ctx, s.key("avatar", player), c.W.Bytes(), revision)
	}
	if errors.Is(err, jetstream.ErrKeyRevisionMismatch) || errors.Is(err, jetstream.ErrKeyExists) {
		return 0, ErrConflict
	}
	return next, s.failed(ctx, err)
}

// Claim begins a stay on a node, which succeeds at most once, and returns the avatar and
// its revision. If that is in another region, it writes nothing and the revision is 0.
func (s *Store) Claim(ctx context.Context, player string, stay relay.Stay, node int) (Record, uint64, error) {
	r, revision, err := s.Load(ctx, player)
	switch owner, _ := s.layout.Owner(r.Avatar.X, r.Avatar.Z); {
	case err != nil:
		return r, 0, err
	case r.Stay.Login > stay.Login:
		return r, 0, ErrReplaced
	case r.Stay.Compare(stay) >= 0:
		return r, 0, ErrConflict
	case owner != node:
		return r, 0, nil
	}
	r.Stay = stay
	r.Avatar.Term++
	revision, err = s.Save(ctx, player, r, revision)
	return r, revision, err
}

// Login returns a number above that of the player's every earlier login, and the node in
// whose region the avatar was last saved. It keeps trying until ctx ends.
func (s *Store) Login(ctx context.Context, player string) (login uint64, node int, err error) {
	err = persist(ctx, func(ctx context.Context) error {
		r, _, err := s.Load(ctx, player)
		if err != nil {
			return err
		}
		revision, err := s.kv.Put(ctx, s.key("login", player), nil)
		login = max(revision, r.Stay.Login+1) // revisions start again if the bucket is lost
		node, _ = s.layout.Owner(r.Avatar.X, r.Avatar.Z)
		return s.failed(ctx, err)
	})
	return login, node, err
}

// Secret returns a random key that is the same for all who can read the bucket. It keeps
// trying until ctx ends.
func (s *Store) Secret(ctx context.Context) (secret []byte, err error) {
	err = persist(ctx, func(ctx context.Context) error {
		entry, err := s.kv.Get(ctx, "secret")
		if err == nil {
			secret = entry.Value()
		} else if errors.Is(err, jetstream.ErrKeyNotFound) {
			secret = make([]byte, 32)
			rand.Read(secret)
			_, err = s.kv.Create(ctx, "secret", secret)
		}
		return s.failed(ctx, err)
	})
	return secret, err
}

// failed returns err, having made the bucket again if NATS has come back without it.
func (s *Store) failed(ctx context.Context, err error) error {
	if err != nil && !errors.Is(err, context.Canceled) && s.repairing.TryLock() {
		defer s.repairing.Unlock()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		_, _ = OpenBucket(ctx, s.js) // the next failure tries again
	}
	return err
}

func persist(ctx context.Context, try func(context.Context) error) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := try(attempt)
		cancel()
		if err == nil || errors.Is(err, ErrDamaged) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

package replicate

// Leaving reports whether a replica knows that an entity has left, and has yet to tell the game.
func (p *Replica) Leaving(key Key) bool {
	t := p.core.Held(key)
	return t != nil && t.Newest().Gone
}

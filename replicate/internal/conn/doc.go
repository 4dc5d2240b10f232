// Package conn is both ends of a connection. It knows no entity.
//
//	server                                      client
//	Stream      numbers packets, learns fates   Receiver     orders and acknowledges them
//	Outbox      resends events until they land  Inbox        delivers them in order
//	InputQueue  runs inputs on time             InputSender  stamps and repeats them
//	Pacer       keeps within the budget
//	Path        measures loss and delay
package conn

//go:build !js

package dtls

import "encoding/binary"

// A record's header holds its type, version, epoch, sequence number and length.
const (
	recordHeader      = 13
	epochAt, lengthAt = 3, 11

	alertRecord, handshakeRecord, dataRecord = 21, 22, 23
	clientHello                              = 1
)

// isProtected reports whether a datagram is nothing but whole records of a kind that is
// authenticated before it has any effect. After the handshake no other is let through,
// since anyone can forge one, and the library may buffer it, answer it or fail on it.
func isProtected(datagram []byte) bool {
	for len(datagram) >= recordHeader {
		kind, epoch := datagram[0], binary.BigEndian.Uint16(datagram[epochAt:])
		end := recordHeader + int(binary.BigEndian.Uint16(datagram[lengthAt:]))
		if kind != dataRecord && kind != alertRecord || epoch != 1 || end == recordHeader || end > len(datagram) {
			return false
		}
		if end == len(datagram) {
			return true
		}
		datagram = datagram[end:]
	}
	return false
}

// isFirstHello reports whether a datagram begins with a client's first message.
func isFirstHello(datagram []byte) bool {
	const messageHeader, sequenceAt = 12, recordHeader + 4
	return len(datagram) > recordHeader+messageHeader && datagram[0] == handshakeRecord &&
		binary.BigEndian.Uint16(datagram[epochAt:]) == 0 && datagram[recordHeader] == clientHello &&
		binary.BigEndian.Uint16(datagram[sequenceAt:]) == 0
}

// Package tape is the framing of a recording: checksummed records, in pages whose
// headings let a reader find a tick by bisection. docs/recording.md specifies it.
package tape

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Kind is what a record holds. Its number is part of the format.
type Kind uint8

// The kinds of record. A reader passes over any other.
const (
	Keyframe Kind = iota + 1
	Packet        // that the client applied; an empty one is a reset
	Filler        // a packet that the client missed, and that does not count
	Gap           // records are missing from its tick on; a keyframe follows
	End
)

const (
	magic   = "\x89ESR\r\n\x1a\n"
	version = 1

	pageSize    = 1 << 14
	headingSize = 16
	pageContent = pageSize - headingSize

	headerSize   = 12
	checksumSize = 4

	// MaxBody is the most bytes in a record.
	MaxBody = 1<<28 - 1
)

// Place counts the bytes of records before some point, and so leaves out the headings.
type Place int64

// Offset returns where that is in the file.
func (p Place) Offset() int64 { return int64(p) + (int64(p)/pageContent+1)*headingSize }

// Writer frames records. The zero value is at the start of a file.
type Writer struct {
	place    Place
	keyframe Place // of the last one begun
	tick     schema.Tick
	scratch  [headingSize]byte
	header   [headerSize]byte
}

// Append appends a record. The first must be a keyframe, and ticks must not fall.
func (w *Writer) Append(dst []byte, kind Kind, tick schema.Tick, body []byte) []byte {
	if kind == Keyframe {
		w.keyframe, w.tick = w.place, tick
	}
	header := binary.LittleEndian.AppendUint32(appendUint(append(w.header[:0], byte(kind)), uint64(tick), 5), uint32(len(body)))
	header = binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header)))
	sum := crc32.Update(crc32.ChecksumIEEE(header), crc32.IEEETable, body)
	dst = w.appendPaged(w.appendPaged(dst, header), body)
	return w.appendPaged(dst, binary.LittleEndian.AppendUint32(w.header[:0], sum))
}

func (w *Writer) appendPaged(dst, data []byte) []byte {
	for len(data) > 0 {
		used := int(w.place % pageContent)
		if used == 0 {
			dst = append(dst, w.heading()...)
		}
		n := min(len(data), pageContent-used)
		dst, data, w.place = append(dst, data[:n]...), data[n:], w.place+Place(n)
	}
	return dst
}

func (w *Writer) heading() []byte {
	var h []byte
	if w.place == 0 {
		h = binary.LittleEndian.AppendUint32(append(w.scratch[:0], magic...), version)
	} else {
		h = appendUint(appendUint(w.scratch[:0], uint64(w.keyframe), 7), uint64(w.tick), 5)
	}
	return binary.LittleEndian.AppendUint32(h, crc32.ChecksumIEEE(h))
}

func appendUint(dst []byte, v uint64, bytes int) []byte {
	for i := range bytes {
		dst = append(dst, byte(v>>(8*i)))
	}
	return dst
}

func readUint(src []byte) (v uint64) {
	for i, b := range src {
		v |= uint64(b) << (8 * i)
	}
	return v
}

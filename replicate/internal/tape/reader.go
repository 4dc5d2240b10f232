package tape

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// File is a recording that has been opened. It does not change.
type File struct {
	source  io.ReaderAt
	size    int64
	written int64 // the size less any zeros at the end, as a crash may leave

	First, Last schema.Tick
	Cut         bool // it has no end record
}

// Error is a fault at some place in a file.
type Error struct {
	Offset int64
	Tick   schema.Tick // of the last record read, or 0
	Err    error
}

func (e *Error) Error() string {
	if e.Tick == 0 {
		return fmt.Sprintf("at byte %d of the recording: %v", e.Offset, e.Err)
	}
	return fmt.Sprintf("at byte %d of the recording, near tick %d: %v", e.Offset, e.Tick, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// fault is an [errs.ErrMalformed] that does not speak of packets.
type fault string

func (f fault) Error() string { return string(f) }
func (f fault) Unwrap() error { return errs.ErrMalformed }

// Open reads a file's two ends. Damage anywhere but in its first bytes is left for
// whoever reads that far.
func Open(source io.ReaderAt, size int64) (*File, error) {
	f := &File{source: source, size: max(size, 0), Cut: true}
	r := f.NewReader()
	if err := r.checkStart(); err != nil {
		return nil, err
	}
	if err := r.findWritten(); err != nil {
		return nil, err
	}
	first, err := r.Peek()
	switch {
	case errors.Is(err, io.EOF):
		return nil, r.At(0, fault("it ends before its first keyframe does"))
	case err != nil:
		return nil, err
	case first.Kind != Keyframe:
		return nil, r.At(0, fault("it does not begin with a keyframe"))
	}
	f.First, f.Last = first.Tick, first.Tick
	if err := r.SeekKeyframe(^schema.Tick(0)); err != nil {
		return nil, err
	}
	for record, err := r.Peek(); err == nil; record, err = r.Peek() {
		if r.skip(record); record.Kind != Gap {
			f.Last, f.Cut = max(f.Last, record.Tick), record.Kind != End
		}
	}
	return f, nil
}

// Size returns the file's size in bytes.
func (f *File) Size() int64 { return f.size }

// WriteTo copies the file.
func (f *File) WriteTo(w io.Writer) (int64, error) {
	return io.Copy(w, io.NewSectionReader(f.source, 0, f.size))
}

// Record is the header of one.
type Record struct {
	Kind   Kind
	Tick   schema.Tick
	Place  Place
	length int
	sum    uint32 // of the header
}

func (r *Record) end() Place { return r.Place + Place(headerSize+r.length+checksumSize) }

// Reader reads a file's records in order, holding one page and one record.
type Reader struct {
	file  *File
	place Place       // of the next record
	tick  schema.Tick // of the last one taken

	page   []byte
	number int64 // of that, or -1
	buf    []byte
}

// NewReader returns a reader at the first record.
func (f *File) NewReader() *Reader { return &Reader{file: f, number: -1} }

// Offset returns how far into the file the reader is.
func (r *Reader) Offset() int64 { return min(r.place.Offset(), r.file.size) }

// At says where an error lies.
func (r *Reader) At(p Place, err error) error { return &Error{p.Offset(), r.tick, err} }

func (r *Reader) load(number int64) error {
	if number == r.number {
		return nil
	}
	r.page, r.number = sliceutil.Resized(r.page, int(min(pageSize, r.file.size-number*pageSize))), -1
	if n, err := r.file.source.ReadAt(r.page, number*pageSize); n < len(r.page) {
		if err == nil || errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return &Error{number*pageSize + int64(n), r.tick, err}
	}
	r.number = number
	return nil
}

func (r *Reader) headingIsSound() bool {
	const summed = headingSize - checksumSize
	return len(r.page) >= headingSize && crc32.ChecksumIEEE(r.page[:summed]) == binary.LittleEndian.Uint32(r.page[summed:])
}

func (r *Reader) checkStart() error {
	if r.file.size == 0 {
		return &Error{Err: fault("it is empty")}
	}
	if err := r.load(0); err != nil {
		return err
	}
	switch {
	case !bytes.HasPrefix(r.page, []byte(magic[:4])):
		return &Error{Err: fault("it is not an Earshot recording")}
	case !r.headingIsSound():
		return &Error{Err: fault("its heading is damaged, as by a copy in text mode")}
	}
	if got := binary.LittleEndian.Uint32(r.page[len(magic):]); got != version {
		return fmt.Errorf("%w: the recording is of version %d, and this release reads %d", errs.ErrVersion, got, version)
	}
	return nil
}

func (r *Reader) findWritten() error {
	for number := (r.file.size - 1) / pageSize; r.file.written == 0; number-- { // the first page is not zeros
		if err := r.load(number); err != nil {
			return err
		}
		if n := len(bytes.TrimRight(r.page, "\x00")); n > 0 {
			r.file.written = number*pageSize + int64(n)
		}
	}
	return nil
}

// read returns n bytes of records, or io.EOF if the file ends first.
func (r *Reader) read(from Place, n int) ([]byte, error) {
	end := from + Place(n)
	if (end - 1).Offset() >= r.file.size {
		return nil, io.EOF
	}
	r.buf = r.buf[:0]
	for at := from; at < end; at = from + Place(len(r.buf)) {
		if err := r.load(int64(at / pageContent)); err != nil {
			return nil, err
		}
		if at%pageContent == 0 && !r.headingIsSound() {
			return nil, r.damaged(r.number*pageSize, end, "a page's heading is damaged")
		}
		rest := r.page[headingSize+at%pageContent:]
		r.buf = append(r.buf, rest[:min(Place(len(rest)), end-at)]...)
	}
	return r.buf, nil
}

// damaged returns the error for bytes that fail their checksum: io.EOF, if they end
// in those that were never written.
func (r *Reader) damaged(offset int64, end Place, what fault) error {
	if (end - 1).Offset() >= r.file.written {
		return io.EOF
	}
	return &Error{offset, r.tick, what}
}

// Peek returns the next record's header, or io.EOF if there is no whole record.
func (r *Reader) Peek() (Record, error) {
	h, err := r.read(r.place, headerSize)
	if err != nil {
		return Record{}, err
	}
	length := binary.LittleEndian.Uint32(h[6:])
	if uint16(crc32.ChecksumIEEE(h[:10])) != binary.LittleEndian.Uint16(h[10:]) || length > MaxBody || h[0] == 0 {
		return Record{}, r.damaged(r.place.Offset(), r.place+headerSize, "a record's header is damaged")
	}
	record := Record{Kind(h[0]), schema.Tick(readUint(h[1:6])), r.place, int(length), crc32.ChecksumIEEE(h)}
	if record.Tick < r.tick {
		return Record{}, r.At(r.place, fault("a record's tick goes back"))
	}
	if last := (record.end() - 1).Offset(); last >= r.file.written {
		_, err = r.body(record) // to tell whether it was cut
	}
	return record, err
}

// Take returns the body of the record that Peek gave, which is valid until the next call.
func (r *Reader) Take(record Record) ([]byte, error) {
	body, err := r.body(record)
	if err == nil {
		r.skip(record)
	}
	return body, err
}

func (r *Reader) skip(record Record) { r.place, r.tick = record.end(), record.Tick }

func (r *Reader) body(record Record) ([]byte, error) {
	data, err := r.read(record.Place+headerSize, record.length+checksumSize)
	if err != nil {
		return nil, err
	}
	body := data[:record.length]
	if crc32.Update(record.sum, crc32.IEEETable, body) != binary.LittleEndian.Uint32(data[record.length:]) {
		return nil, r.damaged(record.Place.Offset(), record.end(), "a record fails its checksum")
	}
	return body, nil
}

// SeekKeyframe moves to the last keyframe whose tick is not beyond the given one, or
// else to the first. It passes over damage, and may then stop at an earlier one.
func (r *Reader) SeekKeyframe(tick schema.Tick) error {
	found := Place(0)
	for limit := tick; ; {
		place, at, err := r.bisect(limit)
		if err != nil {
			return err
		}
		r.place, r.tick = place, 0
		if record, err := r.Peek(); place == 0 || err == nil && record.Kind == Keyframe && record.Tick == at {
			found = place
			break
		}
		limit = at - 1 // that keyframe was cut short
	}
	for record, err := r.Peek(); err == nil && record.Tick <= tick; record, err = r.Peek() {
		if record.Kind == Keyframe {
			found = record.Place
		}
		r.skip(record)
	}
	r.place, r.tick = found, 0
	return nil
}

// bisect returns the last keyframe up to a tick that any page's heading names, or the first.
func (r *Reader) bisect(tick schema.Tick) (place Place, at schema.Tick, err error) {
	for lo, hi := int64(1), (r.file.written+pageSize-1)/pageSize; lo < hi; {
		middle := lo + (hi-lo)/2
		h, err := r.soundHeading(middle, hi)
		switch {
		case err != nil:
			return 0, 0, err
		case h.tick != 0 && h.tick <= tick:
			place, at, lo = h.keyframe, h.tick, h.page+1
		default:
			hi = middle
		}
	}
	return place, at, nil
}

type heading struct {
	page     int64
	keyframe Place
	tick     schema.Tick
}

// soundHeading returns the first in a range of pages that is undamaged, or the zero heading.
func (r *Reader) soundHeading(from, to int64) (heading, error) {
	for page := from; page < to; page++ {
		if err := r.load(page); err != nil {
			return heading{}, err
		}
		if r.headingIsSound() {
			return heading{page, Place(readUint(r.page[:7])), schema.Tick(readUint(r.page[7:12]))}, nil
		}
	}
	return heading{}, nil
}

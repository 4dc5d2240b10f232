// Package wire packs values into bits.
//
//   - Write a packet with a [Writer], and take back what did not fit with
//     [Writer.Mark] and [Writer.Undo].
//   - Read one with a [Reader], checking [Reader.Err] once at the end.
//   - Spend few bits on small numbers with [Writer.Golomb], or whole bytes with
//     [Writer.Uvarint]; [Zigzag] makes small signed numbers small.
//   - Turn a bounded float into an integer with a [Range].
//   - Quantise a heading with [EncodeAngle] and an orientation with
//     [EncodeRotation].
//
// Bits fill each byte from the least significant up, and a value's low bit goes
// first. Every result is the same on every architecture.
package wire

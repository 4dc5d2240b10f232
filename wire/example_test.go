package wire_test

import (
	"fmt"
	"math"

	"github.com/earshot-go/earshot/wire"
)

func Example() {
	position := wire.NewRange(-512, 512, 0.01)

	var w wire.Writer
	w.Bits(uint64(position.Encode(12.34)), position.Bits())
	w.Bool(true)
	w.Golomb(wire.Zigzag(-2), 0)
	fmt.Println(w.Len(), "bits")

	var r wire.Reader
	r.Reset(w.Bytes())
	x := position.Decode(uint32(r.Bits(position.Bits())))
	fmt.Println(x, r.Bool(), wire.Unzigzag(r.Golomb(0)), r.Err())
	// Output:
	// 23 bits
	// 12.34 true -2 <nil>
}

func ExampleWriter_Undo() {
	const limit = 32 // bits
	var w wire.Writer
	for _, v := range []uint64{1, 300, 70000, 2} {
		mark := w.Mark()
		if w.Uvarint(v); w.Len() > limit {
			w.Undo(mark)
			fmt.Println(v, "does not fit")
		}
	}
	fmt.Printf("% x\n", w.Bytes())
	// Output:
	// 70000 does not fit
	// 01 ac 02 02
}

func ExampleEncodeAngle() {
	code := wire.EncodeAngle(3*math.Pi/2, 8)
	fmt.Printf("%d %.4f\n", code, wire.DecodeAngle(code, 8))
	// Output: 192 -1.5708
}

func ExampleEncodeRotation() {
	codes := wire.EncodeRotation(wire.Quat{Y: 0.6, W: 0.8}, 9)
	fmt.Printf("%d %.2f\n", codes, wire.DecodeRotation(codes, 9))
	// Output: [3 255 471 255] {0.00 0.60 0.00 0.80}
}

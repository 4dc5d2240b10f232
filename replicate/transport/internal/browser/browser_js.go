package browser

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
)

// Catch returns what JavaScript throws during a call, or that it lacks what is called.
func Catch(call func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	call()
	return nil
}

// Await waits for a promise. Its rejection counts as handled even if the context ends first.
func Await(ctx context.Context, promise js.Value) (js.Value, error) {
	var (
		value           js.Value
		err             error
		resolve, reject js.Func
		settled         = make(chan struct{})
	)
	settle := func(keep func(js.Value)) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			keep(args[0])
			resolve.Release()
			reject.Release()
			close(settled)
			return nil
		})
	}
	resolve = settle(func(result js.Value) { value = result })
	reject = settle(func(reason js.Value) { err = errors.New(js.Global().Call("String", reason).String()) })
	promise.Call("then", resolve, reject)
	select {
	case <-settled:
		return value, err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// Array copies bytes to a new Uint8Array.
func Array(b []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

// Bytes copies a Uint8Array.
func Bytes(array js.Value) []byte {
	b := make([]byte, array.Length())
	js.CopyBytesToGo(b, array)
	return b
}

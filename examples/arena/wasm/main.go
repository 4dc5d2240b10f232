//go:build js && wasm

// Command wasm gives the page the arena's client. It calls the page's arenaReady
// with the client's functions and the game's constants.
package main

import (
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
)

func main() {
	page := js.Global()
	session, err := client.NewSession(token(), dialers()...)
	check(err)

	page.Call("arenaReady", map[string]any{
		"frame": export(func(args []js.Value) any { // (controls, milliseconds)
			screen, err := session.Frame(controls(args[0]), millis(args[1]))
			check(err)
			text, err := json.Marshal(screen)
			check(err)
			return string(text)
		}),
		"configure": export(func(args []js.Value) any { // (name, budget, truth)
			session.Configure(game.Settings{Name: args[0].String(), Budget: args[1].Int(), Truth: args[2].Bool()})
			return nil
		}),
		"setNetwork": export(func(args []js.Value) any { // (milliseconds, percent)
			session.Network.Set(millis(args[0]), args[1].Float())
			return nil
		}),
		"rules": map[string]any{
			"edge": game.Edge, "viewRadius": game.ViewRadius, "playerRadius": game.PlayerRadius,
			"parties": game.Parties, "maxHealth": game.MaxHealth, "damage": game.Damage,
			"magazine": game.Magazine, "reloadTicks": game.ReloadTicks, "maxName": game.MaxName,
			"minBudget": game.MinBudget, "defaultBudget": game.DefaultBudget, "maxBudget": game.MaxBudget,
		},
	})
	select {} // the page calls back for as long as it is open
}

func export(f func(args []js.Value) any) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) })
}

func controls(v js.Value) client.Controls {
	number := func(name string) float32 { return float32(v.Get(name).Float()) }
	return client.Controls{
		DX: number("dx"), DZ: number("dz"), AimX: number("aimX"), AimZ: number("aimZ"),
		Fire: v.Get("fire").Bool(), Reload: v.Get("reload").Bool(),
	}
}

func millis(v js.Value) time.Duration { return time.Duration(v.Float() * float64(time.Millisecond)) }

// check is for errors that only a bug could cause.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

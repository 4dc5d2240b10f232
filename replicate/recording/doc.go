// Package recording records a stream of package replicate, plays it back, and says
// where its bits go.
//
// A [Tap] follows one stream: what a viewer's client applied ([TapViewer]), what a
// replica applies ([TapReplica]), or the whole world ([TapWorld]). It changes nothing
// that any client gets. From a tap:
//
//   - [Tap.Record] writes a file.
//   - [Tap.Keep] holds the last few seconds in memory, for a kill-cam.
//   - [Tap.Measure] counts the bits of each field.
//
// [Open] reads a file, and a [Player] feeds it to an ordinary replica, whose schema
// may be a later one. The command "earshot inspect" shows one without the game's code.
//
// Only [Tap.Record] starts a goroutine. docs/recording.md specifies the file.
package recording

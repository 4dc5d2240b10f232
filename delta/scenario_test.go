package delta_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

// script plays a transcript. Each line is a command and its numbers, then "->" and
// what happened. A packet or an acknowledgement arrives only when a line says so.
type script struct {
	server  *delta.Baseline[uint32]
	mirror  clientutils.Mirror[uint32]
	packets map[uint32]*delta.Packet[uint32]
	acks    map[uint32]delta.Ack // the client's report after each packet
	now     time.Duration
}

func (s *script) do(command string, args []uint32) string {
	switch command {
	case "start": // history, cap on keys, milliseconds to stall
		*s = script{packets: map[uint32]*delta.Packet[uint32]{}, acks: map[uint32]delta.Ack{}}
		s.server = delta.New[uint32](delta.Config{
			History: int(args[0]), MaxKeys: int(args[1]), StallAfter: time.Duration(args[2]) * time.Millisecond,
		})
	case "send": // the set
		if s.server.Set(args); !s.server.ShouldSend(s.now) {
			return "held back"
		}
		p := new(delta.Packet[uint32])
		s.server.Plan(p)
		s.packets[uint32(p.Seq)] = p
		if p.Full {
			return fmt.Sprintf("#%d full %v", p.Seq, p.Entered)
		}
		return fmt.Sprintf("#%d on #%d +%v -%v", p.Seq, p.Base, p.Entered, p.Left)
	case "deliver":
		err := s.mirror.Apply(s.packets[args[0]])
		s.acks[args[0]], _ = s.mirror.Ack()
		held, _ := s.mirror.Divergence(nil)
		return fmt.Sprintf("%s; holds %v", verdict(err), held)
	case "ack":
		return verdict(s.server.Acknowledge(s.acks[args[0]], s.now))
	case "wrong-ack":
		return verdict(s.server.Acknowledge(delta.Ack{Seq: uint64(args[0])}, s.now))
	case "clock":
		s.now = time.Duration(args[0]) * time.Millisecond
	case "naive":
		s.server.SetPolicy(delta.Naive)
		return s.server.Policy().String()
	case "new-client":
		s.server.Reset()
		s.mirror.Reset()
	case "clear-mirror":
		s.mirror.Clear()
	case "stats":
		return fmt.Sprintf("%+v", s.server.Stats())
	default:
		panic("unknown command " + command)
	}
	return ""
}

func verdict(err error) string {
	if err == nil {
		return "ok"
	}
	return err.Error()
}

func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			want := strings.ReplaceAll(string(data), "\r\n", "\n")
			var s script
			lines := strings.Split(want, "\n")
			for i, line := range lines {
				command, _, _ := strings.Cut(line, "->")
				words := strings.Fields(command)
				if len(words) == 0 || words[0] == "#" {
					continue
				}
				var args []uint32
				for _, word := range words[1:] {
					n, err := strconv.ParseUint(word, 10, 32)
					require.NoError(t, err)
					args = append(args, uint32(n))
				}
				lines[i] = strings.Join(words, " ")
				if result := s.do(words[0], args); result != "" {
					lines[i] = fmt.Sprintf("%-20s -> %s", lines[i], result)
				}
			}
			got := strings.Join(lines, "\n")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
				return
			}
			require.Empty(t, cmp.Diff(want, got))
		})
	}
}

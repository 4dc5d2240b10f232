package generate

import (
	"flag"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

var update = flag.Bool("update", false, "rewrite the generated files in testdata")

type everything struct {
	Float, Angle    float32
	Rotation        wire.Quat
	Small, Wide     int64
	Huge, Signed    int64
	Unsigned        uint64
	Double          float64
	Bool            bool
	String          string
	Ref             replicate.Key
	Bytes           []byte
	List            []string
	ByInt, ByHuge   map[int64][]bool
	ByUint          map[uint64]bool
	ByString        map[string]struct{}
	Inner, Positive struct{ N int }
}

func everyType(from everything) []replicate.Field[everything] {
	type e = everything
	flags := replicate.List("flags", replicate.Self[[]bool], 3, replicate.Bool("", replicate.Self[bool]))
	n := func(s *struct{ N int }) *int { return &s.N }
	return []replicate.Field[e]{
		replicate.Float("float", func(v *e) *float32 { return &v.Float }, -2e6, 2e6, 0.5).Default(from),
		replicate.Angle("angle", func(v *e) *float32 { return &v.Angle }, 8).Default(from),
		replicate.Rotation("rotation", func(v *e) *wire.Quat { return &v.Rotation }, 9).Default(from),
		replicate.Int("int", func(v *e) *int64 { return &v.Small }, math.MinInt32, math.MaxInt32).Default(from),
		replicate.Int("wide", func(v *e) *int64 { return &v.Wide }, 0, math.MaxInt32+1).Default(from),
		replicate.Int("huge", func(v *e) *int64 { return &v.Huge }, 1<<53-1, 1<<53),
		replicate.Int64("long", func(v *e) *int64 { return &v.Signed }).Default(from),
		replicate.Int64("ulong", func(v *e) *uint64 { return &v.Unsigned }).Default(from),
		replicate.Float64("double", func(v *e) *float64 { return &v.Double }).Default(from),
		replicate.Bool("bool", func(v *e) *bool { return &v.Bool }).Default(from),
		replicate.String("string", func(v *e) *string { return &v.String }, 40).Default(from),
		replicate.Ref("ref", func(v *e) *replicate.Key { return &v.Ref }),
		replicate.Bytes("bytes", func(v *e) *[]byte { return &v.Bytes }, 9),
		replicate.List("list", func(v *e) *[]string { return &v.List }, 3, replicate.String("text", replicate.Self[string], 100)),
		replicate.Map("by_int", func(v *e) *map[int64][]bool { return &v.ByInt }, 3, replicate.Int("", replicate.Self[int64], 0, 9), flags),
		replicate.Map("by huge", func(v *e) *map[int64][]bool { return &v.ByHuge }, 3, replicate.Int64("", replicate.Self[int64]), flags),
		replicate.Map("byUint", func(v *e) *map[uint64]bool { return &v.ByUint }, 3, replicate.Int64("", replicate.Self[uint64]), replicate.Bool("on", replicate.Self[bool])),
		replicate.Map("by-string", func(v *e) *map[string]struct{} { return &v.ByString }, 3, replicate.String("", replicate.Self[string], 9)),
		replicate.Struct("outer", func(v *e) *struct{ N int } { return &v.Inner }, replicate.Int("inner", n, 0, 9)),
		replicate.Struct("positive", func(v *e) *struct{ N int } { return &v.Positive }, replicate.Int("n", n, 1, 9)),
	}
}

var hostileNames = []string{
	"", " ", "_", "$", "9", "9 lives", "1", "1.0", "value", "Value", "Value2", "ValueValue", "hp", "Hp", "HP", "h p",
	"class", "new", "this", "readonly", "get", "constructor", "__proto__", "toString", "never", "fields", "replica", "global", "get_Hp",
	"Game", "Readonly", "ReadonlyMap", "Uint8Array", "Array", "Object", "String", "Promise", "schema", "earshot", "System", "Hostile", "IRecord",
	"Bind", "Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "Kind",
	`"`, `'`, `\`, `\u0022`, "`${x}`", "*/", "// x", "%s%!", "</script>", `"); evil(); ("`, "a\nb", "\r\x00\x7f", "\u0085\u2028\u2029", "\u202eabc",
	"é", "e\u0301", "ÿ", "ß", "ı", "ŉ", "×", "здоровье", "体力", "ゲーム", "😀", "𝔞", strings.Repeat("a", 249), strings.Repeat("a", 248) + "b",
}

type flags [100]bool

type nest struct{ Inner []nest }

// hostile has every type, in every role, and every awkward name as a kind and as a field.
func hostile() *replicate.Schema {
	s := replicate.NewSchema()
	s.SetVersion(math.MaxUint32, 1)
	replicate.Define(s, "zeros", everyType(everything{})...)
	replicate.Define(s, "defaults", everyType(everything{
		Float: -1e6, Angle: 1, Rotation: wire.Quat{X: 1, W: 1}, Small: math.MinInt32, Wide: math.MaxInt32 + 1, Signed: math.MinInt64,
		Unsigned: math.MaxUint64, Double: 5e-324, Bool: true, String: "\"\\\n😀",
	})...)
	var fields []replicate.Field[flags]
	for i, name := range hostileNames {
		fields = append(fields, replicate.Bool(name, func(v *flags) *bool { return &v[i] }))
		replicate.Define(s, name, fields[i])
	}
	replicate.DefineEvent(s, "names", replicate.Reliable, fields...)
	var deep []replicate.Field[nest]
	for range 4 {
		deep = []replicate.Field[nest]{replicate.List(strings.Repeat("体", 85), func(n *nest) *[]nest { return &n.Inner }, 2, deep...)}
	}
	replicate.DefineEvent(s, "deep", replicate.Unreliable, deep...)
	replicate.DefineInput[flags](s, "class")
	replicate.DefineEvent[flags](s, "class", replicate.Reliable)
	replicate.DefineMessage[flags](s, "craft reply")
	replicate.DefineRequest(s, "craft", fields[:1], fields[1:2])
	replicate.DefineRequest(s, "__proto__", fields[:1], fields[:0])
	replicate.DefineDownload[flags](s, "class", 9)
	replicate.DefineUpload(s, `"`, 9, fields[0])
	return s
}

func read(t testing.TB, s *replicate.Schema) (*Schema, error) {
	saved, err := s.MarshalBinary()
	require.NoError(t, err)
	return Read(saved)
}

// The tests of the two clients compile these files.
func TestTheGeneratedFilesAreUpToDate(t *testing.T) {
	for name, schema := range map[string]*replicate.Schema{"Hostile": hostile(), "Empty": replicate.NewSchema()} {
		s, err := read(t, schema)
		require.NoError(t, err)
		typeScript, err := TypeScript(s)
		require.NoError(t, err)
		csharp, err := CSharp(s, name+".class")
		require.NoError(t, err)
		for path, got := range map[string][]byte{"testdata/" + strings.ToLower(name) + ".ts": typeScript, "testdata/" + name + ".cs": csharp} {
			if *update {
				require.NoError(t, os.WriteFile(path, got, 0o644))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), string(got), "if %s is meant to change, run with -update", path)
		}
	}
}

func TestIdentifiersArePascalCaseAndDiffer(t *testing.T) {
	names := newScope("Game")
	for _, c := range [][2]string{
		{"aim.yaw", "AimYaw"}, {"aim_yaw", "AimYawKind"}, {"aimYaw", "AimYawKind2"}, {"AimYawKind2", "AimYawKind2Kind"}, {"aim yaw", "AimYawKind3"},
		{"game", "GameKind"}, {"", "Kind"}, {"2d", "Kind2d"}, {"здоровье", "Здоровье"}, {"a😀b", "AB"},
	} {
		assert.Equal(t, c[1], names.claim(identifier(c[0], "Kind"), "Kind"))
	}
}

func TestWhatCannotBeWrittenIsAnErrorThatNamesIt(t *testing.T) {
	bad := replicate.Bool("b\xffd", replicate.Self[bool])
	for _, define := range []func(s *replicate.Schema){
		func(s *replicate.Schema) { replicate.Define[bool](s, "b\xffd") },
		func(s *replicate.Schema) { replicate.DefineRequest[bool](s, "ask", nil, []replicate.Field[bool]{bad}) },
		func(s *replicate.Schema) {
			replicate.Define(s, "k", replicate.List("l", replicate.Self[[]bool], 1, bad))
		},
	} {
		s := replicate.NewSchema()
		define(s)
		_, err := read(t, s)
		assert.ErrorContains(t, err, `"b\xffd" is not UTF-8`)
	}

	schema := replicate.NewSchema()
	replicate.Define(schema, "k", replicate.String("motto", replicate.Self[string], 9).Default("\xff"))
	s, err := read(t, schema)
	require.NoError(t, err)
	_, err = CSharp(s, "Game")
	assert.ErrorContains(t, err, `field "motto": its default, "\xff", is not UTF-8`)
	for _, namespace := range []string{"", "My Game", "A..B", "9", "A{}", "A\n", "Earshot", "System.IO", strings.Repeat("A", 256)} {
		_, err = CSharp(s, namespace)
		assert.ErrorContains(t, err, "the namespace", "%q", namespace)
	}
}

// Whatever a schema holds, outside its string literals the code has only identifiers and
// the generator's own punctuation, and no type is declared twice.
func FuzzGenerate(f *testing.F) {
	small := replicate.NewSchema()
	replicate.Define(small, "all", everyType(everything{String: "a"})...)
	for _, s := range []*replicate.Schema{hostile(), small} {
		saved, err := s.MarshalBinary()
		require.NoError(f, err)
		f.Add(saved)
	}
	literal := regexp.MustCompile(`"([^"\\\n\r\x{2028}\x{2029}]|\\.)*"`)
	foreign := regexp.MustCompile(`[^\pL0-9_$ \n.,:;(){}<>\[\]=*+-]`)
	declared := regexp.MustCompile(`(?m)^(?:export interface|    public (?:sealed )?partial \w+) (\S+)`)
	f.Fuzz(func(t *testing.T, saved []byte) {
		s, err := Read(saved)
		if err != nil {
			return
		}
		typeScript, _ := TypeScript(s)
		csharp, _ := CSharp(s, "N")
		for _, source := range []string{string(typeScript), string(csharp)} {
			_, body, _ := strings.Cut(strings.Replace(source, "namespace N", "\n", 1), "\n\n")
			body = literal.ReplaceAllString(body, "")
			require.Empty(t, foreign.FindString(body))
			types := map[string]bool{}
			for _, match := range declared.FindAllStringSubmatch(body, -1) {
				require.False(t, types[match[1]], match[1])
				types[match[1]] = true
			}
			if source != "" {
				require.Len(t, types, len(s.records)+1)
			}
		}
	})
}

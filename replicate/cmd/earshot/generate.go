package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/earshot-go/earshot/replicate/cmd/earshot/internal/generate"
	"github.com/earshot-go/earshot/replicate/internal/format2"
)

func setUpGenerate(flags *flag.FlagSet) func([]string, io.Writer) error {
	output := flags.String("o", "", "the `file` to write, in place of standard output")
	language := flags.String("lang", "", "typescript or csharp; by default, what the ending of -o says")
	namespace := flags.String("namespace", "Generated", "for C#")
	return func(args []string, stdout io.Writer) error {
		if len(args) != 1 {
			return usageError("give one saved schema, after the flags")
		}
		write := generate.TypeScript
		switch cmp.Or(*language, map[string]string{".ts": "typescript", ".mts": "typescript", ".cs": "csharp"}[filepath.Ext(*output)]) {
		case "typescript":
		case "csharp":
			write = func(s *generate.Schema) ([]byte, error) { return generate.CSharp(s, *namespace) }
		default:
			return usageError("give -lang typescript or -lang csharp, or an -o that ends in .ts or .cs")
		}
		if sameFile(args[0], *output) {
			return usageError("-o names the schema itself")
		}
		s, err := readSchema(args[0])
		if err != nil {
			return err
		}
		source, err := write(s)
		switch {
		case err != nil:
		case *output == "":
			_, err = stdout.Write(source)
		default:
			err = os.WriteFile(*output, source, 0o666)
		}
		return err
	}
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func readSchema(path string) (*generate.Schema, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := io.ReadAll(io.LimitReader(file, format2.MaxDescription+1))
	if err != nil {
		return nil, err
	}
	s, err := generate.Read(saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

package main

import (
	"errors"
	"math"
	"os"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

// recordViewer starts a file, if it has a name, and returns what ends it.
func recordViewer(viewer *replicate.Viewer, name string) (finish func() error, err error) {
	if name == "" {
		return func() error { return nil }, nil
	}
	tap, err := recording.TapViewer(viewer)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	// Simulated time can outrun a disk, and a gap would make the run unrepeatable.
	recorder, err := tap.Record(file, recording.Config{Queue: math.MaxInt32})
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		tap.Close()
		return errors.Join(recorder.Wait(), file.Close())
	}, nil
}

func isRecording(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		_, err = recording.Open(file, info.Size())
	}
	return err == nil
}

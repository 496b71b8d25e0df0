// Package newfile writes files that must not replace one of the user's.
package newfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Write is [Stream] for content that is at hand.
func Write(name string, data []byte, mode fs.FileMode) error {
	return Stream(name, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream creates a file and has write fill it. The error is [fs.ErrExist] if the
// name is taken. After any other error no file is left, since the next run would
// take half a file for the user's own.
func Stream(name string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

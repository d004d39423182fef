// Package flat lays slices of plain structs out in one block of bytes, and reads
// them back without copying. The layout is this machine's own, which suits a cache.
package flat

import (
	"encoding/binary"
	"unsafe"
)

const alignment = 8

// Overhead is the size of the length that stands before each slice.
const Overhead = alignment

// A Codec reads or writes a sequence of values. Describing a record once, as a
// function of a Codec, keeps its reader and its writer in step.
type Codec struct {
	data    []byte
	size    int
	mode    mode
	damaged bool
}

type mode uint8

const (
	measuring mode = iota
	writing
	reading
)

// Encode returns the bytes of the record that layout describes.
func Encode(layout func(*Codec)) []byte {
	c := &Codec{}
	layout(c)
	// A slice of words, unlike one of bytes, is sure to be aligned.
	words := make([]uint64, c.size/alignment)
	c = &Codec{mode: writing, data: bytesOf(words)}
	layout(c)
	return c.data
}

// Decode fills the record that layout describes with views of data, which must be
// aligned and must not change. It reports whether data had the right shape.
func Decode(data []byte, layout func(*Codec)) bool {
	c := &Codec{mode: reading, data: data}
	layout(c)
	return !c.damaged && c.size == len(data)
}

// Slice reads or writes a slice. T must hold no pointers.
func Slice[T any](c *Codec, slice *[]T) {
	if c.mode != reading {
		c.write(bytesOf(*slice))
		return
	}
	*slice = nil
	if data := c.read(); len(data) > 0 {
		*slice = unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/int(unsafe.Sizeof(*new(T))))
	}
}

// Value reads or writes one value. T must hold no pointers.
func Value[T any](c *Codec, value *T) {
	one := unsafe.Slice(value, 1)
	Slice(c, &one)
	if len(one) != 1 {
		c.damaged = true
	} else if c.mode == reading {
		*value = one[0]
	}
}

// String reads or writes a string.
func String(c *Codec, text *string) {
	data := unsafe.Slice(unsafe.StringData(*text), len(*text))
	if Slice(c, &data); c.mode == reading {
		*text = unsafe.String(unsafe.SliceData(data), len(data))
	}
}

func (c *Codec) write(data []byte) {
	if c.mode == writing {
		binary.NativeEndian.PutUint64(c.data[c.size:], uint64(len(data)))
		copy(c.data[c.size+alignment:], data)
	}
	c.size += alignment + padded(len(data))
}

func (c *Codec) read() []byte {
	start := c.size + alignment
	if c.damaged = c.damaged || start > len(c.data); c.damaged {
		return nil
	}
	length := binary.NativeEndian.Uint64(c.data[c.size:])
	if c.damaged = length > uint64(len(c.data)-start); c.damaged {
		return nil
	}
	c.size = start + padded(int(length))
	return c.data[start : start+int(length)]
}

func padded(size int) int { return (size + alignment - 1) / alignment * alignment }

func bytesOf[T any](slice []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(slice))), len(slice)*int(unsafe.Sizeof(*new(T))))
}

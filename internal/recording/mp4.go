package recording

import (
	"encoding/binary"
	"os"
)

// contents is what the top-level boxes of an MP4 file show.
type contents struct {
	hasPictures bool
	// whole means that its writer closed it, and that all of it is here.
	whole bool
}

// inspect reads only the headers of the boxes. A file that cannot be read has nothing.
func inspect(path string) contents {
	file, err := os.Open(path)
	if err != nil {
		return contents{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return contents{}
	}
	has := map[string]bool{}
	var at int64
	for {
		var header [16]byte
		if read, _ := file.ReadAt(header[:], at); read < 8 {
			break
		}
		size := int64(binary.BigEndian.Uint32(header[:]))
		if size == 1 {
			size = int64(binary.BigEndian.Uint64(header[8:]))
		}
		if size < 8 || size > info.Size()-at {
			break
		}
		has[string(header[4:8])] = true
		at += size
	}
	pictures := has["moov"] && has["mdat"]
	// A file of fragments could stop after any of them, so only its closing index tells.
	return contents{hasPictures: pictures, whole: pictures && at == info.Size() && (has["mfra"] || !has["moof"])}
}

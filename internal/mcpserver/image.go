package mcpserver

import (
	"bytes"
	"image"
	"image/jpeg"
	_ "image/png" // screenshots

	"github.com/browserflow/browserflow/internal/fault"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/image/draw"
)

const (
	// A model API refuses every later turn of a conversation that holds a larger image.
	maxImageSide = 2000
	// As base64, this stays under the 1 MB that some hosts allow a result.
	maxImageBytes = 700_000
	// maxDecodedPixels bounds the memory that shrinking takes.
	maxDecodedPixels = 100_000_000
)

// imageBlock shrinks an image until every client can take it, and says by what factor.
func imageBlock(data []byte) (_ *mcp.ImageContent, scale float64, _ error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, 0, unreadableImage(err)
	}
	scale = min(1, maxImageSide/float64(max(size.Width, size.Height)))
	if scale == 1 && len(data) <= maxImageBytes {
		return &mcp.ImageContent{Data: data, MIMEType: "image/" + format}, scale, nil
	}
	if size.Width*size.Height > maxDecodedPixels {
		return nil, 0, fault.New(fault.TooLarge, "The image is %d by %d pixels, too large to show. Picture a part of the page.", size.Width, size.Height)
	}
	source, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, 0, unreadableImage(err)
	}
	for ; ; scale *= 0.75 {
		small := image.NewRGBA(image.Rect(0, 0, max(1, int(float64(size.Width)*scale)), max(1, int(float64(size.Height)*scale))))
		draw.Draw(small, small.Bounds(), image.White, image.Point{}, draw.Src)
		draw.BiLinear.Scale(small, small.Bounds(), source, source.Bounds(), draw.Over, nil)
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, small, &jpeg.Options{Quality: 80}); err != nil {
			return nil, 0, err
		}
		if encoded.Len() <= maxImageBytes {
			return &mcp.ImageContent{Data: encoded.Bytes(), MIMEType: "image/jpeg"}, scale, nil
		}
	}
}

func unreadableImage(cause error) error {
	return fault.New(fault.InvalidArgument, "The file is not a whole PNG or JPEG image, so it cannot be shown.").Because(cause)
}

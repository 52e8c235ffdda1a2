package secret

import (
	"errors"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

const otpScheme = "otpauth://"

var errBadSeed = errors.New("it is not a TOTP seed, in base32 or as an otpauth://totp/ URI")

// seed makes one-time codes (RFC 6238).
type seed struct {
	base32  string
	options totp.ValidateOpts
}

func isSeed(key, value string) bool {
	return strings.Contains(strings.ToLower(key), "totp") || strings.HasPrefix(value, otpScheme)
}

// parseSeed takes the URI in a site's QR code, or the groups of letters that it shows beside it.
func parseSeed(value string) (*seed, error) {
	parsed := &seed{base32: strings.NewReplacer(" ", "", "-", "").Replace(value), options: totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if strings.HasPrefix(value, otpScheme) {
		key, err := otp.NewKeyFromURL(value)
		if err != nil || key.Type() != "totp" {
			return nil, errBadSeed
		}
		parsed = &seed{key.Secret(), totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm(), Encoder: key.Encoder()}}
	}
	if _, err := totp.GenerateCodeCustom(parsed.base32, time.Now(), parsed.options); err != nil || parsed.base32 == "" {
		return nil, errBadSeed
	}
	return parsed, nil
}

// code is the code that was valid so many periods ago.
func (s *seed) code(periodsAgo int) string {
	at := time.Now().Add(-time.Duration(periodsAgo) * time.Duration(s.options.Period) * time.Second)
	code, _ := totp.GenerateCodeCustom(s.base32, at, s.options) // parseSeed has tried the seed
	return code
}

//go:build race

package soak

// raceFactor allows for the race detector's own memory.
const raceFactor = 8

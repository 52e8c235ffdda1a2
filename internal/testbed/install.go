package testbed

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gofrs/flock"
)

// Root is the repository's folder.
func Root() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(source, "..", "..", "..")
}

// NPM installs the locked packages of tools/testdeps/<group>, without running their
// scripts, unless that is done. It returns that folder, which holds node_modules.
func NPM(t testing.TB, group string) string {
	t.Helper()
	dir := filepath.Join(Root(), "tools", "testdeps", group)
	lock, err := os.ReadFile(filepath.Join(dir, "package-lock.json"))
	must(t, err)
	cmd := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	cmd.Dir = dir
	installOnce(t, "npm-"+group, filepath.Join(dir, "node_modules"), lock, cmd)
	return dir
}

// Conda returns the path of a program: the one on PATH, or else one installed
// from conda-forge with micromamba. Its package has the same name, unless one is given.
func Conda(t testing.TB, program string, packageName ...string) string {
	t.Helper()
	if path, err := exec.LookPath(program); err == nil {
		return path
	}
	name := cmp.Or(append(packageName, program)...)
	prefix := filepath.Join(cacheDir(t), "conda", program)
	cmd := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", name)
	installOnce(t, "conda-"+program, prefix, []byte(name), cmd)
	return filepath.Join(prefix, "bin", program)
}

// installOnce runs install unless dir already holds the version. Test processes take turns.
func installOnce(t testing.TB, name, dir string, version []byte, install *exec.Cmd) {
	t.Helper()
	turn := flock.New(filepath.Join(cacheDir(t), name+".lock"))
	must(t, turn.Lock())
	defer turn.Close()
	stamp := filepath.Join(dir, ".installed")
	if installed, _ := os.ReadFile(stamp); bytes.Equal(installed, version) {
		return
	}
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", install, err, output)
	}
	must(t, os.WriteFile(stamp, version, 0o600))
}

func cacheDir(t testing.TB) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	dir := filepath.Join(cache, "browserflow-test")
	must(t, os.MkdirAll(dir, 0o700))
	return dir
}

// Package editors tests the plugins in real editors, beside gopls.
package editors

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/ctx-lsp/ctx-lsp/internal/clitest"
)

// newShop makes the project, with 84% of the day's budget spent and one decision remembered.
func newShop(t *testing.T) *clitest.Project {
	archive, err := os.ReadFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	p := clitest.New(t, string(archive))
	// gopls writes to its cache for a moment after its editor has gone, which would fail the test's own cleanup.
	t.Cleanup(func() {
		for range 20 {
			time.Sleep(250 * time.Millisecond)
			if os.RemoveAll(p.Home) == nil {
				break
			}
		}
	})
	p.Commit()
	for model, tokens := range map[string]int{"claude-sonnet-4-5": 340_000, "claude-haiku-4-5": 60_000} {
		p.Write("~/.claude/projects/shop/"+model+".jsonl", fmt.Sprintf(
			`{"type":"assistant","timestamp":%q,"sessionId":"s","requestId":%[2]q,"message":{"id":%[2]q,"model":%[2]q,`+
				`"usage":{"input_tokens":%[3]d,"output_tokens":10000}}}`+"\n", time.Now().Format(time.RFC3339), model, tokens))
	}
	p.OK("remember", "--about", "Service.Place", "Placing an order must stay idempotent, because the payment provider retries webhooks")

	// A zone in which it is noon keeps the test from running over midnight.
	p.Env = append(p.Env, fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12))
	p.Env = append(p.Env, "GOPLS="+clitest.Need(t, "gopls"), "GOPROXY=off", "GOTOOLCHAIN=local", "LANG=C.UTF-8")
	p.Write("~/.config/go/telemetry/mode", "off")
	return p
}

func abs(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	cmd.WaitDelay = 5 * time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func TestNeovim(t *testing.T) {
	t.Parallel()
	nvim := clitest.Need(t, "nvim")
	p := newShop(t)
	p.Env = append(p.Env, "PATH="+filepath.Dir(clitest.Binary(t))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	out := run(t, p.Program(nvim, "--clean", "--headless", "-n", "-l", abs(t, "neovim/test/drive.lua")))
	clitest.Contains(t, out, "all steps passed")
}

// TestVSCode packages the extension, installs it in code-server and drives it in
// Chromium. With SCREENSHOTS set to a folder, it leaves pictures there.
func TestVSCode(t *testing.T) {
	t.Parallel()
	node := clitest.Need(t, "node")
	programs := []string{"CODE_SERVER=" + clitest.Need(t, "code-server"), "CHROMIUM=" + clitest.Need(t, "chromium")}
	if _, err := os.Stat("vscode/node_modules"); err != nil {
		clitest.Missing(t, "`npm ci` has not been run in editors/vscode")
	}
	p := newShop(t)
	vsix := p.Path("~/ctx-lsp.vsix")
	run(t, exec.CommandContext(t.Context(), node, "vscode/scripts/package.mjs", vsix))

	p.Env = append(append(p.Env, programs...), "VSIX="+vsix, "SCREENSHOTS="+os.Getenv("SCREENSHOTS"))
	p.Write("~/.profile", "PATH='"+os.Getenv("PATH")+"'\n") // VS Code takes its environment from a login shell
	drive := offline(node, abs(t, "vscode/test/drive.mjs"))
	clitest.Contains(t, run(t, p.Program(drive[0], drive[1:]...)), "all steps passed")
}

// offline gives a command a network of its own with only loopback, where the system allows that.
func offline(command ...string) []string {
	wrapper := []string{"unshare", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	if runtime.GOOS != "linux" || exec.Command(wrapper[0], append(wrapper[1:], "true")...).Run() != nil {
		return command
	}
	return append(wrapper, command...)
}

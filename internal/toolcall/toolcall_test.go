package toolcall

import "testing"

func TestCommandsAreClassified(t *testing.T) {
	for arguments, want := range map[string]Task{
		`{"command":"CI=1 npm run test:unit -- --watch=false | head"}`:     Test,
		`{"command":"uv run python -m pytest -q"}`:                         Test,
		`"{\"command\":[\"bash\",\"-lc\",\"rg -n pytest src\"]}"`:          Explore,
		`"{\"cmd\":\"sed -n '1,80p' a.go\",\"workdir\":\"/app\"}"`:         Explore,
		`"{\"command\":[\"apply_patch\",\"*** Begin Patch\\n\"]}"`:         Edit,
		`"await tools.exec_command({cmd: \"cargo test\"})"`:                Test,
		`{"command":"cd web\n./gradlew build 2>&1 | tail -5"}`:             Build,
		`{"command":"git --no-pager diff main"}`:                           Review,
		`{"command":"git commit -m 'go test'","description":"Run pytest"}`: Shell,
		`{"command":"docker ps | grep db"}`:                                Shell,
	} {
		if got, _ := Classify([]byte("shell"), []byte(arguments)); got != want {
			t.Errorf("%s is %v, want %v", arguments, got, want)
		}
	}
}

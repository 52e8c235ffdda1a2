package capture

import (
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/testbed"
)

// busyPage goes wrong by itself in every way, but only while an action is under way, so no habit gives that away.
// The page and its buttons go wrong through the very same code. Its pace is one that Firefox's
// remote agent keeps up with on a busy machine.
const busyPage = `<title>Busy</title>
<button onclick="during(() => {})">Quiet</button>
<button onclick="during(() => fail('/fail'))">Fetch</button>
<button onclick="during(() => fetch('/fail', {signal: AbortSignal.abort()}).catch(() => {}))">Abort</button>
<button onclick="during(() => {}); complain()">Complain</button>
<button onclick="during(() => {}); (async () => raise())()">Reject</button>
<button onclick="during(() => {}); raise()">Throw</button>
<script>
const seen = {poll: 0, xhr: 0, stream: 0, worker: 0};
let armed = false;
const complain = () => console.error('went wrong');
const raise = () => { throw new Error('went wrong') };
const fail = (url) => fetch(url).then(complain).then(raise);
const code = (source) => URL.createObjectURL(new Blob([source]));

async function during(act) {
	armed = true;
	channel.postMessage(true);
	const before = {...seen};
	do await (await fetch('/ok')).text(); while (Object.keys(seen).some((kind) => seen[kind] < before[kind] + 2));
	act();
}

setInterval(() => armed && fail('/fail').finally(() => seen.poll++), 180);
setInterval(() => {
	const xhr = Object.assign(new XMLHttpRequest(), {onreadystatechange: () => xhr.readyState === 4 && complain(), onload: () => (seen.xhr++, raise())});
	if (armed) xhr.open('GET', '/fail'), xhr.send();
}, 200);
new EventSource('/ticks').addEventListener('tick', async () => armed && (seen.stream++, complain(), await 0, raise()));
const channel = new BroadcastChannel('arm');
new Worker(code(` + "`" + `new BroadcastChannel('arm').onmessage = ({target}) => {
	target.close();
	setInterval(async () => { await fetch('${origin}/fail?worker'); console.error('in a worker'); postMessage(0); setTimeout(() => null.x) }, 220);
}` + "`" + `)).onmessage = () => (seen.worker++, complain());
</script>`

func TestOnlyTheActionsOwnErrorsAreBlamedOnIt(t *testing.T) {
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		_, conn := testbed.Open(t, testbed.Spec(kind)) // The watch would stay in a shared one.
		b, site := newBench(t), serveSite(t)
		driver, err := page.Attach(t.Context(), conn, page.Options{Kind: kind})
		must(t, err)
		defer driver.Close()
		tap, err := b.Attach(t.Context(), workspaceName, conn, Source{Kind: kind, Background: driver.Background, Action: driver.Action})
		must(t, err)
		defer tap.Close()
		blamed := func(call func() error) (counts api.ErrorCounts) {
			tap.Begin()
			must(t, call())
			if hint := tap.End(t.Context()); hint != nil {
				counts = api.ErrorCounts{Errors: hint.Errors, FailedRequests: hint.FailedRequests}
			}
			return counts
		}

		_, err = driver.Navigate(t.Context(), b.call, api.NavigateArgs{URL: site + "/busy"})
		must(t, err)
		same(t, "a worker that the call makes", blamed(func() error {
			_, err := driver.ExecuteScript(t.Context(), b.call, api.ExecuteScriptArgs{Script: `await new Promise((done) => {
				new Worker(code("console.error(1); fetch(origin + '/fail').then(() => postMessage(0))")).onmessage = done })`})
			return err
		}), api.ErrorCounts{Errors: 1, FailedRequests: 1})
		same(t, "a call that only waits", blamed(func() error {
			_, err := driver.Assert(t.Context(), b.call, api.AssertArgs{Script: `await fetch('/fail'); complain(); return true`, WaitTimeout: 20})
			return err
		}), api.ErrorCounts{})
		for range testbed.Repeats(1, 20) {
			for _, each := range []struct {
				button string
				want   api.ErrorCounts
			}{
				{"Quiet", api.ErrorCounts{}}, {"Fetch", api.ErrorCounts{Errors: 2, FailedRequests: 1}}, {"Abort", api.ErrorCounts{}},
				{"Complain", api.ErrorCounts{Errors: 1}}, {"Reject", api.ErrorCounts{Errors: 1}}, {"Throw", api.ErrorCounts{Errors: 1}},
			} {
				same(t, each.button, blamed(func() error {
					_, err := driver.Interact(t.Context(), b.call, api.InteractArgs{Action: "click", Selector: &api.Selector{Text: each.button}, WaitTimeout: 20})
					return err
				}), each.want)
			}
		}
		for _, entry := range b.console(api.ReadConsoleArgs{}).Entries {
			if strings.Contains(toJSON(entry), "browserflow") {
				t.Errorf("a row shows our own script: %s", toJSON(entry))
			}
		}
	})
}

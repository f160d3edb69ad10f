package pool_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The memory orders and scenarios of testdata/protocol.pml.
const (
	relaxed = '0' + iota
	acqRel
	seqCst
)

const (
	polling = iota
	helping
	fenced
	standby
	failure
	crowd
	scenarios
)

// A site is an atomic access of the model.
type site struct {
	name, file string
	// source is the text around it, with % for the macro or Go function that gives its order.
	source string
	// needs, if not 0, is an order without which the scenario must go wrong.
	needs    byte
	scenario int
}

var sites = []site{
	{"submit", "wait.c", "%(stream->submitted, 1) + 1", seqCst, polling},
	{"submit_reads_idle", "idle.c", "%(pool->idle);\n    return searchers_of(idle) == 0", 0, 0},
	{"submit_reads_standby", "idle.c", "> 0 || %(pool->standby_asleep)", 0, 0},
	{"offer_reads_bit", "ready.c", "return %(*word_of(", seqCst, polling},
	{"offer_sets_bit", "ready.c", "if (!ready_has(stream)) %(", seqCst, polling},
	{"find_reads_bits", "ready.c", "%(table->ready[", seqCst, polling},
	{"find_clears_bit", "ready.c", "%(*word_of(stream, priority), ~", seqCst, polling},
	{"wake_reads_idle", "idle.c", "%(pool->idle);\n        if (searchers_of(idle) >=", seqCst, polling},
	{"wake_counts_off", "idle.c", "%(pool->idle, idle, ", 0, 0},
	{"wake_reads_standby", "idle.c", "((%(pool->standby_asleep) &&", seqCst, standby},
	{"wake_takes_standby", "idle.c", "%(pool->standby_asleep, 0)", 0, 0},
	{"unpark_reads_bits", "idle.c", "%(pool->parked[word]),", 0, 0},
	{"unpark_takes_bit", "idle.c", "%(pool->parked[word], ~", 0, 0},
	{"park_sets_bit", "idle.c", "%(runner->pool->parked[", 0, 0},
	{"start_search", "idle.c", "%(pool->idle, SEARCHER)", 0, 0},
	{"stop_search", "idle.c", "%(pool->idle, becomes", seqCst, polling},
	{"standby_sleeps", "pool.c", "%(pool->standby_asleep, 1)", seqCst, standby},
	{"standby_wakes", "pool.c", "%(pool->standby_asleep, 0)", 0, 0},
	{"work_reads_state", "stream.c", "%(stream->state);\n    if (state != 0) return", 0, 0},
	{"work_reads_ended", "stream.c", "return %(stream->progress.ended) <", 0, 0},
	{"work_reads_submitted", "stream.c", "%(stream->submitted) && !stream_blocked", seqCst, polling},
	{"enter_reads_state", "stream.c", "%(stream->state);\n        if (state != 0 &&", 0, 0},
	{"enter", "stream.c", "%(stream->state, state, state +", acqRel, helping},
	{"drive_reads_submitted", "stream.c", "smaller(limit, %(stream->submitted))", acqRel, polling},
	{"open", "stream.c", "%(stream->state, HELD | OPEN", acqRel, helping},
	{"claim", "stream.c", "%(slice->next, chunk)", 0, 0},
	{"close", "stream.c", "%(stream->state, ~OPEN)", 0, 0},
	{"leave", "stream.c", "%(stream->state, -MEMBER)", acqRel, helping},
	{"end_task_ends", "stream.c", "%(stream->progress.ended, ticket)", seqCst, standby},
	{"end_reads_notify_at", "stream.c", "ticket >= %(stream->notify_at)", seqCst, standby},
	{"release_stream", "stream.c", "%(stream->state, 0)", acqRel, helping},
	{"blocked_reads_blocker", "blocking.c", "blocker = %(stream->blocker)", 0, 0},
	{"blocked_reads_ended", "blocking.c", "%(blocker->progress.ended)", seqCst, fenced},
	{"blocked_reads_ticket", "blocking.c", "< %(stream->blocked_until)", 0, 0},
	{"block_reads_ended", "blocking.c", "%(other->progress.ended) >=", acqRel, fenced},
	{"block_sets_ticket", "blocking.c", "%(stream->blocked_until, ticket)", 0, 0},
	{"block_sets_blocker", "blocking.c", "%(stream->blocker, other)", 0, 0},
	{"unblock_clears_blocker", "blocking.c", "%(stream->blocker, NULL)", 0, 0},
	{"request_reads", "blocking.c", "asked = %(stream->notify_at)", 0, 0},
	{"request_lowers", "blocking.c", "%(stream->notify_at, asked", seqCst, standby},
	{"notify_resets", "blocking.c", "%(stream->notify_at, UINT64_MAX)", 0, 0},
	{"notify_counts", "blocking.c", "%(stream->notifications, 1)", 0, 0},
	{"notify_reads_sleepers", "blocking.c", "%(stream->sleepers) > 0", 0, 0},
	{"sleep_counts", "blocking.c", "%(stream->sleepers, 1)", 0, 0},
	{"sleep_reads_notifications", "blocking.c", "= %(stream->notifications)", 0, 0},
	{"sleep_reads_ended", "blocking.c", "%(stream->progress.ended) >= ticket", seqCst, standby},
	{"go_reads_ended", "stream.go", "%(word(&s.progress.ended))", acqRel, polling},
	{"go_marks_fence", "fence.go", "%(word(&fences[i].failed), 1)", 0, 0},
	{"go_resumes", "fence.go", "%(word(&s.progress.skip_through),", 0, 0},
	{"end_sets_failed_at", "stream.c", "%(stream->progress.failed_at, ticket)", 0, 0},
	{"end_sets_skip_through", "stream.c", "%(stream->progress.skip_through, UINT64_MAX)", 0, 0},
	{"skip_reads_through", "stream.c", "<= %(stream->progress.skip_through)", 0, 0},
	{"skip_reads_failed_at", "stream.c", ">= %(stream->progress.failed_at)", 0, 0},
	{"skip_reads_fence", "stream.c", "%(fences[i].failed)", 0, 0},
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// command runs a program in a folder, and returns what it printed.
func command(t *testing.T, folder string, words ...string) string {
	t.Helper()
	c := exec.CommandContext(t.Context(), words[0], words[1:]...)
	c.Dir = folder
	output, err := c.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(words, " "), err, output)
	}
	return string(output)
}

// orderInSource returns the memory order that the real code gives a site.
func (s site) orderInSource(t *testing.T) byte {
	pattern := regexp.MustCompile(strings.Replace(regexp.QuoteMeta(s.source), "%", `([\w.]+)`, 1))
	found := pattern.FindAllStringSubmatch(readFile(t, s.file), -1)
	if len(found) != 1 {
		t.Fatalf("%s has %q %d times: bring the model up to date", s.file, s.source, len(found))
	}
	if strings.HasPrefix(found[0][1], "atomic.") {
		return seqCst // as Go's memory model says
	}
	macro := regexp.MustCompile(`(?s)#define ` + found[0][1] + `\(.*?__ATOMIC_(\w+)`).FindStringSubmatch(readFile(t, "internal.h"))
	if macro == nil {
		t.Fatalf("%s is no atomic operation", found[0][1])
	}
	return cmp.Or(map[string]byte{"SEQ_CST": seqCst, "RELAXED": relaxed}[macro[1]], acqRel)
}

// buildVerifier returns the folder of the program that spin makes of the model.
func buildVerifier(t *testing.T) string {
	folder, model := t.TempDir(), readFile(t, "testdata/protocol.pml")
	header, tracking := fmt.Sprintf("#define SITES %d\n", len(sites)), ""
	for i, s := range sites {
		use := regexp.MustCompile(`\(` + s.name + `, (\w+)( \+)?`).FindStringSubmatch(model)
		if use == nil {
			t.Fatalf("the model lacks %s", s.name)
		}
		header += fmt.Sprintf("#define %s %d\n", s.name, i)
		tracking += fmt.Sprintf("tracked = tracked | (order[%d] < SEQ_CST -> %d << %s : 0)\n", i, 1+len(use[2]), use[1]) // 3 for a pair
	}
	for name, text := range map[string]string{"sites.h": header, "tracking.h": tracking, "protocol.pml": model, "memory.pml": readFile(t, "testdata/memory.pml")} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command(t, folder, "spin", "-a", "-o2", "protocol.pml")
	command(t, folder, "gcc", "-w", "-DSAFETY", "-DNOFAIR", "-DNOBOUNDCHECK", "-o", "verifier", "pan.c")
	return folder
}

func TestHandOffsHoldUnderWeakMemory(t *testing.T) {
	folder := buildVerifier(t)
	var orders []byte
	for _, s := range sites {
		orders = append(orders, s.orderInSource(t))
	}
	verify := func(scenario int) (report string, faulty bool) {
		report = command(t, folder, "env", fmt.Sprint("SCENARIO=", scenario), "ORDERS="+string(orders), "./verifier", "-n", "-w22", "-m100000")
		faulty = strings.Contains(report, "assertion violated") || strings.Contains(report, "invalid end state (at")
		if !faulty && (!strings.Contains(report, "errors: 0") || strings.Contains(report, "too small") || strings.Contains(report, "not completed")) {
			t.Fatalf("the search of scenario %d did not end:\n%s", scenario, report)
		}
		return report, faulty
	}
	for scenario := range scenarios {
		if report, faulty := verify(scenario); faulty {
			t.Fatalf("scenario %d goes wrong:\n%s", scenario, report)
		}
	}
	for i, s := range sites {
		if s.needs == 0 {
			continue
		}
		actual := orders[i]
		orders[i] = s.needs - 1
		if _, faulty := verify(s.scenario); !faulty {
			t.Errorf("the model misses the fault when %s is weakened", s.name)
		}
		orders[i] = actual
	}
}

# The parts of a program; see hardware/emit.c.
program: |
  // A workload that times itself, and prints its functions' true shares as JSON. Written by simprof play --emit go.
  //
  //	go build workload.go
  //	CPUPROFILE=cpu.pprof ./workload [SECONDS [SEED]] > truth.json
  //	simprof analyze cpu.pprof --expect truth.json
  //
  // Times are in microseconds.
  package main

  import (
  	"fmt"
  	"log"
  	"math"
  	"math/rand"
  	"os"
  	"runtime"
  	"runtime/pprof"
  	"strconv"
  	"strings"
  	"sync"
  	"time"
  )

  // Otherwise steps end at deadlines.
  const workSetsPace = $work_sets_pace

  // Otherwise shares are of CPU time.
  const wallClock = $wall_clock

  // A longer gap between two looks at the clock was spent off the CPU.
  const absence = $absence

  type thread struct {
  	deadline, lastLook, passBegin float64
  	cpu, wall                     float64 // in the current step
  	x                             uint32
  }

  type function func(t *thread, step int)

  var lock sync.Mutex
  var cpuTime, wallTime [$steps]float64
  var visits [$steps]int64
  var random *rand.Rand
  var origin = time.Now()
  var end float64

  // ---- Chance

  func uniform(low, high float64) float64 {
  	lock.Lock()
  	defer lock.Unlock()
  	return low + (high-low)*random.Float64()
  }

  func exponential(mean float64) float64 { return -mean * math.Log(1-uniform(0, 1)) }

  func gaussian() float64 { return math.Sqrt(exponential(2)) * math.Cos(uniform(0, 2*math.Pi)) }

  func lognormal(logMean, logSD float64) float64 { return math.Exp(logMean + logSD*gaussian()) }

  func normal(mean, sd float64) float64 {
  	for {
  		if value := mean + sd*gaussian(); value >= 0 {
  			return value
  		}
  	}
  }

  func every(step int, count int64) bool {
  	lock.Lock()
  	defer lock.Unlock()
  	visits[step]++
  	return visits[step]%count == 0
  }

  // ---- Time

  func now() float64 { return float64(time.Since(origin)) / 1e3 }

  func credit(step int, cpu, wall float64) {
  	lock.Lock()
  	defer lock.Unlock()
  	cpuTime[step] += cpu
  	wallTime[step] += wall
  }

  func (t *thread) begin(length float64) {
  	t.deadline += length
  	t.lastLook, t.cpu, t.wall = now(), 0, 0
  }

  func (t *thread) busy(step int) bool {
  	look := now()
  	gap := look - t.lastLook
  	t.lastLook = look
  	t.wall += gap
  	if gap < absence {
  		t.cpu += gap
  	} else if workSetsPace {
  		t.deadline += gap
  	}
  	if look < t.deadline && look < end {
  		return true
  	}
  	credit(step, t.cpu, t.wall)
  	return false
  }

  func (t *thread) waitFor(step int, length float64) {
  	t.deadline += length
  	if start, until := now(), math.Min(t.deadline, end); until > start {
  		time.Sleep(time.Duration(1e3 * (until - start)))
  		t.deadline = now()
  		credit(step, 0, t.deadline-start)
  	}
  }

  // How long until the next pass is due.
  func untilPeriod(t *thread, period float64) float64 {
  	t.passBegin += period * math.Max(math.Ceil((t.deadline-t.passBegin)/period), 1)
  	return t.passBegin - t.deadline
  }

  // ---- Threads

  func serve(run function, step int, phase float64) {
  	start := now() - phase
  	run(&thread{deadline: start, passBegin: start}, step)
  }

  func launch(team *sync.WaitGroup, run function, step int, phase float64, fresh bool) {
  	team.Add(1)
  	go func() {
  		if fresh {
  			runtime.LockOSThread() // so that the thread ends with the goroutine
  		}
  		serve(run, step, phase)
  		team.Done()
  	}()
  }

  func (t *thread) parallel(run function, step, threads int, fresh bool) {
  	var team sync.WaitGroup
  	for i := 0; i < threads; i++ {
  		launch(&team, run, step, 0, fresh)
  	}
  	team.Wait()
  	t.deadline = now()
  }

  // ---- The workload

  $functions

  // The first runs on the main thread.
  var loops = []struct {
  	run                   function
  	threads               int
  	leastPhase, mostPhase float64
  }{
  	$loops
  }

  // Each function's part of the JSON, and the steps that count toward it.
  var functions = []struct {
  	json  string
  	steps []int
  }{
  	$rows
  }

  // The main goroutine keeps its thread, as the workload's does.
  func init() { runtime.LockOSThread() }

  func argument(place int, usual float64) float64 {
  	if len(os.Args) <= place {
  		return usual
  	}
  	value, err := strconv.ParseFloat(os.Args[place], 64)
  	if err != nil {
  		log.Fatal(err)
  	}
  	return value
  }

  func main() {
  	random = rand.New(rand.NewSource(int64(argument(2, $seed))))
  	if path := os.Getenv("CPUPROFILE"); path != "" {
  		file, err := os.Create(path)
  		if err != nil {
  			log.Fatal(err)
  		}
  		pprof.StartCPUProfile(file)
  		defer pprof.StopCPUProfile()
  	}
  	start := now()
  	end = start + 1e6*argument(1, $seconds)
  	var team sync.WaitGroup
  	for i, loop := range loops {
  		for n := 0; n < loop.threads; n++ {
  			if i+n > 0 {
  				launch(&team, loop.run, 0, uniform(loop.leastPhase, loop.mostPhase), true)
  			}
  		}
  	}
  	serve(loops[0].run, 0, uniform(loops[0].leastPhase, loops[0].mostPhase))
  	team.Wait()

  	counted, total := &cpuTime, 1e-9
  	if wallClock {
  		counted = &wallTime
  	}
  	for _, own := range counted {
  		total += own
  	}
  	var rows []string
  	for _, row := range functions {
  		var own, cpu, wall float64
  		for _, step := range row.steps {
  			own, cpu, wall = own+counted[step], cpu+cpuTime[step], wall+wallTime[step]
  		}
  		rows = append(rows, fmt.Sprintf("\n  %s, \"true_share\": %f, \"cpu_s\": %f, \"wall_s\": %f}",
  			row.json, own/total, cpu/1e6, wall/1e6))
  	}
  	head := $head
  	fmt.Printf("%s, \"elapsed_s\": %f, \"functions\": [%s]}\n", head, (now()-start)/1e6, strings.Join(rows, ","))
  }
function: |
  //go:noinline
  func $symbol(t *thread, step int) {
  	$body
  }
if: |
  if $condition {
  	$body
  }
repeat: |
  for i := int64(0); i < $count && now() < end; i++ {
  	$body
  }
forever: |
  for now() < end {
  	$body
  }
call: $symbol(t, $step)
parallel: t.parallel($symbol, $step, $count, $fresh)
busy: |
  for t.begin($length); t.busy(step); {
  	for i := 0; i < 2000; i++ {
  		t.x *= t.x
  	}
  }
wait: t.waitFor(step, $length)
to_period: t.deadline += untilPeriod(t, $length)
loop: "{$symbol, $count, $low, $high},"
row: "{$json, []int{$steps}},"

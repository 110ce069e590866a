# The parts of a program; see hardware/emit.c.
program: |
  """A workload that times itself, and prints its functions' true shares as JSON. Written by simprof play --emit python.

      py-spy record -f speedscope -o profile.json -- python3 workload.py [SECONDS [SEED]] > truth.json
      simprof analyze profile.json --expect truth.json

  Times are in microseconds.
  """
  import math
  import queue
  import random
  import sys
  import threading
  import time

  WORK_SETS_PACE = $work_sets_pace  # otherwise steps end at deadlines
  WALL_CLOCK = $wall_clock  # otherwise shares are of CPU time
  ABSENCE = $absence  # a longer gap between two looks at the clock was spent off the CPU, or without the GIL
  STEPS = $steps

  lock = threading.Lock()
  cpu_time, wall_time, visits = [0.0] * STEPS, [0.0] * STEPS, [0] * STEPS
  pool = []

  # ---- Chance

  uniform, lognormal = random.uniform, random.lognormvariate


  def exponential(mean):
      return random.expovariate(1 / mean)


  def normal(mean, sd):
      while True:
          value = random.normalvariate(mean, sd)
          if value >= 0:
              return value


  def every(step, count):
      with lock:
          visits[step] += 1
          return visits[step] % count == 0


  # ---- Time

  def now():
      return 1e6 * time.perf_counter()


  def credit(step, cpu, wall):
      with lock:
          cpu_time[step] += cpu
          wall_time[step] += wall


  class Thread:
      def __init__(self, phase):
          self.deadline = self.pass_begin = now() - phase

      def begin(self, length):
          self.deadline += length
          self.last_look, self.cpu, self.wall = now(), 0.0, 0.0

      def busy(self, step):
          look = 1e6 * time.perf_counter()
          gap, self.last_look = look - self.last_look, look
          self.wall += gap
          if gap < ABSENCE:
              self.cpu += gap
          elif WORK_SETS_PACE:
              self.deadline += gap
          if look < self.deadline and look < end:
              return True
          credit(step, self.cpu, self.wall)
          return False

      def wait_for(self, step, length):
          self.deadline += length
          start, until = now(), min(self.deadline, end)
          if until > start:
              time.sleep((until - start) / 1e6)
              self.deadline = now()
              credit(step, 0, self.deadline - start)


  def until_period(t, period):
      """How long until the next pass is due."""
      t.pass_begin += period * max(math.ceil((t.deadline - t.pass_begin) / period), 1)
      return t.pass_begin - t.deadline


  # ---- Threads

  def serve(jobs, fresh):
      while True:
          function, step, phase, done = jobs.get()
          function(Thread(phase), step)
          if not fresh:
              pool.append(jobs)
          done.put(None)
          if fresh:
              return


  def launch(function, step, phase, fresh):
      """Returns a queue that gets an item when the thread is through."""
      with lock:
          jobs = pool.pop() if pool and not fresh else None
      if not jobs:
          jobs = queue.SimpleQueue()
          threading.Thread(target=serve, args=(jobs, fresh), daemon=True).start()
      done = queue.SimpleQueue()
      jobs.put((function, step, phase, done))
      return done


  def join(team):
      for done in team:
          done.get()


  def parallel(t, function, step, threads, fresh):
      join([launch(function, step, 0, fresh) for _ in range(threads)])
      t.deadline = now()


  # ---- The workload

  $functions


  # The function, its threads, and the least and most phase. The first runs on the main thread.
  LOOPS = [
      $loops
  ]

  # Each function's part of the JSON, and the steps that count toward it.
  FUNCTIONS = [
      $rows
  ]

  random.seed(int(sys.argv[2]) if len(sys.argv) > 2 else $seed)
  start = now()
  end = start + 1e6 * (float(sys.argv[1]) if len(sys.argv) > 1 else $seconds)
  (first, first_phase), *others = [(run, uniform(low, high)) for run, count, low, high in LOOPS for _ in range(count)]
  team = [launch(run, 0, phase, True) for run, phase in others]
  first(Thread(first_phase), 0)
  join(team)

  counted = wall_time if WALL_CLOCK else cpu_time
  rows = []
  for json, steps in FUNCTIONS:
      own, cpu, wall = (sum(times[step] for step in steps) for times in (counted, cpu_time, wall_time))
      share = own / (sum(counted) + 1e-9)
      rows.append(f'\n  {json}, "true_share": {share:f}, "cpu_s": {cpu / 1e6:f}, "wall_s": {wall / 1e6:f}}}')
  head = $head
  print(f'{head}, "elapsed_s": {(now() - start) / 1e6:f}, "functions": [{",".join(rows)}]}}')
between_functions: "\n\n\n"
"true": "True"
"false": "False"
function: |
  def $symbol(t, step):
      $body
if: |
  if $condition:
      $body
repeat: |
  for _ in range($count):
      if now() >= end:
          break
      $body
forever: |
  while now() < end:
      $body
call: $symbol(t, $step)
parallel: parallel(t, $symbol, $step, $count, $fresh)
busy: |
  t.begin($length)
  while t.busy(step):
      for _ in range(1000):
          pass
wait: t.wait_for(step, $length)
to_period: t.deadline += until_period(t, $length)
loop: ($symbol, $count, $low, $high),
row: ($json, [$steps]),

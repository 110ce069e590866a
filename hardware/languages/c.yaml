# The parts of a program; see hardware/emit.c.
program: |
  // A workload that times itself, and prints its functions' true shares as JSON. Written by simprof play --emit c.
  //
  //     cc -O2 -g -fno-omit-frame-pointer -pthread workload.c -o workload -lm
  //     perf record -g ./workload [SECONDS [SEED]] > truth.json
  //     simprof analyze perf.data --expect truth.json
  //
  // Times are in microseconds.
  #define _GNU_SOURCE
  #include <math.h>
  #include <pthread.h>
  #include <sched.h>
  #include <semaphore.h>
  #include <stdbool.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <time.h>

  #define WORK_SETS_PACE $work_sets_pace // otherwise steps end at deadlines
  #define WALL_CLOCK $wall_clock // otherwise shares are of CPU time
  #define ABSENCE $absence // a longer gap between two looks at the clock was spent off the CPU
  #define STEPS $steps

  typedef struct {
      double deadline, last_look, pass_begin;
      double cpu, wall; // in the current step
  } Thread;

  typedef void Function(Thread *t, int step);

  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static double cpu_time[STEPS], wall_time[STEPS], end;
  static long long visits[STEPS];

  // ---- Chance

  double uniform(double low, double high) {
      pthread_mutex_lock(&lock);
      double value = low + (high - low) * drand48();
      pthread_mutex_unlock(&lock);
      return value;
  }

  double exponential(double mean) { return -mean * log(1 - uniform(0, 1)); }

  double gaussian(void) { return sqrt(exponential(2)) * cos(uniform(0, 2 * M_PI)); }

  double lognormal(double log_mean, double log_sd) { return exp(log_mean + log_sd * gaussian()); }

  double normal(double mean, double sd) {
      double value;
      do value = mean + sd * gaussian();
      while (value < 0);
      return value;
  }

  bool every(int step, long long count) { return __atomic_add_fetch(&visits[step], 1, __ATOMIC_RELAXED) % count == 0; }

  // ---- Time

  double now(void) {
      struct timespec time;
      clock_gettime(CLOCK_MONOTONIC, &time);
      return 1e6 * time.tv_sec + 1e-3 * time.tv_nsec;
  }

  void credit(int step, double cpu, double wall) {
      pthread_mutex_lock(&lock);
      cpu_time[step] += cpu;
      wall_time[step] += wall;
      pthread_mutex_unlock(&lock);
  }

  void begin(Thread *t, double length) {
      t->deadline += length;
      t->last_look = now();
      t->cpu = t->wall = 0;
  }

  bool busy(Thread *t, int step) {
      double time = now(), gap = time - t->last_look;
      t->last_look = time;
      t->wall += gap;
      if (gap < ABSENCE) t->cpu += gap;
      else if (WORK_SETS_PACE) t->deadline += gap;
      if (time < t->deadline && time < end) return true;
      credit(step, t->cpu, t->wall);
      return false;
  }

  void wait_for(Thread *t, int step, double length) {
      double start = now(), until = fmin(t->deadline += length, end);
      if (until <= start) return;
      struct timespec time = {(time_t)(until / 1e6), (long)(1e3 * fmod(until, 1e6))};
      while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL)) {}
      t->deadline = now();
      credit(step, 0, t->deadline - start);
  }

  // How long until the next pass is due.
  double until_period(Thread *t, double period) {
      t->pass_begin += period * fmax(ceil((t->deadline - t->pass_begin) / period), 1);
      return t->pass_begin - t->deadline;
  }

  // ---- Threads

  typedef struct Worker {
      pthread_t id;
      sem_t start, done;
      Function *function;
      int step, creators_cpu;
      double phase;
      bool fresh;
      struct Worker *next;
  } Worker;

  static Worker *pool;
  // perf's timers pass from a thread to a new one that starts on its CPU, so this is reported too.
  static long long new_threads, on_creators_cpu;

  void *serve(void *argument) {
      Worker *worker = argument;
      do {
          while (sem_wait(&worker->start)) {}
          if (worker->fresh && worker->step) {
              __atomic_add_fetch(&new_threads, 1, __ATOMIC_RELAXED);
              __atomic_add_fetch(&on_creators_cpu, sched_getcpu() == worker->creators_cpu, __ATOMIC_RELAXED);
          }
          double start = now() - worker->phase;
          worker->function(&(Thread){.deadline = start, .pass_begin = start}, worker->step);
          sem_post(&worker->done);
      } while (!worker->fresh);
      return NULL;
  }

  // Adds a running thread to a team.
  Worker *launch(Worker *team, Function *function, int step, double phase, bool fresh) {
      pthread_mutex_lock(&lock);
      Worker *worker = fresh ? NULL : pool;
      if (worker) pool = worker->next;
      pthread_mutex_unlock(&lock);
      if (!worker) {
          if (!(worker = malloc(sizeof *worker))) abort();
          *worker = (Worker){.fresh = fresh, .creators_cpu = sched_getcpu()};
          sem_init(&worker->start, 0, 0);
          sem_init(&worker->done, 0, 0);
          if (pthread_create(&worker->id, NULL, serve, worker)) fputs("cannot start a thread\n", stderr), exit(1);
      }
      worker->function = function, worker->step = step, worker->phase = phase, worker->next = team;
      sem_post(&worker->start);
      return worker;
  }

  void join(Worker *team) {
      for (Worker *worker; (worker = team);) {
          team = worker->next;
          if (worker->fresh) {
              pthread_join(worker->id, NULL);
              free(worker);
              continue;
          }
          while (sem_wait(&worker->done)) {}
          pthread_mutex_lock(&lock);
          worker->next = pool, pool = worker;
          pthread_mutex_unlock(&lock);
      }
  }

  void parallel(Thread *t, Function *function, int step, int threads, bool fresh) {
      Worker *team = NULL;
      for (int i = 0; i < threads; i++) team = launch(team, function, step, 0, fresh);
      join(team);
      t->deadline = now();
  }

  // ---- The workload

  #if __has_attribute(noipa)
  #define APART __attribute__((noipa)) // not inlined, cloned or merged
  #else
  #define APART __attribute__((noinline))
  #endif
  #define NO_TAIL_CALL __asm__ volatile("" : : "r"(step))
  #define SPIN for (unsigned i = 0, x = 1; i < 2000; i++, x *= x) __asm__ volatile("" : "+r"(x))

  $declarations

  $functions

  // The first runs on the main thread.
  static const struct { Function *run; int threads; double least_phase, most_phase; } LOOPS[] = {
      $loops
  };

  // Each function's part of the JSON, and the steps that count toward it, ending with 0.
  static const struct { const char *json; const int *steps; } FUNCTIONS[] = {
      $rows
  };

  int main(int count, char **words) {
      double seconds = count > 1 ? atof(words[1]) : $seconds, start = now();
      srand48(count > 2 ? atol(words[2]) : $seed);
      for (int i = 0; i < 10; i++) drand48(); // like seeds start alike
      end = start + 1e6 * seconds;
      Worker *team = NULL;
      for (size_t i = 0; i < sizeof LOOPS / sizeof *LOOPS; i++)
          for (int copy = i == 0; copy < LOOPS[i].threads; copy++)
              team = launch(team, LOOPS[i].run, 0, uniform(LOOPS[i].least_phase, LOOPS[i].most_phase), true);
      double first = now() - uniform(LOOPS[0].least_phase, LOOPS[0].most_phase);
      LOOPS[0].run(&(Thread){.deadline = first, .pass_begin = first}, 0);
      join(team);

      double total = 1e-9;
      for (int step = 0; step < STEPS; step++) total += WALL_CLOCK ? wall_time[step] : cpu_time[step];
      const char *head = $head;
      printf("%s, \"elapsed_s\": %f, \"on_creators_cpu\": %f, \"functions\": [", head, (now() - start) / 1e6,
             on_creators_cpu / fmax(new_threads, 1));
      for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++) {
          double cpu = 0, wall = 0;
          for (const int *step = FUNCTIONS[i].steps; *step; step++) cpu += cpu_time[*step], wall += wall_time[*step];
          printf("%s\n  %s, \"true_share\": %f, \"cpu_s\": %f, \"wall_s\": %f}", i ? "," : "", FUNCTIONS[i].json,
                 (WALL_CLOCK ? wall : cpu) / total, cpu / 1e6, wall / 1e6);
      }
      puts("]}");
      return 0;
  }
declaration: APART Function $symbol;
function: |
  void $symbol(Thread *t, int step) {
      $body
      NO_TAIL_CALL;
  }
if: |
  if ($condition) {
      $body
  }
repeat: |
  for (long long i = 0; i < $count && now() < end; i++) {
      $body
  }
forever: |
  while (now() < end) {
      $body
  }
call: $symbol(t, $step);
parallel: parallel(t, $symbol, $step, $count, $fresh);
busy: for (begin(t, $length); busy(t, step);) SPIN;
wait: wait_for(t, step, $length);
to_period: t->deadline += until_period(t, $length);
loop: "{$symbol, $count, $low, $high},"
row: "{$json, (const int[]){$steps, 0}},"

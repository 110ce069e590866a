# The parts of a program; see hardware/emit.c.
program: |
  // A workload that times itself, and prints its functions' true shares as JSON. Written by simprof play --emit java.
  //
  //     javac Workload.java
  //     java -XX:StartFlightRecording=filename=workload.jfr Workload [SECONDS [SEED]] > truth.json
  //     simprof analyze workload.jfr --expect truth.json
  //
  // Times are in microseconds.
  import java.lang.management.ManagementFactory;
  import java.nio.file.*;
  import java.util.*;
  import java.util.concurrent.*;
  import java.util.concurrent.locks.LockSupport;
  import javax.management.*;

  class Workload {
      static final boolean WORK_SETS_PACE = $work_sets_pace; // otherwise steps end at deadlines
      static final boolean WALL_CLOCK = $wall_clock; // otherwise shares are of CPU time
      static final double ABSENCE = $absence; // a longer gap between two looks at the clock was spent off the CPU
      static final int STEPS = $steps;

      static final class Runner {
          double deadline, lastLook, passBegin;
          double cpu, wall; // in the current step
          int x = 3;

          Runner(double phase) { deadline = passBegin = now() - phase; }
      }

      interface Function { void run(Runner t, int step); }

      static final double[] cpuTime = new double[STEPS], wallTime = new double[STEPS];
      static final long[] visits = new long[STEPS];
      static final long origin = System.nanoTime();
      static final ExecutorService pool = Executors.newCachedThreadPool();
      static Random random;
      static double end;

      // ---- Chance

      static double uniform(double low, double high) { return low + (high - low) * random.nextDouble(); }

      static double exponential(double mean) { return -mean * Math.log(1 - random.nextDouble()); }

      static double lognormal(double logMean, double logSd) { return Math.exp(logMean + logSd * random.nextGaussian()); }

      static double normal(double mean, double sd) {
          for (;;) {
              double value = mean + sd * random.nextGaussian();
              if (value >= 0) return value;
          }
      }

      static synchronized boolean every(int step, long count) { return ++visits[step] % count == 0; }

      // ---- Time

      static double now() { return (System.nanoTime() - origin) / 1e3; }

      static synchronized void credit(int step, double cpu, double wall) {
          cpuTime[step] += cpu;
          wallTime[step] += wall;
      }

      static void begin(Runner t, double length) {
          t.deadline += length;
          t.lastLook = now();
          t.cpu = t.wall = 0;
      }

      static boolean busy(Runner t, int step) {
          double look = now(), gap = look - t.lastLook;
          t.lastLook = look;
          t.wall += gap;
          if (gap < ABSENCE) t.cpu += gap;
          else if (WORK_SETS_PACE) t.deadline += gap;
          if (look < t.deadline && look < end) return true;
          credit(step, t.cpu, t.wall);
          return false;
      }

      static void waitFor(Runner t, int step, double length) {
          double start = now(), until = Math.min(t.deadline += length, end);
          if (until <= start) return;
          while ((t.deadline = now()) < until) LockSupport.parkNanos((long) (1e3 * (until - t.deadline)));
          credit(step, 0, t.deadline - start);
      }

      // How long until the next pass is due.
      static double untilPeriod(Runner t, double period) {
          t.passBegin += period * Math.max(Math.ceil((t.deadline - t.passBegin) / period), 1);
          return t.passBegin - t.deadline;
      }

      // ---- Threads

      static CompletableFuture<Void> launch(Function function, int step, double phase, boolean fresh) {
          Executor executor = fresh ? job -> new Thread(job).start() : pool;
          return CompletableFuture.runAsync(() -> function.run(new Runner(phase), step), executor);
      }

      static void parallel(Runner t, Function function, int step, int threads, boolean fresh) {
          List<CompletableFuture<Void>> team = new ArrayList<>();
          for (int i = 0; i < threads; i++) team.add(launch(function, step, 0, fresh));
          team.forEach(CompletableFuture::join);
          t.deadline = now();
      }

      // ---- The workload

      $functions

      record Loop(Function function, int threads, double leastPhase, double mostPhase) {}

      // The first runs on the main thread.
      static final Loop[] LOOPS = {
          $loops
      };

      // A function's part of the JSON, and the steps that count toward it.
      record Row(String json, int[] steps) {}

      static final Row[] FUNCTIONS = {
          $rows
      };

      // The language has no word for this, so it is asked of HotSpot.
      static void forbidInlining() throws java.io.IOException {
          Path file = Files.createTempFile("directives", ".json");
          try {
              Files.writeString(file, "[{match: \"*.*\", inline: \"-Workload.fn_*\"}]");
              ManagementFactory.getPlatformMBeanServer().invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"), "compilerDirectivesAdd",
                  new Object[] {new String[] {file.toString()}}, new String[] {String[].class.getName()});
          } catch (JMException failure) {
              System.err.println("this JVM may inline the functions: " + failure);
          } finally {
              Files.delete(file);
          }
      }

      public static void main(String[] words) throws java.io.IOException {
          forbidInlining();
          random = new Random(new SplittableRandom(words.length > 1 ? Long.parseLong(words[1]) : $seed).nextLong());
          double start = now();
          end = start + 1e6 * (words.length > 0 ? Double.parseDouble(words[0]) : $seconds);
          List<CompletableFuture<Void>> team = new ArrayList<>();
          for (Loop loop : LOOPS)
              for (int copy = loop == LOOPS[0] ? 1 : 0; copy < loop.threads; copy++)
                  team.add(launch(loop.function, 0, uniform(loop.leastPhase, loop.mostPhase), true));
          LOOPS[0].function.run(new Runner(uniform(LOOPS[0].leastPhase, LOOPS[0].mostPhase)), 0);
          team.forEach(CompletableFuture::join);
          double elapsed = now() - start;
          pool.shutdown();

          double total = 1e-9;
          for (double own : WALL_CLOCK ? wallTime : cpuTime) total += own;
          StringJoiner rows = new StringJoiner(",");
          for (Row row : FUNCTIONS) {
              double cpu = 0, wall = 0;
              for (int step : row.steps) {
                  cpu += cpuTime[step];
                  wall += wallTime[step];
              }
              rows.add(String.format(Locale.ROOT, "\n  %s, \"true_share\": %f, \"cpu_s\": %f, \"wall_s\": %f}",
                                     row.json, (WALL_CLOCK ? wall : cpu) / total, cpu / 1e6, wall / 1e6));
          }
          String head = $head;
          System.out.printf(Locale.ROOT, "%s, \"elapsed_s\": %f, \"functions\": [%s]}\n", head, elapsed / 1e6, rows);
      }
  }
function: |
  static void $symbol(Runner t, int step) {
      $body
  }
if: |
  if ($condition) {
      $body
  }
count: ${count}L
repeat: |
  for (long i = 0; i < $count && now() < end; i++) {
      $body
  }
forever: |
  while (now() < end) {
      $body
  }
call: $symbol(t, $step);
parallel: parallel(t, Workload::$symbol, $step, $count, $fresh);
busy: |
  for (begin(t, $length); busy(t, step);)
      for (int i = 0; i < 2000; i++) t.x = t.x * t.x + i;
wait: waitFor(t, step, $length);
to_period: t.deadline += untilPeriod(t, $length);
loop: new Loop(Workload::$symbol, $count, $low, $high),
row: new Row($json, new int[] {$steps}),

"""One known recording, written as each profiler would write it."""
import collections
import json

PERIOD_US = 2000
MAIN = (70, 71, "app")  # process, thread, name
WORKER = (80, 81, "worker")
# In order, a period apart. The pattern has no short cycle.
KINDS = [(MAIN, ("main", "parse", "läx")), (MAIN, ("main", "parse")), (MAIN, ("main", "draw")),
         (WORKER, ("run", "walk", "walk")), (MAIN, ("main", "parse", "läx"))]
SAMPLES = [KINDS[(i * i * i // 7 + i // 3) % 5] for i in range(60)]
NAMES = sorted({name for _, stack in SAMPLES for name in stack})
MERGED = collections.Counter(SAMPLES)
TIMED = [(PERIOD_US * (i + 1), thread, stack) for i, (thread, stack) in enumerate(SAMPLES)]


def perf_script():
    return "".join(f"{name} {pid}/{tid} {5 + time / 1e6:.6f}: {1000 * PERIOD_US} cpu-clock:\n"
                   + "".join(f"\t{0x401000 + time:16x} {name}+0x{time % 7:x} (/a)\n" for name in stack[::-1]) + "\n"
                   for time, (pid, tid, name), stack in TIMED)


def folded():
    return "".join(f"{';'.join(stack)} {count}\n" for (_, stack), count in MERGED.items())


def py_spy_folded():
    return "".join(f'process {pid}:"python a;b";thread ({tid}): {name};{";".join(stack)} {count}\n'
                   for ((pid, tid, name), stack), count in MERGED.items())


def prefixes():
    """Each stack and each of its callers' stacks, callers first."""
    return sorted({stack[:depth + 1] for _, stack in SAMPLES for depth in range(len(stack))})


def v8(samples):
    ids = {stack: 2 + i for i, stack in enumerate(prefixes())}
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}}] + [
        {"id": i, "parent": ids.get(stack[:-1], 1), "callFrame": {"functionName": stack[-1], "lineNumber": i}}
        for stack, i in ids.items()]
    times = [time for time, _, _ in samples]
    return {"nodes": nodes, "samples": [ids[stack] for _, _, stack in samples],
            "timeDeltas": [b - a for a, b in zip([0] + times, times)]}


def of_thread(thread):
    return [sample for sample in TIMED if sample[1] == thread]


def cpuprofile():
    return json.dumps(v8(TIMED), indent=1)


def devtools():
    events = []
    for pid, tid, name in MAIN, WORKER:
        whole, where = v8(of_thread((pid, tid, name))), {"ph": "P", "pid": pid, "id": "0x1"}
        events.append({**where, "name": "Profile", "tid": tid, "args": {"data": {"startTime": 5000000}}})
        for part, nodes in (slice(0, 5), whole["nodes"]), (slice(5, None), []):
            data = {"cpuProfile": {"nodes": nodes, "samples": whole["samples"][part]},
                    "timeDeltas": whole["timeDeltas"][part]}
            events.append({**where, "name": "ProfileChunk", "tid": 99, "args": {"data": data}})
        events.append({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}})
    return json.dumps({"metadata": {"mode": "cpu"}, "traceEvents": events})


def speedscope():
    profiles = [{"type": "sampled", "name": 'Process {} Thread {} "{}"'.format(*thread), "unit": "seconds",
                 "samples": [[NAMES.index(name) for name in stack] for _, _, stack in of_thread(thread)],
                 "weights": [PERIOD_US / 1e6] * len(of_thread(thread))} for thread in (MAIN, WORKER)]
    return json.dumps({"profiles": profiles, "shared": {"frames": [{"name": name} for name in NAMES]},
                       "exporter": "py-spy@0.4.2"})


def firefox(layout="own tables"):
    stacks = prefixes()
    callers = [stacks.index(stack[:-1]) if stack[:-1] else None for stack in stacks]
    frames, every = [NAMES.index(stack[-1]) for stack in stacks], list(range(len(NAMES)))
    tables = {"stackTable": {"prefix": callers, "frame": frames}, "frameTable": {"func": every},
              "funcTable": {"name": every}, "stringArray": NAMES}
    if layout == "shared":
        offsets = [0 if caller is None else i - caller for i, caller in enumerate(callers)]
        tables["stackTable"] = {"prefixOffset": offsets, "frame": frames}
    if layout == "gecko":
        tables = {"stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": list(zip(callers, frames))},
                  "frameTable": {"schema": {"location": 0, "line": 3}, "data": [[i] for i in every]},
                  "stringTable": NAMES}
    threads = []
    for pid, tid, name in MAIN, WORKER:
        rows = [(stacks.index(stack), time / 1000) for time, _, stack in of_thread((pid, tid, name))]
        ids, times = zip(*rows)
        samples = {"own tables": {"stack": ids, "time": times, "weight": None, "weightType": "samples"},
                   "shared": {"stack": ids, "timeDeltas": [b - a for a, b in zip((0,) + times, times)]},
                   "gecko": {"schema": {"stack": 0, "time": 1}, "data": rows}}[layout]
        threads.append({"name": name, "pid": str(pid), "tid": tid, "samples": samples,
                        **({} if layout == "shared" else tables)})
    meta = {"interval": PERIOD_US / 1000, "startTime": 1e12}
    if layout == "gecko":
        return json.dumps({"meta": meta, "threads": threads[:1], "processes": [{"threads": threads[1:], "meta": meta}]})
    return json.dumps({"meta": meta, "threads": threads, "shared": tables if layout == "shared" else {}})


def stackprof():
    raw = [number for _, stack in SAMPLES for number in (len(stack), *(10**14 + NAMES.index(f) for f in stack), 1)]
    return json.dumps({"version": 1.2, "mode": "wall", "interval": PERIOD_US, "samples": len(SAMPLES),
                       "frames": {10**14 + i: {"name": name} for i, name in enumerate(NAMES)},
                       "raw": raw, "raw_timestamp_deltas": [PERIOD_US] * len(SAMPLES)})


def jfr_json():
    events = [{"type": "jdk.ExecutionSample", "values": {
        "startTime": f"2024-05-06T07:08:09.{time:06}000+02:00", "sampledThread": {"osThreadId": tid, "javaName": name},
        "stackTrace": {"frames": [{"method": {"name": frame}} for frame in stack[::-1]]}}}
        for time, (_, tid, name), stack in reversed(TIMED)]
    return json.dumps({"recording": {"events": events}})


def austin():
    return "# austin: 3.7.0\n# interval: 1900\n# mode: cpu\n\n" + "".join(
        f"P{pid};T0:{tid};{';'.join(stack)} {PERIOD_US}\n" for (pid, tid, _), stack in SAMPLES)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def mojo():
    def number(value):
        return bytes([value]) if value < 64 else bytes([value & 63 | 128]) + varint(value >> 6)

    out, last = b"MOJ\4\1mode\0cpu\0", {}
    for (pid, tid, _), stack in SAMPLES:
        out += b"\2" + number(pid) + b"\0%x\0" % tid
        if pid not in last:
            out += b"\x0b\2app.py\0" + b"".join(
                b"\x0b" + number(pid + i) + name.encode() + b"\0\3" + number(i) + b"\2" + number(pid + i) + b"\7\7\0\0"
                for i, name in enumerate(NAMES))
        out += b"\x0d" if last.get(pid) == stack else b"".join(b"\5" + number(NAMES.index(name)) for name in stack)
        out += b"\x09" + number(PERIOD_US)
        last[pid] = stack
    return out


def message(*fields):
    """A protocol buffer of (number, value) pairs."""
    return b"".join(varint(8 * key) + varint(value % 2**64) if isinstance(value, int)
                    else varint(8 * key + 2) + varint(len(value)) + value for key, value in fields)


def pprof(columns=(("samples", "count", 1), ("cpu", "nanoseconds", 1000 * PERIOD_US)), period=1000 * PERIOD_US,
          timed=False):
    """Each column has what one sample adds to it. A stack's top two frames are one location, as inlining makes them."""
    texts, locations = [""], {}

    def text(value):
        texts.extend([] if value in texts else [value])
        return texts.index(value)

    fields = [(1, message((1, text(name)), (2, text(unit)))) for name, unit, _ in columns]
    rows = [((thread, stack), 1, time) for time, thread, stack in TIMED[::-1]] if timed else [
        (*row, 0) for row in MERGED.items()]
    for ((pid, tid, name), stack), count, time in rows:
        ids = [locations.setdefault(part, 1000 + len(locations)) for part in [stack[:-3:-1], *zip(stack[-3::-1])]]
        tags = [((1, text("pid")), (3, pid)), ((1, text("thread id")), (2, text(str(tid)))),
                ((1, text("thread name")), (2, text(name))), ((1, text("end_timestamp_ns")), (3, 1000 * time))]
        fields.append((2, message((1, b"".join(map(varint, ids))), *((2, count * each) for _, _, each in columns),
                                  *((3, message(*tag)) for tag in tags))))
    fields += [(4, message((1, i), *((4, message((1, 1 + NAMES.index(name)), (2, i))) for name in part)))
               for part, i in locations.items()]
    fields += [(5, message((1, 1 + i), (2, text(name)), (4, text("/src/app.go")))) for i, name in enumerate(NAMES)]
    fields += [(11, message((1, text("cpu")), (2, text("nanoseconds")))), (12, period)]
    return message(*fields, *((6, value.encode()) for value in texts))


def bpftrace():
    return "Attaching 1 probe...\n\n" + "".join(
        "@[\n" + "".join(f"    {frame}+{count}\n" for frame in stack[::-1]) + f", {name}, {pid}]: {count}\n"
        for ((pid, _, name), stack), count in MERGED.items())


def bcc():
    return "Sampling at 500 Hertz of all threads by user + kernel stack... Hit Ctrl-C to end.\n^C\n" + "".join(
        "".join(f"    {frame}\n" for frame in stack[::-1]) + f"    {'-':16} {name} ({pid})\n        {count}\n\n"
        for ((pid, _, name), stack), count in MERGED.items())


def dtrace():
    return "".join(
        f"\n  {name:50}\n" + "".join(f"{'':14}app`{frame}+0x{count:x}\n" for frame in stack[::-1]) + f"{count:17}\n"
        for ((_, _, name), stack), count in MERGED.items())


# What each can tell: "pid", "tid", a thread's "name", "order", "times" and the "period".
ALL = "pid tid name order times period"
WRITERS = {
    "perf-script": (perf_script, ALL), "folded": (folded, ""), "py-spy-folded": (py_spy_folded, "pid tid name"),
    "cpuprofile": (cpuprofile, "order times"), "devtools": (devtools, "pid tid name order times"),
    "speedscope": (speedscope, "pid tid name order period"), "firefox": (firefox, ALL),
    "firefox-shared": (lambda: firefox("shared"), ALL), "gecko": (lambda: firefox("gecko"), ALL),
    "stackprof": (stackprof, "order times period"), "jfr-json": (jfr_json, "tid name order times"),
    "austin": (austin, "pid tid order period"), "mojo": (mojo, "pid tid order period"),
    "pprof": (pprof, "pid tid name period"), "pprof-timed": (lambda: pprof(timed=True), ALL),
    "pprof-times-alone": (lambda: pprof([("cpu", "nanoseconds", 1000 * PERIOD_US)]), "pid tid name period"),
    "bpftrace": (bpftrace, "pid name"), "bcc": (bcc, "pid name period"), "dtrace": (dtrace, "name"),
}

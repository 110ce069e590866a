"""The time from a slider's move to the new pictures, in headless Chromium. Usage: explore.py SIMPROF"""
import pathlib
import statistics
import subprocess
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "tests" / "cli"))
from browser import set_screen, start_browser, wait_for  # noqa: E402

MOVES = 20
CASES = [("fixed", "period"), ("jitter", "period"), ("jitter", "jitter"), ("poisson", "share"), ("staggered", "period"),
         ("staggered", "length")]
# It ends once the browser has painted the frame that has the new command.
MOVE = """const [name, place, done] = arguments, started = performance.now();
const slider = document.getElementById(name + "-slider");
new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
}).observe(document.getElementById("command"), {childList: true});
slider.value = place;
slider.dispatchEvent(new Event("input"));"""
SETTLED = "document.body.dataset.progress == 'done'"


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder, \
            subprocess.Popen([program, "explore", "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        address, browser = server.stdout.readline().strip(), start_browser(folder)
        try:
            set_screen(browser, 1920, 1080)
            print("| sampler | slider | median | slowest |\n|---|---|---|---|")
            for sampler, slider in CASES:
                browser.get(f"{address}?sampler={sampler}")
                times = []
                for move in range(MOVES):
                    wait_for(browser, SETTLED)
                    times.append(browser.execute_async_script(MOVE, slider, 110 + 19 * move))
                print(f"| {sampler} | {slider} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |", flush=True)
        finally:
            browser.quit()
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1])

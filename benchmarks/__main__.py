"""Every speed benchmark in one run. The quality benchmarks take longer, and run on their own."""

import subprocess
import sys

for name in ("stream_speed", "pool_speed", "own_data_speed", "command_speed"):
    print(f"\n{name}", flush=True)
    # A process for each, so that one's peak memory is not counted against the next.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

"""Every speed benchmark in one run. The quality benchmarks take longer, and run on their own."""

from benchmarks import command_speed, own_data_speed, pool_speed, stream_speed

for benchmark in (stream_speed, pool_speed, own_data_speed, command_speed):
    print(f"\n{benchmark.__name__}", flush=True)
    benchmark.main()
